#include "base/pattern.h"

#include <stdio.h>
#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/*
 * PCRE2 limits the steps from each starting place, so its limit bounds neither a long text nor
 * many texts. A match first gets a few steps at full speed. One that needs more is run again with
 * every step counted, and pays for them out of savings that each byte of such a text adds to.
 */
enum {
    MOST_QUICK_STEPS = 1000,
    QUICK_WORK = 1 << 24, /* the steps, times the starting places, times what a step may scan */
    MOST_SAVED_STEPS = 50000000,
    STEPS_PER_BYTE = 100, /* and one for each byte of the pattern */
    BYTES_SCANNED_PER_STEP = 8,
    HEAP_LIMIT_KB = 64 * 1024,
};

#define OPTIONS (PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C)

struct spf_pattern {
    pcre2_code *code;
    pcre2_code *counted; /* this thread's own, made on first need unless it would be too large */
    pcre2_match_data *match;
    pcre2_match_context *context;
    char *source;
    size_t source_length;
    size_t saved_steps;
    size_t position; /* at the last step */
    __typeof__(pcre2_match) *run;
    bool is_borrowed;
    bool has_counted;
    bool gave_up;
    char origin[256];
};

static int count_step(pcre2_callout_block *step, void *context)
{
    spf_pattern *self = context;
    size_t scanned = step->current_position - SPF_MIN(step->current_position, self->position);
    size_t cost = 1 + scanned / BYTES_SCANNED_PER_STEP;
    self->position = step->current_position;
    if (cost > self->saved_steps)
        return PCRE2_ERROR_CALLOUT;
    self->saved_steps -= cost;
    return 0;
}

/* Makes what each thread needs its own of. */
static bool equip(spf_pattern *self)
{
    self->saved_steps = MOST_SAVED_STEPS;
    self->match = pcre2_match_data_create(1, NULL);
    self->context = pcre2_match_context_create(NULL);
    if (!self->match || !self->context)
        return false;
    pcre2_set_callout(self->context, count_step, self);
    pcre2_set_heap_limit(self->context, HEAP_LIMIT_KB);
    return true;
}

spf_status spf_pattern_compile(spf_text source, const char *origin, spf_pattern **pattern,
                               spf_error *error)
{
    spf_pattern *made = calloc(1, sizeof *made);
    if (!made)
        return spf_fail_memory(error);
    int cause;
    PCRE2_SIZE offset;
    made->code =
        pcre2_compile((PCRE2_SPTR)source.data, source.length, OPTIONS, &cause, &offset, NULL);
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
    made->source = malloc(source.length + 1);
    made->source_length = source.length;
    if (!made->source || !equip(made)) {
        spf_pattern_free(made);
        return spf_fail_memory(error);
    }
    memcpy(made->source, source.data, source.length);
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
    made->counted = NULL;
    made->has_counted = false;
    if (equip(made))
        return made;
    spf_pattern_free(made);
    return NULL;
}

void spf_pattern_free(spf_pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_code_free(pattern->counted);
    pcre2_match_data_free(pattern->match);
    pcre2_match_context_free(pattern->context);
    if (!pattern->is_borrowed) {
        pcre2_code_free(pattern->code);
        free(pattern->source);
    }
    free(pattern);
}

static int match_quickly(spf_pattern *self, spf_text text)
{
    size_t steps = QUICK_WORK / (text.length + 1) / (text.length + 1);
    if (!steps)
        return PCRE2_ERROR_MATCHLIMIT;
    pcre2_set_match_limit(self->context, (uint32_t)SPF_MIN(steps, MOST_QUICK_STEPS));
    return self->run(self->code, (PCRE2_SPTR)text.data, text.length, 0, PCRE2_NO_UTF_CHECK,
                     self->match, self->context);
}

static void compile_counted(spf_pattern *self)
{
    int cause;
    PCRE2_SIZE offset;
    self->has_counted = true;
    self->counted = pcre2_compile((PCRE2_SPTR)self->source, self->source_length,
                                  OPTIONS | PCRE2_AUTO_CALLOUT, &cause, &offset, NULL);
    if (self->counted)
        pcre2_jit_compile(self->counted, PCRE2_JIT_COMPLETE);
}

static int run_counted(spf_pattern *self, spf_text text, size_t steps, uint32_t options)
{
    self->saved_steps = steps;
    self->position = 0;
    pcre2_set_match_limit(self->context, MOST_SAVED_STEPS);
    return pcre2_match(self->counted ? self->counted : self->code, (PCRE2_SPTR)text.data,
                       text.length, 0, PCRE2_NO_UTF_CHECK | options, self->match, self->context);
}

static int match_counting(spf_pattern *self, spf_text text)
{
    size_t earned = text.length * (STEPS_PER_BYTE + self->source_length);
    size_t steps = SPF_MIN(self->saved_steps + earned, MOST_SAVED_STEPS);
    if (!self->has_counted)
        compile_counted(self);
    int result = run_counted(self, text, steps, 0);
    return result == PCRE2_ERROR_JIT_STACKLIMIT ? run_counted(self, text, steps, PCRE2_NO_JIT)
                                                : result;
}

bool spf_pattern_matches(spf_pattern *pattern, spf_text text)
{
    if (pattern->gave_up)
        return false;
    int result = match_quickly(pattern, text);
    if (result < 0 && result != PCRE2_ERROR_NOMATCH)
        result = match_counting(pattern, text);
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
