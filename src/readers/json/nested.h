/* Arrays and objects that are kept whole. nested.c also holds spf_json_scan_nested. */
#ifndef SPF_READERS_JSON_NESTED_H
#define SPF_READERS_JSON_NESTED_H

#include "readers/json/scanner.h"

/* Puts a scanned value in the pool, as valid JSON with no white space between tokens. */
spf_name spf_json_intern_nested(spf_json_scanner *scanner, const spf_json_value *value);

/* For going through a scanned array or object: what lies between its brackets. */
static inline spf_text spf_json_inside(const spf_json_value *nested)
{
    return (spf_text){nested->text.data + 1, nested->text.length - 2};
}

/* Takes the next element off the inside of an array, or key or value off that of an object. */
bool spf_json_take_part(spf_json_scanner *scanner, spf_text *inside, spf_json_value *part);

#endif
