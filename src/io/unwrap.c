#include "io/unwrap.h"

#include "base/buffer.h"
#include "io/archive.h"
#include "io/archive_signature.h"
#include "io/decoders.h"
#include "io/unreadable.h"

enum {
    MAX_DEPTH = 16,
    MAX_MEMBERS = 100000,
    /*
     * Every event of a real capture has a time of its own, which holds zstd to some hundreds to
     * one. One line said over and over gives 10,000 to one. Below the allowance, any ratio passes.
     */
    MAX_EXPANSION = 4096,
    EXPANSION_ALLOWANCE = 1 << 30,
};

typedef struct unwrapping {
    const spf_unwrap_visitor *visitor;
    const spf_input *root;
    uint64_t expanded; /* by all layers together */
    unsigned member_count;
} unwrapping;

/* A wrapping that has been taken off. */
typedef struct layer {
    unwrapping *whole;
    spf_byte_source bytes;
    unsigned depth;
    bool is_member;
} layer;

static const struct {
    bool (*matches)(spf_text head);
    spf_status (*open)(spf_input *outer, spf_byte_source *source, spf_error *error);
} decoders[] = {
    {spf_is_gzip, spf_decode_gzip},
    {spf_is_zlib, spf_decode_zlib},
    {spf_is_zstd, spf_decode_zstd},
    {spf_is_utf16, spf_decode_utf16},
    {spf_is_compressed_atrace, spf_decode_atrace},
};

static spf_status unwrap_layer(const layer *outer, spf_input *input, spf_error *error);

static spf_status read_within_limit(void *context, char *out, size_t capacity, size_t *length,
                                    spf_error *error)
{
    const layer *self = context;
    unwrapping *whole = self->whole;
    if (whole->expanded > EXPANSION_ALLOWANCE &&
        whole->expanded / MAX_EXPANSION > spf_input_offset(whole->root))
        return SPF_FAIL(error, SPF_ERR_LIMIT,
                        "%s: expands to over %d times its size; if that is right, decompress it "
                        "first",
                        spf_input_name(whole->root), MAX_EXPANSION);
    spf_status status = self->bytes.read(self->bytes.context, out, capacity, length, error);
    whole->expanded += *length;
    return status;
}

static void close_layer(void *context)
{
    const layer *self = context;
    if (self->bytes.close)
        self->bytes.close(self->bytes.context);
}

static spf_status descend(layer *inner, const char *name, spf_error *error)
{
    spf_input *input;
    spf_byte_source limited = {inner, read_within_limit, close_layer};
    SPF_TRY(spf_input_create(name, limited, &input, error));
    spf_status status = unwrap_layer(inner, input, error);
    spf_input_close(input);
    return status;
}

static spf_status unwrap_member(layer *member, const spf_input *archive, const char *name,
                                spf_error *error)
{
    if (++member->whole->member_count > MAX_MEMBERS)
        return SPF_FAIL(error, SPF_ERR_LIMIT, "%s: holds more than %d files",
                        spf_input_name(member->whole->root), MAX_MEMBERS);
    spf_buffer full_name = {0};
    spf_buffer_printf(&full_name, "%s:%s", spf_input_name(archive), name);
    spf_status status =
        full_name.failed ? spf_fail_memory(error) : descend(member, full_name.data, error);
    spf_buffer_free(&full_name);
    return status;
}

static void report_damage(const layer *outer, const char *name, const char *cause)
{
    const spf_unwrap_visitor *visitor = outer->whole->visitor;
    if (visitor->damage)
        visitor->damage(visitor->context, name, cause);
}

static spf_status unwrap_members(const layer *outer, spf_input *input, spf_archive *archive,
                                 spf_error *error)
{
    for (;;) {
        layer member = {.whole = outer->whole, .depth = outer->depth + 1, .is_member = true};
        const char *name = NULL;
        spf_status status = spf_archive_next(archive, &name, &member.bytes, error);
        if (status == SPF_ERR_FORMAT)
            report_damage(outer, spf_input_name(input), error->message);
        else if (status != SPF_OK || !name)
            return status;
        else
            SPF_TRY(unwrap_member(&member, input, name, error));
    }
}

static spf_status unwrap_archive(const layer *outer, spf_input *input, spf_error *error)
{
    spf_archive *archive;
    SPF_TRY(spf_archive_open(input, &archive, error));
    spf_status status = unwrap_members(outer, input, archive, error);
    spf_archive_close(archive);
    return status;
}

/* One such member must not cost the rest of its archive. */
static spf_status decline(const layer *outer, const char *name, const char *cause, spf_error *error)
{
    if (!outer->is_member)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "%s: %s", name, cause);
    report_damage(outer, name, cause);
    return SPF_OK;
}

static spf_status unwrap_layer(const layer *outer, spf_input *input, spf_error *error)
{
    const spf_unwrap_visitor *visitor = outer->whole->visitor;
    const char *name = spf_input_name(input);
    if (outer->depth > MAX_DEPTH)
        return SPF_FAIL(error, SPF_ERR_LIMIT, "%s: is wrapped more than %d layers deep",
                        spf_input_name(outer->whole->root), MAX_DEPTH);

    spf_text head = spf_peek_head(input);
    SPF_TRY(spf_input_status(input, error));

    if (spf_is_zip(head) || spf_is_tar(head))
        return unwrap_archive(outer, input, error);
    const char *cause = spf_why_undecodable(head);
    if (cause)
        return decline(outer, name, cause, error);
    for (size_t i = 0; i < SPF_COUNT(decoders); i++) {
        if (decoders[i].matches(head)) {
            layer inner = *outer;
            inner.depth++;
            SPF_TRY(decoders[i].open(input, &inner.bytes, error));
            if (decoders[i].open == spf_decode_zstd && visitor->memory)
                spf_zstd_limit_window(inner.bytes, visitor->memory);
            return descend(&inner, name, error);
        }
    }
    /* In an archive, such a file is just one that is no capture. */
    cause = outer->is_member ? NULL : spf_why_mistaken(head);
    if (cause)
        return decline(outer, name, cause, error);

    const spf_text byte_order_mark = SPF_TEXT("\xef\xbb\xbf");
    if (spf_starts_with(head, byte_order_mark))
        spf_input_skip(input, byte_order_mark.length);
    return visitor->stream(visitor->context, input, outer->is_member, error);
}

spf_status spf_unwrap(spf_input *input, const spf_unwrap_visitor *visitor, spf_error *error)
{
    unwrapping whole = {.visitor = visitor, .root = input};
    return unwrap_layer(&(layer){.whole = &whole}, input, error);
}
