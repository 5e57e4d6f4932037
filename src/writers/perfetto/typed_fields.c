/* Args as the fields of a message that Perfetto knows. */
#include "base/number.h"
#include "writers/perfetto/parts.h"

/* Symbols are interned, and Perfetto looks up the low half of an address among their iids. */
#define LEAST_ADDRESS ((uint64_t)1 << 32)

const spf_schema_field *spf_pf_field_named(spf_pf_block *block, const spf_schema *schema,
                                           spf_name key)
{
    uint64_t place = spf_map_get(&block->field_of_key, (uintptr_t)schema->fields, key);
    if (!place) {
        spf_text name = spf_trace_text(block->plan->trace, key);
        for (place = 1; place <= schema->field_count; place++)
            if (spf_text_equals(spf_text_of(schema->fields[place - 1].name), name))
                break;
        block->failed |= !spf_map_set(&block->field_of_key, (uintptr_t)schema->fields, key, place);
    }
    return place <= schema->field_count ? &schema->fields[place - 1] : NULL;
}

static bool is_in_range(const spf_arg *arg, uint8_t type)
{
    if (arg->type != SPF_ARG_INT && arg->type != SPF_ARG_UINT && arg->type != SPF_ARG_POINTER &&
        arg->type != SPF_ARG_BOOL)
        return false;
    bool is_negative = arg->type == SPF_ARG_INT && arg->integer < 0;
    switch (type) {
    case PB_FIELD_BOOL:
        return arg->natural <= 1;
    case PB_FIELD_INT32:
    case PB_FIELD_ENUM:
        return is_negative ? arg->integer >= INT32_MIN : arg->natural <= INT32_MAX;
    case PB_FIELD_UINT32:
        return arg->natural <= UINT32_MAX;
    case PB_FIELD_INT64:
        return is_negative || arg->natural <= INT64_MAX;
    case PB_FIELD_UINT64:
        return !is_negative;
    case PB_FIELD_SYMBOL:
        return arg->natural == 0 || arg->natural >= LEAST_ADDRESS || arg->type == SPF_ARG_POINTER;
    default:
        return false;
    }
}

/* From a JSON array of whole numbers. */
static bool add_numbers(spf_buffer *out, uint32_t field, spf_text list)
{
    if (!spf_take_prefix(&list, SPF_TEXT("[")))
        return false;
    do {
        uint64_t natural;
        int64_t negative;
        if (spf_take_uint(&list, &natural))
            spf_pb_uint(out, field, natural);
        else if (spf_take_int(&list, &negative))
            spf_pb_int(out, field, negative);
    } while (spf_take_prefix(&list, SPF_TEXT(",")));
    return spf_text_equals(list, SPF_TEXT("]"));
}

bool spf_pf_add_typed_field(spf_pf_block *block, const spf_schema *schema, const spf_arg *arg)
{
    spf_buffer *out = &block->packets;
    const spf_schema_field *field = spf_pf_field_named(block, schema, arg->key);
    if (!field)
        return false;
    if (field->is_repeated)
        return arg->type == SPF_ARG_JSON && add_numbers(out, field->number, arg->text);
    if (is_in_range(arg, field->type))
        spf_pb_uint(out, field->number, arg->natural);
    else if (arg->type == SPF_ARG_REAL && field->type == PB_FIELD_FLOAT)
        spf_pb_float(out, field->number, (float)arg->real);
    else if (arg->type == SPF_ARG_STRING && field->type == PB_FIELD_SYMBOL)
        spf_pb_uint(out, field->number, spf_pf_intern_text(block, SPF_PF_SYMBOLS, arg->text));
    else if (arg->type == SPF_ARG_STRING &&
             (field->type == PB_FIELD_STRING || field->type == PB_FIELD_BYTES))
        spf_pb_text(out, field->number, arg->text);
    else
        return false;
    return true;
}
