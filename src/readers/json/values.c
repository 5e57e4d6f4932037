#include "readers/json/values.h"

#include <math.h>

#include "base/number.h"
#include "readers/json/nested.h"

bool spf_json_parse_integer(spf_text text, spf_json_value *value)
{
    bool is_negative = spf_take_prefix(&text, SPF_TEXT("-"));
    bool is_hex = spf_starts_with(text, SPF_TEXT("0x"));
    uint64_t magnitude;
    if (!(is_hex ? spf_take_hex(&text, &magnitude) : spf_take_uint(&text, &magnitude)) ||
        text.length)
        return false;
    value->type = SPF_JSON_INTEGER;
    value->magnitude = magnitude;
    value->is_negative = is_negative;
    return true;
}

bool spf_json_parse_real(spf_text text, double *real)
{
    if (spf_parse_real(text, real))
        return true;
    bool is_negative =
        !spf_take_prefix(&text, SPF_TEXT("+")) && spf_take_prefix(&text, SPF_TEXT("-"));
    if (spf_is_word(text, "inf") || spf_is_word(text, "infinity"))
        *real = is_negative ? -INFINITY : INFINITY;
    else if (spf_is_word(text, "nan") || spf_is_word(text, "nan(ind)"))
        *real = NAN;
    else
        return false;
    return true;
}

spf_text spf_json_text(spf_json_scanner *scanner, const spf_json_value *value)
{
    if (value->type != SPF_JSON_STRING || value->is_verbatim)
        return value->text;
    spf_text rest = value->text;
    scanner->scratch.length = 0;
    char *start = spf_buffer_reserve(&scanner->scratch, rest.length);
    if (!start)
        return SPF_TEXT("");
    char *at = start;
    while (rest.length) {
        const char *escape = spf_scan_to(rest.data, spf_text_end(rest), '\\');
        at = spf_put_text(at, spf_text_between(rest.data, escape));
        rest = spf_text_between(escape, spf_text_end(rest));
        if (rest.length)
            at = spf_json_put_unescaped(at, &rest);
    }
    return spf_text_between(start, at);
}

spf_name spf_json_name(spf_json_scanner *scanner, const spf_json_value *value)
{
    if (value->type == SPF_JSON_NESTED)
        return value->name ? value->name : spf_json_intern_nested(scanner, value);
    return spf_intern(scanner->names, spf_json_text(scanner, value));
}

static int64_t with_sign(const spf_json_value *value, uint64_t magnitude)
{
    return (int64_t)(value->is_negative ? 0 - magnitude : magnitude);
}

bool spf_json_integer(const spf_json_value *value, int64_t *integer)
{
    spf_json_value parsed;
    if (value->type == SPF_JSON_STRING && spf_json_parse_integer(value->text, &parsed))
        value = &parsed;
    if (value->type == SPF_JSON_INTEGER) {
        *integer = with_sign(value, value->magnitude);
        return true;
    }
    /* Some writers know only doubles, and print 7 as 7.0. */
    double real;
    spf_text text = value->text;
    return value->type != SPF_JSON_STRING && spf_json_real(value, &real) && real == floor(real) &&
           spf_take_scaled(&text, 0, integer);
}

bool spf_json_real(const spf_json_value *value, double *real)
{
    if (value->type != SPF_JSON_INTEGER)
        return spf_json_parse_real(value->text, real);
    *real = value->is_negative ? -(double)value->magnitude : (double)value->magnitude;
    return true;
}

/* The first eight digits of a decimal's fraction, in units of the last. */
static uint64_t fraction_of(spf_text decimal)
{
    const char *point = spf_scan_to(decimal.data, spf_text_end(decimal), '.');
    uint64_t fraction = 0;
    unsigned count = spf_add_digits(point + 1, &fraction);
    return fraction * spf_power_of_ten(8 - count);
}

bool spf_json_time_of(const spf_json_value *value, int scale, spf_json_time *time)
{
    uint64_t unit = spf_power_of_ten((unsigned)scale);
    *time = (spf_json_time){0};
    if (value->type != SPF_JSON_INTEGER && value->type != SPF_JSON_DECIMAL) {
        spf_text text = spf_trim(value->text);
        return spf_take_scaled(&text, scale, &time->ns) && text.length == 0;
    }
    uint64_t ns;
    if (__builtin_mul_overflow(value->magnitude, unit, &ns) || ns > INT64_MAX - unit)
        return false;
    if (value->type == SPF_JSON_DECIMAL) {
        uint64_t thousandths = fraction_of(value->text) * unit / 100000;
        uint64_t rounded = (thousandths + 500) / 1000;
        ns += rounded;
        time->remainder = (int)with_sign(value, thousandths - rounded * 1000);
    }
    time->ns = with_sign(value, ns);
    return true;
}

static bool add_number(spf_args_builder *args, spf_name key, const spf_json_value *value)
{
    bool is_integer = value->type == SPF_JSON_INTEGER;
    double real;
    if (is_integer && value->magnitude <= (uint64_t)INT64_MAX + value->is_negative)
        spf_args_add_int(args, key, with_sign(value, value->magnitude));
    else if (is_integer && !value->is_negative)
        spf_args_add_natural(args, key, SPF_ARG_UINT, value->magnitude);
    else if (spf_json_real(value, &real))
        spf_args_add_real(args, key, real);
    else
        return false;
    return true;
}

void spf_json_add_arg(spf_json_scanner *scanner, spf_args_builder *args, spf_name key,
                      const spf_json_value *value)
{
    if (value->type == SPF_JSON_NESTED)
        spf_args_add_name(args, key, SPF_ARG_JSON, spf_json_name(scanner, value));
    else if (value->type == SPF_JSON_NULL)
        spf_args_add_natural(args, key, SPF_ARG_NULL, 0);
    else if (value->type == SPF_JSON_BOOL)
        spf_args_add_natural(args, key, SPF_ARG_BOOL, value->magnitude);
    else if (value->type == SPF_JSON_STRING || !add_number(args, key, value))
        spf_args_add_name(args, key, SPF_ARG_STRING, spf_json_name(scanner, value));
}
