#include "analyzers/phases/sieve.h"

#include <ctype.h>

/* In place of the letter before. */
#define TEXT_START 0
#define UNKNOWN (-1)

/* What is known of the text up to a place in a pattern. */
typedef struct progress {
    spf_pattern_sieves sieves;
    int last[SPF_MOST_WAYS];
} progress;

typedef struct reading {
    spf_text rest;
    bool is_unsure;
} reading;

/* Case is dropped, so that it need not matter whether the pattern heeds it. */
static int letter_of(char c)
{
    return (uint8_t)c | 0x20;
}

static void add_pair(spf_sieve *sieve, int first, int second)
{
    uint32_t hash = (uint32_t)(first << 8 | second) * 0x9E3779B1U >> 25;
    uint64_t bit = (uint64_t)1 << (hash & 63);
    sieve->words[0] |= hash < 64 ? bit : 0;
    sieve->words[1] |= hash < 64 ? 0 : bit;
}

spf_sieve spf_sieve_of_text(spf_text text)
{
    spf_sieve sieve = {0};
    int last = TEXT_START;
    for (size_t i = 0; i < text.length; i++) {
        int letter = letter_of(text.data[i]);
        /* Unicode has further cases of K and S. */
        if (letter > 0x7F)
            return (spf_sieve){{UINT64_MAX, UINT64_MAX}};
        add_pair(&sieve, last, letter);
        last = letter;
    }
    return sieve;
}

/* `next` is a letter, TEXT_START or UNKNOWN. */
static progress step(progress known, int next)
{
    for (size_t i = 0; i < known.sieves.count; i++) {
        if (next > TEXT_START && known.last[i] != UNKNOWN)
            add_pair(&known.sieves.ways[i], known.last[i], next);
        known.last[i] = next;
    }
    return known;
}

static bool starts_with_any(spf_text text, const char *characters)
{
    return text.length && text.data[0] && strchr(characters, text.data[0]);
}

static char take_char(reading *self)
{
    if (!self->rest.length)
        return '\0';
    self->rest.length--;
    return *self->rest.data++;
}

static int take_escape(reading *self)
{
    self->is_unsure |= !starts_with_any(self->rest, "bBdDsSwW.^$*+?()[]{}|\\/-;#");
    char c = take_char(self);
    return isalpha((uint8_t)c) ? UNKNOWN : letter_of(c);
}

static void skip_class(reading *self)
{
    spf_take_prefix(&self->rest, SPF_TEXT("^"));
    self->is_unsure |= starts_with_any(self->rest, "]");
    for (char c; (c = take_char(self)) && c != ']';) {
        self->is_unsure |= c == '[';
        if (c == '\\')
            take_escape(self);
    }
}

static progress take_branches(reading *self, progress before);

static progress take_atom(reading *self, progress known)
{
    char c = take_char(self);
    if (c == '(') {
        spf_take_prefix(&self->rest, SPF_TEXT("?:"));
        known = take_branches(self, known);
        take_char(self);
        return known;
    }
    if (c == '\\')
        return step(known, take_escape(self));
    if (c == '[')
        skip_class(self);
    /* Counted repeats, and all the forms that start with "(?" or "(*". */
    self->is_unsure |= c == '{' || c == '?' || c == '*';
    if (c == '[' || c == '.' || c == '$' || (uint8_t)c > 0x7F)
        return step(known, UNKNOWN);
    return step(known, c == '^' ? TEXT_START : letter_of(c));
}

static progress take_branch(reading *self, progress known)
{
    while (!self->is_unsure && self->rest.length && !starts_with_any(self->rest, "|)")) {
        progress after = take_atom(self, known);
        known = starts_with_any(self->rest, "?*+") ? step(known, UNKNOWN) : after;
        while (starts_with_any(self->rest, "?*+"))
            take_char(self);
    }
    return known;
}

static progress take_branches(reading *self, progress before)
{
    progress all = {0};
    size_t count = 0;
    do {
        progress branch = take_branch(self, before);
        for (size_t i = 0; i < branch.sieves.count; i++, count++) {
            all.sieves.ways[count % SPF_MOST_WAYS] = branch.sieves.ways[i];
            all.last[count % SPF_MOST_WAYS] = branch.last[i];
        }
    } while (spf_take_prefix(&self->rest, SPF_TEXT("|")));
    all.sieves.count = count;
    return count <= SPF_MOST_WAYS ? all : step(before, UNKNOWN);
}

spf_pattern_sieves spf_sieves_of_pattern(spf_text source)
{
    const progress nothing = {.sieves = {.count = 1}, .last = {UNKNOWN}};
    reading self = {.rest = source};
    spf_take_prefix(&self.rest, SPF_TEXT("(?i)"));
    progress found = take_branches(&self, nothing);
    return self.is_unsure ? nothing.sieves : found.sieves;
}
