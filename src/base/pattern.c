#include "base/pattern.h"

#include <stdio.h>
#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct spf_pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    __typeof__(pcre2_match) *run;
    bool is_borrowed;
    bool gave_up;
    char origin[256];
};

spf_status spf_pattern_compile(spf_text source, const char *origin, spf_pattern **pattern,
                               spf_error *error)
{
    spf_pattern *made = calloc(1, sizeof *made);
    if (!made)
        return spf_fail_memory(error);
    int cause;
    PCRE2_SIZE offset;
    made->code = pcre2_compile((PCRE2_SPTR)source.data, source.length,
                               PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C, &cause, &offset, NULL);
    if (!made->code) {
        PCRE2_UCHAR words[160];
        pcre2_get_error_message(cause, words, sizeof words);
        free(made);
        return SPF_FAIL(error, SPF_ERR_USAGE, "%s: %s at character %zu of the pattern '%.*s'",
                        origin, (const char *)words, (size_t)offset, SPF_TEXT_ARGS(source));
    }
    /* Where there is no JIT, pcre2_match interprets. */
    made->run =
        pcre2_jit_compile(made->code, PCRE2_JIT_COMPLETE) == 0 ? pcre2_jit_match : pcre2_match;
    made->match = pcre2_match_data_create(1, NULL);
    if (!made->match) {
        spf_pattern_free(made);
        return spf_fail_memory(error);
    }
    snprintf(made->origin, sizeof made->origin, "%s", origin);
    *pattern = made;
    return SPF_OK;
}

spf_pattern *spf_pattern_share(const spf_pattern *pattern)
{
    spf_pattern *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = *pattern;
    made->is_borrowed = true;
    made->match = pcre2_match_data_create(1, NULL);
    if (made->match)
        return made;
    free(made);
    return NULL;
}

void spf_pattern_free(spf_pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_data_free(pattern->match);
    if (!pattern->is_borrowed)
        pcre2_code_free(pattern->code);
    free(pattern);
}

bool spf_pattern_matches(spf_pattern *pattern, spf_text text)
{
    if (pattern->gave_up)
        return false;
    int result = pattern->run(pattern->code, (PCRE2_SPTR)text.data, text.length, 0,
                              PCRE2_NO_UTF_CHECK, pattern->match, NULL);
    pattern->gave_up = result < 0 && result != PCRE2_ERROR_NOMATCH;
    return result >= 0;
}

spf_status spf_pattern_status(const spf_pattern *pattern, spf_error *error)
{
    if (pattern && pattern->gave_up)
        return SPF_FAIL(error, SPF_ERR_LIMIT, "%s: the pattern takes too many steps to match",
                        pattern->origin);
    return SPF_OK;
}
