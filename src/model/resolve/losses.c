/*
 * What a gap in the events costs. An end that was lost leaves its begin to pair with a stranger's,
 * and any thread may have run on the CPU that lost events. So whatever is open at some moment of a
 * gap is uncertain. What lies wholly before or after it is not, as each stack starts afresh.
 */
#include "model/resolve/resolver.h"
#include "model/uncertain.h"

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
    if (!spf_check_memory(resolver, SPF_EXTEND(resolver->cpus, end) &&
                                        SPF_EXTEND(resolver->gaps, (size_t)source->machine + 1)))
        return;
    resolver->has_losses = true;
    apply(resolver, &resolver->gaps.items[source->machine], record);
    for (size_t cpu = first; cpu < end; cpu++)
        apply_to_cpu(resolver, &resolver->cpus.items[cpu], record);
}

bool spf_may_have_lost_since(const spf_resolver *resolver, uint32_t thread, int64_t ts)
{
    size_t machine = resolver->trace->threads.items[thread].machine;
    return machine < resolver->gaps.count && resolver->gaps.items[machine].has_any &&
           ts <= resolver->gaps.items[machine].until;
}

static void end_all(spf_resolver *resolver, spf_track_progress *track, int64_t ts)
{
    for (size_t i = 0; i < track->open.count; i++) {
        spf_span *span = spf_span_at(resolver, track->open.items[i]);
        spf_mark_uncertain(resolver->trace, span);
        span->dur = ts - span->ts;
    }
    track->open.count = 0;
}

void spf_resolve_lost_begin(spf_resolver *resolver, const spf_record *record)
{
    uint32_t thread = spf_thread_of(resolver, record->subject);
    uint32_t track = resolver->trace->threads.items[thread].track;
    end_all(resolver, &resolver->tracks.items[track], record->ts);
}

/* NULL if there are none. */
static const spf_gaps *gaps_of(const spf_resolver *resolver, const spf_record *record)
{
    const spf_source *source = spf_source_at(resolver, record->source);
    size_t cpu = (size_t)source->first_cpu + record->cpu;
    bool is_edge = record->kind == SPF_RECORD_BEGIN || record->kind == SPF_RECORD_END;
    if (is_edge && (record->flags & SPF_STAYS_ON_CPU))
        return cpu < resolver->cpus.count ? &resolver->cpus.items[cpu].gaps : NULL;
    return source->machine < resolver->gaps.count ? &resolver->gaps.items[source->machine] : NULL;
}

void spf_apply_losses(spf_resolver *resolver, uint32_t index, const spf_record *record)
{
    spf_track_progress *track = &resolver->tracks.items[index];
    if (!(record->flags & SPF_FROM_KERNEL)) {
        if (record->stretch &&
            (!track->stretch || (int16_t)(record->stretch - track->stretch) > 0)) {
            end_all(resolver, track, record->ts);
            track->stretch = record->stretch;
        }
        return;
    }
    const spf_gaps *gaps = gaps_of(resolver, record);
    if (!gaps || !track->open.count)
        return;
    if (SPF_LAST(track->open) <= gaps->last_span)
        end_all(resolver, track, record->ts);
    /* Within a gap, pairing goes on as a best guess. The outer spans may be marked already. */
    for (size_t i = gaps->is_open ? track->open.count : 0; i-- > 0;) {
        spf_span *span = spf_span_at(resolver, track->open.items[i]);
        if (span->flags & SPF_SPAN_UNCERTAIN)
            break;
        spf_mark_uncertain(resolver->trace, span);
    }
}
