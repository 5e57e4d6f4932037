#include "model/drop.h"

#include "model/tables.h"

unsigned spf_needs_after_dropping(unsigned needs, unsigned drop)
{
    static const struct {
        unsigned drop;
        unsigned needs;
    } skipped[] = {
        {SPF_DROP_SPANS, SPF_NEED_SPANS | SPF_NEED_FLOWS},
        {SPF_DROP_COUNTERS, SPF_NEED_COUNTERS},
        {SPF_DROP_SCHED, SPF_NEED_SCHED | SPF_NEED_STATES},
        {SPF_DROP_RAW, SPF_NEED_EVENTS},
        {SPF_DROP_FLOWS, SPF_NEED_FLOWS},
        {SPF_DROP_ARGS, SPF_NEED_ARGS},
        {SPF_DROP_METADATA, SPF_NEED_ATTACHMENTS},
    };
    /* A raw event is nothing without its fields, nor is one of Android's frames. */
    if (drop & SPF_DROP_ARGS && needs & SPF_NEED_ARGS)
        needs |= SPF_NEED_FIELDS | SPF_NEED_JANK;
    for (size_t i = 0; i < SPF_COUNT(skipped); i++)
        if (drop & skipped[i].drop)
            needs &= ~skipped[i].needs;
    return needs;
}

static bool is_no_log(void *context, void *row, size_t index)
{
    (void)context;
    (void)index;
    return ((const spf_event *)row)->domain != SPF_EVENT_LOG;
}

void spf_drop_from(spf_trace *trace, unsigned drop)
{
    const struct {
        unsigned drop;
        spf_rows *table;
    } tables[] = {
        {SPF_DROP_SPANS, &trace->spans},
        {SPF_DROP_SPANS, &trace->stray_ends},
        {SPF_DROP_SPANS | SPF_DROP_FLOWS, &trace->flows},
        {SPF_DROP_COUNTERS, &trace->counters},
        {SPF_DROP_SCHED, &trace->sched},
        {SPF_DROP_SCHED, &trace->states},
        {SPF_DROP_SCHED | SPF_DROP_WAKEUPS, &trace->wakeups},
        {SPF_DROP_RAW, &trace->events},
        {SPF_DROP_METADATA, &trace->attachments},
    };
    for (size_t i = 0; i < SPF_COUNT(tables); i++)
        if (drop & tables[i].drop)
            spf_rows_free(tables[i].table);
    if (drop & SPF_DROP_LOGS)
        SPF_KEEP_ROWS(spf_event, &trace->events, is_no_log, NULL);
    spf_cursor cursor = {.rows = &trace->spans};
    for (spf_span *span; drop & SPF_DROP_ARGS && (span = SPF_NEXT(spf_span, &cursor));)
        if (span->args && trace->tracks.items[span->track].role == SPF_ROLE_PLAIN)
            span->args = NULL;
}
