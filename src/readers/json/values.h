/* What a scanned value means. Its text must still be in the scanner's view. */
#ifndef SPF_READERS_JSON_VALUES_H
#define SPF_READERS_JSON_VALUES_H

#include "readers/json/scanner.h"

/* Decimal, or hexadecimal after "0x". It sets the type, the magnitude and the sign. */
bool spf_json_parse_integer(spf_text text, spf_json_value *value);

/* Also NaN and the infinities, as C, Python and JavaScript print them. */
bool spf_json_parse_real(spf_text text, double *real);

/* A string without its escapes, and anything else as written. It lasts until the next call. */
spf_text spf_json_text(spf_json_scanner *scanner, const spf_json_value *value);

/* The same in the pool, but a nested value is made valid and compact. */
spf_name spf_json_name(spf_json_scanner *scanner, const spf_json_value *value);

/* A whole number, in a string or not. One past INT64_MAX wraps, so that ids stay distinct. */
bool spf_json_integer(const spf_json_value *value, int64_t *integer);

/* Any number, in a string or not. */
bool spf_json_real(const spf_json_value *value, double *real);

static inline bool spf_json_is_true(const spf_json_value *value)
{
    return (value->type == SPF_JSON_BOOL || value->type == SPF_JSON_INTEGER) && value->magnitude;
}

static inline bool spf_json_is_object(const spf_json_value *value)
{
    return value->type == SPF_JSON_NESTED && value->text.data[0] == '{';
}

/* Rounded to nanoseconds, and what the rounding took off, in thousandths of one. */
typedef struct spf_json_time {
    int64_t ns;
    int remainder;
} spf_json_time;

/* A number of units of 10^scale ns, in a string or not. The scale is at most six. */
bool spf_json_time_of(const spf_json_value *value, int scale, spf_json_time *time);

void spf_json_add_arg(spf_json_scanner *scanner, spf_args_builder *args, spf_name key,
                      const spf_json_value *value);

#endif
