#include "analyzers/phases/sieve.h"

/* `before` is what precedes the text: a NUL stands for the start of a name. */
static spf_sieve sieve_of(uint8_t before, spf_text text)
{
    spf_sieve sieve = {0};
    for (size_t i = 0; i < text.length; i++) {
        uint32_t hash = (uint32_t)(before << 8 | (uint8_t)text.data[i]) * 0x9E3779B1U >> 25;
        uint64_t bit = (uint64_t)1 << (hash & 63);
        sieve.words[0] |= hash < 64 ? bit : 0;
        sieve.words[1] |= hash < 64 ? 0 : bit;
        before = (uint8_t)text.data[i];
    }
    return sieve;
}

spf_sieve spf_sieve_of_text(spf_text text)
{
    return sieve_of(0, text);
}

/* Whether each '|' is surely inside a group. Whatever could hide a bracket makes it unsure. */
static bool has_one_branch(spf_text source)
{
    if (!spf_contains(source, SPF_TEXT("|")))
        return true;
    int depth = 0;
    while (source.length) {
        if (spf_take_prefix(&source, SPF_TEXT("(?:"))) {
            depth++;
            continue;
        }
        char c = source.data[0];
        const char *next = source.length > 1 ? &source.data[1] : "";
        if (c == '[' || (c == '|' && depth == 0) || (c == '(' && (*next == '?' || *next == '*')) ||
            (c == '\\' && (*next == 'Q' || *next == 'c')))
            return false;
        depth += (c == '(') - (c == ')');
        source = spf_text_after(source, c == '\\' && *next ? 2 : 1);
    }
    return true;
}

static bool is_plain(char c)
{
    return c >= ' ' && c < 0x7F && !strchr("\\^$.[]|()?*+{}", c);
}

spf_sieve spf_sieve_of_pattern(spf_text source)
{
    bool is_anchored = spf_take_prefix(&source, SPF_TEXT("^"));
    spf_text plain = {source.data, 0};
    while (plain.length < source.length && is_plain(source.data[plain.length]))
        plain.length++;
    /* What follows may make the last character optional. */
    if (plain.length && plain.length < source.length)
        plain.length--;
    if (!plain.length || !has_one_branch(source))
        return (spf_sieve){0};
    return is_anchored ? sieve_of(0, plain)
                       : sieve_of((uint8_t)plain.data[0], spf_text_after(plain, 1));
}
