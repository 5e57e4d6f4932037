#include "readers/ftrace/fields.h"

bool spf_word_field(spf_text payload, spf_text key, spf_text *word)
{
    spf_text skipped;
    if (!spf_take_prefix(&payload, spf_text_after(key, 1)) &&
        !spf_take_through(&payload, key, &skipped))
        return false;
    *word = spf_text_between(payload.data, spf_scan_to(payload.data, spf_text_end(payload), ' '));
    return true;
}

/* A unit or a comma may follow the number. */
bool spf_int_field(spf_text payload, spf_text key, int64_t *value)
{
    spf_text word;
    uint64_t large;
    if (!spf_word_field(payload, key, &word))
        return false;
    if (spf_take_long(&word, value))
        return true;
    /* An unsigned field that holds a negative number. */
    if (!spf_take_uint(&word, &large))
        return false;
    *value = (int64_t)large;
    return true;
}

bool spf_hex_field(spf_text payload, spf_text key, uint64_t *value)
{
    spf_text word;
    return spf_word_field(payload, key, &word) && spf_take_hex(&word, value);
}

static bool is_key_character(char c)
{
    return (unsigned)((c | 0x20) - 'a') < 26 || c == '_' || spf_is_digit(c);
}

/* The next word that ends at an '=', from `from` on. It is empty, at the end, if there is none. */
static spf_text next_key(spf_text payload, const char *from)
{
    const char *end = spf_text_end(payload);
    for (const char *equals = from; (equals = spf_scan_to(equals, end, '=')) < end; equals++) {
        const char *start = equals;
        while (start > from && is_key_character(start[-1]))
            start--;
        spf_text key = spf_text_between(start, equals);
        bool starts_word = start == payload.data || (start[-1] == ' ' && start - 1 > payload.data);
        if (key.length && starts_word && !spf_text_equals(key, SPF_TEXT(SPF_FREE_TEXT_KEY)))
            return key;
    }
    return (spf_text){end, 0};
}

/* Only a number that would be printed the same way is stored as one. */
static void add_field(spf_sink *sink, spf_text key, spf_text value)
{
    spf_name name = spf_sink_name(sink, key);
    int64_t number;
    if (spf_parse_int(value, &number) &&
        (value.length == 1 || value.data[value.data[0] == '-'] != '0'))
        spf_args_add_int(&sink->args, name, number);
    else
        spf_args_add_text(&sink->args, name, SPF_ARG_STRING, value);
}

spf_args spf_fields_to_args(spf_sink *sink, spf_text payload)
{
    spf_text key = next_key(payload, payload.data);
    if (key.data > payload.data)
        spf_args_add_text(&sink->args, spf_sink_name(sink, SPF_TEXT(SPF_FREE_TEXT_KEY)),
                          SPF_ARG_STRING,
                          spf_text_between(payload.data, key.data - (key.length > 0)));
    while (key.length) {
        const char *value = spf_text_end(key) + 1;
        spf_text next = next_key(payload, value);
        add_field(sink, key, spf_text_between(value, next.data - (next.length > 0)));
        key = next;
    }
    return spf_args_finish(&sink->args);
}
