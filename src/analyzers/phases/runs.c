#include <inttypes.h>
#include <stdio.h>

#include "analyzers/phases/analysis.h"
#include "model/unfiltered.h"

#define COMM_LENGTH 15
#define LEFT_OUT_PROCESS UINT32_MAX

static const spf_diagnostic_kind one_owner = {
    "runs_of_one_process", SPF_WARNING,
    "Several processes have runs, and the rules follow the busiest, named here. Pick another "
    "with --process or --pid."};

/* How far a span is from what the filters pick. Only the nearest that can start runs do so. */
typedef enum distance {
    ON_PICKED_TRACK,
    IN_PICKED_PROCESS,
    ELSEWHERE,
} distance;

const spf_trace *spf_run_source(const spf_phases *phases)
{
    const spf_unfiltered *unfiltered = phases->trace->unfiltered;
    return unfiltered && phases->set->rules.items[SPF_RULE_RUN].keys ? unfiltered->trace
                                                                     : phases->trace;
}

static uint32_t process_of(const spf_phases *self, const spf_span *span)
{
    return spf_run_source(self)->tracks.items[span->track].process;
}

static uint32_t filtered_process(const spf_phases *self, uint32_t process)
{
    const spf_unfiltered *unfiltered = self->trace->unfiltered;
    if (!unfiltered || !process)
        return process;
    return unfiltered->new_processes[process] ? unfiltered->new_processes[process]
                                              : LEFT_OUT_PROCESS;
}

static distance distance_of(const spf_phases *self, const spf_span *span)
{
    const spf_unfiltered *unfiltered = self->trace->unfiltered;
    if (!unfiltered || unfiltered->is_picked[span->track])
        return ON_PICKED_TRACK;
    return unfiltered->new_processes[process_of(self, span)] ? IN_PICKED_PROCESS : ELSEWHERE;
}

static distance find_nearest(const spf_phases *self, const spf_matcher *matcher)
{
    distance nearest = self->trace->unfiltered ? ELSEWHERE : ON_PICKED_TRACK;
    spf_cursor cursor = {.rows = &spf_run_source(self)->spans};
    for (const spf_span *span; nearest != ON_PICKED_TRACK && (span = SPF_NEXT(spf_span, &cursor));)
        if (spf_meets(matcher, span, SPF_RULE_RUN))
            nearest = SPF_MIN(nearest, distance_of(self, span));
    return nearest;
}

static bool can_start_run(const spf_phases *self, const spf_matcher *matcher, const spf_span *span,
                          distance nearest)
{
    return spf_meets(matcher, span, SPF_RULE_RUN) && distance_of(self, span) == nearest;
}

bool spf_starts_run(const spf_phases *phases, const spf_span *span, size_t run)
{
    const spf_span *first = phases->run_spans.items[run];
    const spf_unfiltered *unfiltered = phases->trace->unfiltered;
    if (!unfiltered || !first)
        return span == first;
    return span->ts == first->ts && span->depth == first->depth && span->name == first->name &&
           span->track == unfiltered->new_tracks[first->track];
}

/* The process that spends longest in the spans that start runs. */
static bool choose_owner(spf_phases *self, const spf_matcher *matcher, distance nearest)
{
    const spf_trace *trace = spf_run_source(self);
    int64_t *times = calloc(trace->processes.count, sizeof *times);
    if (!times)
        return false;
    bool has_rival = false;
    spf_cursor cursor = {.rows = &trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(spf_span, &cursor));) {
        uint32_t process = process_of(self, span);
        if (!process || !can_start_run(self, matcher, span, nearest))
            continue;
        has_rival |= self->owner && process != self->owner;
        spf_ledger_add(&times[process], SPF_MAX(span->dur, 0));
        if (!self->owner || times[process] > times[self->owner])
            self->owner = process;
    }
    if (has_rival) {
        const spf_process *owner = &trace->processes.items[self->owner];
        spf_text name = spf_trace_text(trace, owner->name);
        char detail[160];
        (void)snprintf(detail, sizeof detail, "pid %" PRId64 "%s%.*s", owner->pid,
                       name.length ? ", " : "", SPF_TEXT_ARGS(name));
        spf_trace_report(self->trace, &one_owner, spf_text_of(detail), 1, SPF_NOWHERE);
    }
    free(times);
    return true;
}

