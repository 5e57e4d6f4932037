#include "writers/perfetto/plan.h"

static void intern_words(spf_pf_plan *plan)
{
#define INTERN_WORD(field, text) \
    plan->words.field = spf_intern(&plan->trace->names, SPF_TEXT(text));
    SPF_PF_WORDS(INTERN_WORD)
}

static bool has_waking(const spf_trace *trace)
{
    spf_cursor cursor = {.rows = &trace->wakeups};
    for (const spf_wakeup *wakeup; (wakeup = SPF_NEXT(const spf_wakeup, &cursor));)
        if (wakeup->kind == SPF_SCHED_WAKING)
            return true;
    return false;
}

/*
 * Perfetto makes slices and counters of many typed events that it only lists when they come as
 * text, or before every CPU has data. It should find in our file what it finds in the input.
 */
static int64_t find_typed_from(const spf_trace *trace)
{
    int64_t earliest = INT64_MAX;
    for (size_t i = 0; i < trace->sources.count; i++) {
        const spf_source *source = trace->sources.items[i];
        if (strcmp(source->format, "perfetto") == 0)
            earliest =
                SPF_MIN(earliest, SPF_MAX(source->kernel_start, source->first_ts) + source->offset);
    }
    return earliest;
}

/* JSON captures are mostly args and long names that seldom repeat, so interning is not enough. */
static bool has_json_source(const spf_trace *trace)
{
    for (size_t i = 0; i < trace->sources.count; i++)
        if (strcmp(trace->sources.items[i]->format, "chrome") == 0)
            return true;
    return false;
}

spf_status spf_pf_plan_make(spf_pf_plan *plan, spf_trace *trace, spf_error *error)
{
    *plan = (spf_pf_plan){.trace = trace,
                          .lone_threads.store = trace->store,
                          .sequence = SPF_PB_SEQUENCE,
                          .deflates = has_json_source(trace),
                          .has_waking = has_waking(trace),
                          .typed_from = find_typed_from(trace)};
    spf_id_rules rules = {.lowest = 1, .highest = INT32_MAX, .needs_pid = true, .wide_tids = true};
    SPF_TRY(spf_export_ids_assign(&plan->ids, trace, rules, error));
    intern_words(plan);
    spf_pf_plan_clocks(plan);
    if (!spf_pf_plan_lives(plan) || !spf_pf_plan_flows(plan))
        return spf_fail_memory(error);
    return spf_store_status(trace->store, error);
}

void spf_pf_plan_free(spf_pf_plan *plan)
{
    spf_export_ids_free(&plan->ids);
    spf_map_free(&plan->lone_threads);
    free(plan->thread_births);
    free(plan->process_births);
    SPF_FREE(plan->marks);
}
