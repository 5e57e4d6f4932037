/* Looking into, and cutting up, an spf_text. */
#ifndef SPF_BASE_TEXT_H
#define SPF_BASE_TEXT_H

#include <string.h>
#include <strings.h>

#include "spanfold/base.h"

#define SPF_TEXT(literal) ((spf_text){"" literal, sizeof(literal) - 1})
#define SPF_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SPF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SPF_MAX(a, b) ((a) > (b) ? (a) : (b))

/* SPF_TEXT, for a static initialiser. */
#define SPF_LITERAL(text)      \
    {                          \
        text, sizeof(text) - 1 \
    }

/* For printf's "%.*s". */
#define SPF_TEXT_ARGS(text) (int)(text).length, (text).data

static inline spf_text spf_text_between(const char *start, const char *end)
{
    return (spf_text){start, (size_t)(end - start)};
}

static inline const char *spf_text_end(spf_text text)
{
    return text.data + text.length;
}

static inline spf_text spf_text_after(spf_text text, size_t count)
{
    return (spf_text){text.data + count, text.length - count};
}

static inline bool spf_starts_with(spf_text text, spf_text prefix)
{
    return text.length >= prefix.length && memcmp(text.data, prefix.data, prefix.length) == 0;
}

static inline bool spf_ends_with(spf_text text, spf_text suffix)
{
    return text.length >= suffix.length &&
           memcmp(spf_text_end(text) - suffix.length, suffix.data, suffix.length) == 0;
}

static inline bool spf_text_equals(spf_text a, spf_text b)
{
    return a.length == b.length && spf_starts_with(a, b);
}

/* These two ignore letter case. */
static inline bool spf_starts_like(spf_text text, const char *prefix)
{
    return text.length >= strlen(prefix) && strncasecmp(text.data, prefix, strlen(prefix)) == 0;
}

static inline bool spf_is_word(spf_text text, const char *word)
{
    return text.length == strlen(word) && spf_starts_like(text, word);
}

/* `count` if it is none of them. */
static inline size_t spf_index_of_text(spf_text text, const spf_text *texts, size_t count)
{
    size_t index = 0;
    while (index < count && !spf_text_equals(text, texts[index]))
        index++;
    return index;
}

static inline int spf_text_compare(spf_text a, spf_text b)
{
    int order = memcmp(a.data, b.data, SPF_MIN(a.length, b.length));
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

/* NULL if absent. */
static inline const char *spf_text_find(spf_text text, spf_text needle)
{
    /* memmem first fills a table, which takes longer than searching a line. */
    if (text.length > 256 || needle.length == 0)
        return memmem(text.data, text.length, needle.data, needle.length);
    const char *end = spf_text_end(text);
    for (const char *at = text.data; (at = memchr(at, needle.data[0], (size_t)(end - at))); at++)
        if (spf_starts_with(spf_text_between(at, end), needle))
            return at;
    return NULL;
}

static inline bool spf_contains(spf_text text, spf_text needle)
{
    return spf_text_find(text, needle) != NULL;
}

static inline bool spf_take_prefix(spf_text *text, spf_text prefix)
{
    if (!spf_starts_with(*text, prefix))
        return false;
    *text = spf_text_after(*text, prefix.length);
    return true;
}

/* Takes what precedes the separator, or all that is left, and drops the separator. */
static inline spf_text spf_take_until(spf_text *text, char separator)
{
    const char *found = memchr(text->data, separator, text->length);
    spf_text taken = found ? spf_text_between(text->data, found) : *text;
    *text = spf_text_after(*text, taken.length + (found != NULL));
    return taken;
}

static inline bool spf_is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

static inline bool spf_is_space(char c)
{
    return c == ' ' || (unsigned char)(c - '\t') < 5;
}

static inline spf_text spf_trim_start(spf_text text)
{
    while (text.length && spf_is_space(text.data[0]))
        text = spf_text_after(text, 1);
    return text;
}

static inline spf_text spf_trim_end(spf_text text)
{
    while (text.length && spf_is_space(text.data[text.length - 1]))
        text.length--;
    return text;
}

static inline spf_text spf_trim(spf_text text)
{
    return spf_trim_end(spf_trim_start(text));
}

/* Takes the next run of characters that are not white space. */
static inline spf_text spf_take_word(spf_text *text)
{
    spf_text rest = spf_trim_start(*text);
    size_t length = 0;
    while (length < rest.length && !spf_is_space(rest.data[length]))
        length++;
    *text = spf_text_after(rest, length);
    return (spf_text){rest.data, length};
}

#endif
