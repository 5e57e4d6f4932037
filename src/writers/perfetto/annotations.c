/* Args as debug annotations. */
#include "writers/perfetto/parts.h"

/* A string this short takes no more room than its iid. */
#define SHORT_STRING 1

static char *put_string(spf_pf_block *block, char *at, const spf_arg *arg)
{
    if (arg->text.length <= SHORT_STRING)
        return spf_pb_put_text(at, PB_DEBUG_ANNOTATION_STRING_VALUE, arg->text);
    uint64_t iid = arg->name ? spf_pf_intern(block, SPF_PF_ARG_VALUES, arg->name)
                             : spf_pf_intern_text(block, SPF_PF_ARG_VALUES, arg->text);
    return spf_pb_put_uint(at, PB_DEBUG_ANNOTATION_STRING_VALUE_IID, iid);
}

static char *put_scalar(spf_pf_block *block, char *at, const spf_arg *arg)
{
    switch (arg->type) {
    case SPF_ARG_BOOL:
        return spf_pb_put_uint(at, PB_DEBUG_ANNOTATION_BOOL_VALUE, arg->natural);
    case SPF_ARG_INT:
        return spf_pb_put_uint(at, PB_DEBUG_ANNOTATION_INT_VALUE, arg->natural);
    case SPF_ARG_UINT:
        return spf_pb_put_uint(at, PB_DEBUG_ANNOTATION_UINT_VALUE, arg->natural);
    case SPF_ARG_POINTER:
        return spf_pb_put_uint(at, PB_DEBUG_ANNOTATION_POINTER_VALUE, arg->natural);
    case SPF_ARG_REAL:
        return spf_pb_put_fixed64(at, PB_DEBUG_ANNOTATION_DOUBLE_VALUE, arg->natural);
    case SPF_ARG_STRING:
        return put_string(block, at, arg);
    default:
        return at;
    }
}

void spf_pf_add_annotation(spf_pf_block *block, const spf_arg *arg)
{
    spf_buffer *out = &block->packets;
    uint64_t name = spf_pf_intern(block, SPF_PF_ARG_NAMES, arg->key);
    if (arg->type == SPF_ARG_JSON) {
        size_t annotation = spf_pb_open(out, PB_TRACK_EVENT_DEBUG_ANNOTATIONS);
        spf_pb_uint(out, PB_DEBUG_ANNOTATION_NAME_IID, name);
        spf_pb_text(out, PB_DEBUG_ANNOTATION_LEGACY_JSON_VALUE, arg->text);
        spf_pb_close(out, annotation);
        return;
    }
    char *at = spf_buffer_reserve(out, 3 * SPF_PB_ROOM);
    if (!at)
        return;
    char *fields = spf_pb_put_open(at, PB_TRACK_EVENT_DEBUG_ANNOTATIONS);
    at = put_scalar(block, spf_pb_put_uint(fields, PB_DEBUG_ANNOTATION_NAME_IID, name), arg);
    spf_pb_put_close(fields, at);
    spf_buffer_advance(out, at);
}

void spf_pf_add_annotations(spf_pf_block *block, spf_args args, const spf_name *left_out)
{
    const spf_pool *strings = block->plan->trace->strings;
    for (spf_arg arg; spf_args_next(&args, strings, &arg);) {
        if (arg.type == SPF_ARG_BYTES)
            block->losses[SPF_PF_LOST_ARG]++;
        else if (!left_out || arg.key != *left_out)
            spf_pf_add_annotation(block, &arg);
    }
}
