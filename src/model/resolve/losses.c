/*
 * What a gap in the events costs. An end that was lost leaves its begin to pair with a stranger's,
 * and any thread may have run on the CPU that lost events. So whatever is open at some moment of a
 * gap is uncertain. What lies wholly before or after it is not, as each stack starts afresh.
 */
#include "model/resolve/resolver.h"
#include "model/uncertain.h"

/* A machine has two entries of gaps: what was lost on the way, and what a wrap overwrote. */
static size_t entry_of(size_t machine, bool is_of_wrap)
{
    return 2 * machine + is_of_wrap;
}

static void apply(const spf_resolver *resolver, spf_gaps *gaps, const spf_record *record)
{
    if (record->kind == SPF_RECORD_GAP_OPENS) {
        int64_t until = record->value + spf_source_at(resolver, record->source)->offset;
        gaps->until = gaps->has_any ? SPF_MAX(gaps->until, until) : until;
        gaps->is_open = true;
    } else {
        gaps->until = gaps->has_any ? SPF_MAX(gaps->until, record->ts) : record->ts;
        gaps->is_open = gaps->until > record->ts;
        gaps->last_span = resolver->trace->spans.count;
    }
    gaps->has_any = true;
}

static void apply_to_cpu(spf_resolver *resolver, spf_cpu_progress *cpu, const spf_record *record)
{
    apply(resolver, &cpu->gaps, record);
    if (record->kind == SPF_RECORD_GAP_CLOSES)
        spf_forget_cpu(resolver, cpu);
}

void spf_resolve_gap(spf_resolver *resolver, const spf_record *record)
{
    const spf_source *source = spf_source_at(resolver, record->source);
    bool is_on_all = record->cpu == SPF_NO_CPU;
    size_t first = (size_t)source->first_cpu + (is_on_all ? 0 : record->cpu);
    size_t end = first + (is_on_all ? source->cpu_count : record->cpu < source->cpu_count);
    if (!spf_check_memory(resolver,
                          SPF_EXTEND(resolver->cpus, end) &&
                              SPF_EXTEND(resolver->gaps, entry_of(source->machine, true) + 1)))
        return;
    resolver->has_losses = true;
    bool is_of_wrap = record->flags & SPF_GAP_OF_WRAP;
    apply(resolver, &resolver->gaps.items[entry_of(source->machine, is_of_wrap)], record);
    for (size_t cpu = first; cpu < end && !is_of_wrap; cpu++)
        apply_to_cpu(resolver, &resolver->cpus.items[cpu], record);
}

static bool reaches(const spf_resolver *resolver, size_t entry, int64_t ts)
{
    return entry < resolver->gaps.count && resolver->gaps.items[entry].has_any &&
           ts <= resolver->gaps.items[entry].until;
}

bool spf_may_have_lost_since(const spf_resolver *resolver, uint32_t thread, int64_t ts)
{
    size_t machine = resolver->trace->threads.items[thread].machine;
    return reaches(resolver, entry_of(machine, false), ts) ||
           reaches(resolver, entry_of(machine, true), ts);
}

static void end_all(spf_resolver *resolver, uint32_t track, int64_t ts)
{
    uint32_t *top = &resolver->tracks.items[track].open.top;
    /* The warning gives the place of the first to be marked, which should be the earliest. */
    spf_span *earliest = NULL;
    for (uint32_t i = *top; i; i = spf_open_at(resolver, i)->below) {
        spf_span *span = spf_span_at(resolver, spf_open_at(resolver, i)->span);
        earliest = span->flags & SPF_SPAN_UNCERTAIN ? earliest : span;
    }
    if (earliest)
        spf_mark_uncertain(resolver->trace, earliest);
    while (*top) {
        spf_span *span = spf_span_at(resolver, spf_close_span(resolver, track, top));
        spf_mark_uncertain(resolver->trace, span);
        span->dur = ts - span->ts;
    }
}

void spf_resolve_lost_begin(spf_resolver *resolver, const spf_record *record)
{
    uint32_t thread = spf_thread_of(resolver, record->subject);
    uint32_t track = resolver->trace->threads.items[thread].track;
    end_all(resolver, track, record->ts);
}

static bool stays_on_cpu(const spf_record *record)
{
    return (record->kind == SPF_RECORD_BEGIN || record->kind == SPF_RECORD_END) &&
           (record->flags & SPF_STAYS_ON_CPU);
}

/* NULL if there are none. */
static const spf_gaps *gaps_of(const spf_resolver *resolver, const spf_record *record)
{
    const spf_source *source = spf_source_at(resolver, record->source);
    size_t cpu = (size_t)source->first_cpu + record->cpu;
    if (stays_on_cpu(record))
        return cpu < resolver->cpus.count ? &resolver->cpus.items[cpu].gaps : NULL;
    size_t entry = entry_of(source->machine, false);
    return entry < resolver->gaps.count ? &resolver->gaps.items[entry] : NULL;
}

static void mark_if_early(spf_resolver *resolver, const spf_record *record, spf_span *span)
{
    size_t wrap = entry_of(spf_source_at(resolver, record->source)->machine, true);
    if (!reaches(resolver, wrap, span->ts) || (span->flags & SPF_SPAN_UNCERTAIN))
        return;
    spf_mark_uncertain(resolver->trace, span);
    span->flags |= SPF_SPAN_SHOWN_AS_PAIRED;
}

void spf_apply_losses(spf_resolver *resolver, uint32_t index, const spf_record *record)
{
    spf_track_progress *track = &resolver->tracks.items[index];
    if (!(record->flags & SPF_FROM_KERNEL)) {
        if (record->stretch &&
            (!track->stretch || (int16_t)(record->stretch - track->stretch) > 0)) {
            end_all(resolver, index, record->ts);
            track->stretch = record->stretch;
        }
        return;
    }
    const spf_gaps *gaps = gaps_of(resolver, record);
    if (!gaps || !track->open.count)
        return;
    spf_span_ref innermost = spf_open_at(resolver, track->open.top)->span;
    if (innermost <= gaps->last_span)
        end_all(resolver, index, record->ts);
    if (track->open.count && !stays_on_cpu(record))
        mark_if_early(resolver, record, spf_span_at(resolver, innermost));
    /* Within a gap, pairing goes on as a best guess. The outer spans may be marked already. */
    for (uint32_t i = gaps->is_open ? track->open.top : 0; i; i = spf_open_at(resolver, i)->below) {
        spf_span *span = spf_span_at(resolver, spf_open_at(resolver, i)->span);
        if (spf_span_has_lost_end(span))
            break;
        spf_mark_uncertain(resolver->trace, span);
    }
}