static bool add_run(spf_phases *self, spf_ledger_run run, const spf_span *span)
{
    return spf_ledger_add_run(&self->ledger, run) && SPF_PUSH(self->run_spans, span);
}

/* Of the latest run. */
static bool lasts_until_next(const spf_phases *self)
{
    return !self->set->runs_end_with_span || self->ledger.runs.count == 1 ||
           SPF_LAST(self->ledger.runs).is_incomplete;
}

static bool start_run(spf_phases *self, const spf_span *span)
{
    spf_ledger_run *last = &SPF_LAST(self->ledger.runs);
    spf_ledger_run run = {.start = span->ts, .end = span->ts, .name = span->name};
    if (lasts_until_next(self))
        last->end = span->ts;
    else if (span->ts < last->end)
        return true;
    if (self->set->runs_end_with_span) {
        run.is_incomplete = !spf_span_is_timed(span);
        run.end = run.is_incomplete ? run.end : spf_span_end(span);
    }
    return add_run(self, run, span);
}

static spf_text last_word(spf_text text)
{
    size_t start = text.length;
    while (start && text.data[start - 1] != ':' && !spf_is_space(text.data[start - 1]))
        start--;
    return spf_text_after(text, start);
}

bool spf_find_runs(spf_phases *self, const spf_matcher *matcher)
{
    spf_trace *trace = self->trace;
    if (!add_run(self, (spf_ledger_run){.start = trace->start, .end = trace->end}, NULL))
        return false;
    if (!self->set->rules.items[SPF_RULE_RUN].keys)
        return true;
    distance nearest = find_nearest(self, matcher);
    if (self->set->runs_of_busiest && !choose_owner(self, matcher, nearest))
        return false;
    size_t named_run = 0;
    int64_t last_end = trace->start;
    spf_cursor cursor = {.rows = &spf_run_source(self)->spans};
    for (const spf_span *span; (span = SPF_NEXT(spf_span, &cursor));) {
        last_end = SPF_MAX(last_end, span->ts + SPF_MAX(span->dur, 0));
        bool is_owners = !self->owner || process_of(self, span) == self->owner;
        if (is_owners && can_start_run(self, matcher, span, nearest) && !start_run(self, span))
            return false;
        if (named_run + 1 < self->ledger.runs.count && spf_meets(matcher, span, SPF_RULE_SUBJECT)) {
            named_run = self->ledger.runs.count - 1;
            SPF_LAST(self->ledger.runs).name =
                spf_intern(&trace->names, last_word(spf_trace_text(trace, span->name)));
        }
    }
    if (lasts_until_next(self))
        SPF_LAST(self->ledger.runs).end = last_end;
    return true;
}

/* Android names an app's further processes "PACKAGE:PART", and gives the kernel a name's end. */
static bool is_named_after(spf_text name, spf_text subject)
{
    bool is_cut = name.length == COMM_LENGTH;
    return subject.length && ((is_cut && spf_ends_with(subject, name)) ||
                              spf_text_equals(spf_take_until(&name, ':'), subject));
}

bool spf_is_run_subject(const spf_phases *self, size_t run, uint32_t process, spf_name main_thread)
{
    const spf_trace *trace = self->trace;
    bool is_by_name = self->set->rules.items[SPF_RULE_SUBJECT].keys;
    if (self->set->runs_of_busiest && !is_by_name)
        return !self->owner || process == filtered_process(self, self->owner);
    if (!run)
        return false;
    if (!is_by_name)
        return process &&
               process == filtered_process(self, process_of(self, self->run_spans.items[run]));
    spf_text subject = spf_trace_text(trace, self->ledger.runs.items[run].name);
    return is_named_after(spf_trace_text(trace, trace->processes.items[process].name), subject) ||
           is_named_after(spf_trace_text(trace, main_thread), subject);
}
