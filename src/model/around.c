#include "model/around.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"

#define LEAST_USUAL_MARGIN ((int64_t)10 * 1000 * 1000)

static const spf_diagnostic_kind one_of_several = {
    "around_one_of_several", SPF_WARNING,
    "Several spans match --around, and the window is around the first. --which picks another: a "
    "number, last, longest or all."};

static const spf_diagnostic_kind window_found = {
    "around_span", SPF_NOTE,
    "The window is around this span. Times count from the capture's start."};

/* From best to worst. Only the matches of the best rank that has any count. */
typedef enum rank {
    NAMED_AND_KEPT,
    MATCHED_AND_KEPT,
    NAMED,
    MATCHED,
    NO_MATCH,
} rank;

typedef struct search {
    const spf_around *around;
    spf_trace *trace;
    spf_pattern *pattern; /* NULL if the name is none */
    uint8_t *ranks;       /* by name: 0 until it has been tried, then NAMED, MATCHED or NO_MATCH */
    rank best;
    uint64_t count;
    uint64_t number; /* of the one that is chosen; 0 for none yet */
    spf_name name;
    int64_t start;
    int64_t end;
} search;

static rank rank_of_name(search *self, spf_name name)
{
    if (!self->ranks[name]) {
        spf_text text = spf_trace_text(self->trace, name);
        spf_text wanted = spf_text_of(self->around->name);
        bool matches =
            self->pattern ? spf_pattern_matches(self->pattern, text) : spf_contains(text, wanted);
        self->ranks[name] = spf_text_equals(text, wanted) ? NAMED : matches ? MATCHED : NO_MATCH;
    }
    return self->ranks[name];
}

static void consider(search *self, const spf_span *span)
{
    const spf_around *around = self->around;
    /* Where it never ends, its start is all that is known. */
    int64_t end = span->ts + (spf_span_is_timed(span) ? span->dur : 0);
    bool is_first = ++self->count == 1;
    bool is_chosen =
        around->match == SPF_MATCH_NTH
            ? self->count == SPF_MAX(around->nth, 1U)
            : is_first || around->match == SPF_MATCH_LAST ||
                  (around->match == SPF_MATCH_LONGEST && end - span->ts > self->end - self->start);
    if (is_chosen) {
        self->number = self->count;
        self->name = span->name;
        self->start = span->ts;
        self->end = end;
    } else if (around->match == SPF_MATCH_ALL) {
        self->end = SPF_MAX(self->end, end);
    }
}

static void search_spans(search *self, const spf_window *window, spf_selection *selection)
{
    spf_cursor cursor = {.rows = &self->trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(spf_span, &cursor)) && span->ts < window->end;) {
        rank found = rank_of_name(self, span->name);
        if (found == NO_MATCH || !spf_window_reaches(window, span->ts, span->dur))
            continue;
        if (spf_selection_has_span(selection, span))
            found = found == NAMED ? NAMED_AND_KEPT : MATCHED_AND_KEPT;
        if (found < self->best) {
            self->best = found;
            self->count = self->number = 0;
        }
        if (found == self->best)
            consider(self, span);
    }
}

static spf_status fail_no_match(const search *self, spf_error *error)
{
    const char *file = spf_trace_name(self->trace);
    if (self->count)
        return SPF_FAIL(error, SPF_ERR_FORMAT,
                        "%s: there is no match %" PRIu64 " for '%s' to cut around, only %" PRIu64,
                        file, self->around->nth, self->around->name, self->count);
    return SPF_FAIL(error, SPF_ERR_FORMAT,
                    "%s: there is no span named '%s' to cut around; `spanfold stats` lists the "
                    "names",
                    file, self->around->name);
}

static void report_choice(const search *self)
{
    const spf_around *around = self->around;
    char seconds[SPF_NUMBER_ROOM + 1];
    *spf_put_scaled(seconds, self->start - self->trace->start, 9) = '\0';
    char detail[160];
    (void)snprintf(detail, sizeof detail, "match %" PRIu64 " of %" PRIu64 " at %s s, %s",
                   self->number, self->count, seconds,
                   spf_trace_string(self->trace, self->name)->data);
    bool is_guess = around->match == SPF_MATCH_NTH && !around->nth && self->count > 1;
    spf_trace_report(self->trace, is_guess ? &one_of_several : &window_found, spf_text_of(detail),
                     1, SPF_NOWHERE);
}

static void narrow(spf_window *window, const search *self)
{
    int64_t margin = self->around->has_margin
                         ? self->around->margin_ns
                         : SPF_MAX((self->end - self->start) / 10, LEAST_USUAL_MARGIN);
    int64_t edge;
    if (!__builtin_sub_overflow(self->start, margin, &edge))
        window->start = SPF_MAX(window->start, edge);
    /* A window lacks its end, so with no margin it would not hold an instant. */
    if (!__builtin_add_overflow(self->end, SPF_MAX(margin, self->end == self->start), &edge))
        window->end = SPF_MIN(window->end, SPF_MAX(edge, window->start + 1));
}

spf_status spf_narrow_around(spf_window *window, spf_trace *trace, spf_selection *selection,
                             const spf_around *around, spf_error *error)
{
    search self = {.around = around, .trace = trace, .best = NO_MATCH};
    /* A name such as "operator new[](" is no pattern, and is sought as it stands. */
    spf_status status =
        spf_pattern_compile(spf_text_of(around->name), "--around", &self.pattern, error);
    if (status != SPF_ERR_USAGE)
        SPF_TRY(status);
    self.ranks = SPF_ALLOCATE(uint8_t, trace->store, trace->strings->count);
    if (self.ranks)
        search_spans(&self, window, selection);
    status = self.ranks ? spf_pattern_status(self.pattern, error) : spf_fail_memory(error);
    spf_store_free(trace->store, self.ranks);
    spf_pattern_free(self.pattern);
    SPF_TRY(status);
    if (!self.number)
        return fail_no_match(&self, error);
    report_choice(&self);
    narrow(window, &self);
    return SPF_OK;
}
