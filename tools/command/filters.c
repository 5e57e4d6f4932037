/* The options that keep a part of a capture. */
#include <stdlib.h>

#include "frame.h"

static const char *parse_end(const char *text, void *field)
{
    spf_filter *filter = field;
    filter->has_end = true;
    return parse_duration(text, &filter->end_ns);
}

static const char *parse_margin(const char *text, void *field)
{
    spf_around *around = field;
    around->has_margin = true;
    return parse_duration(text, &around->margin_ns);
}

const char *match_name_at(const void *context, size_t index)
{
    static const char *const names[] = {
        [SPF_MATCH_NTH] = "first",
        [SPF_MATCH_LAST] = "last",
        [SPF_MATCH_LONGEST] = "longest",
        [SPF_MATCH_ALL] = "all",
    };
    (void)context;
    return index < COUNT(names) ? names[index] : NULL;
}

static const char *parse_match(const char *text, void *field)
{
    spf_around *around = field;
    size_t index = find_name(match_name_at, text, strlen(text));
    unsigned nth = 1;
    if (!match_name_at(NULL, index) && parse_count(text, &nth))
        return "first, last, longest, all, or a number from 1";
    around->match = match_name_at(NULL, index) ? (spf_match)index : SPF_MATCH_NTH;
    around->nth = nth;
    return NULL;
}

static const struct {
    const char *name;
    unsigned drop;
} droppable[] = {
    {"sched", SPF_DROP_SCHED},       {"args", SPF_DROP_ARGS},       {"raw", SPF_DROP_RAW},
    {"events", SPF_DROP_RAW},        {"logs", SPF_DROP_LOGS},       {"spans", SPF_DROP_SPANS},
    {"counters", SPF_DROP_COUNTERS}, {"wakeups", SPF_DROP_WAKEUPS}, {"flows", SPF_DROP_FLOWS},
    {"metadata", SPF_DROP_METADATA},
};

const char *drop_name_at(const void *context, size_t index)
{
    (void)context;
    return index < COUNT(droppable) ? droppable[index].name : NULL;
}

static const char *parse_drop(const char *text, void *field)
{
    do {
        size_t length = strcspn(text, ",");
        size_t index = find_name(drop_name_at, text, length);
        if (index == COUNT(droppable))
            return "some of sched,args,raw,logs,spans,counters,wakeups,flows,metadata";
        *(unsigned *)field |= droppable[index].drop;
        text += length;
    } while (*text++);
    return NULL;
}

static const char *parse_pids(const char *text, void *field)
{
    job *self = field;
    spf_filter *filter = &self->load.filter;
    int64_t *pids = reallocarray(self->pids, filter->pid_count + strlen(text) + 1, sizeof *pids);
    if (!pids)
        return "a list that fits in memory";
    filter->pids = self->pids = pids;
    do
        text = take_integer(text, &pids[filter->pid_count++]);
    while (text && *text == ',' && text++);
    return text && !*text ? NULL : "process ids, such as 812 or 812,1024";
}

#define FIELD(name) offsetof(job, load.name)

const option_spec filter_options[] = {
    {"start", "TIME", "Leave out what is earlier; from the capture's start, such as 1.5s",
     parse_duration, FIELD(filter.start_ns), 0},
    {"end", "TIME", "Leave out what is later", parse_end, FIELD(filter), 0},
    {"around", "NAME", "Keep the time around a span with this name, or a match for this pattern",
     parse_text, FIELD(around.name), 0},
    {"margin", "TIME", "How much on each side; by default a tenth of the span, and at least 10ms",
     parse_margin, FIELD(around), 0},
    {"which", "MATCH", "Which of several spans: first, last, longest, all, or a number from 1",
     parse_match, FIELD(around), 0},
    {"pid", "IDS", "Keep these processes, such as 812 or 812,1024", parse_pids, 0, 0},
    {"process", "PATTERN", "Keep processes whose name has a match for this regular expression",
     parse_text, FIELD(filter.process), 0},
    {"thread", "PATTERN", "The same for threads", parse_text, FIELD(filter.thread), 0},
    {"name", "PATTERN", "The same for spans, counters and events", parse_text, FIELD(filter.name),
     0},
    {"category", "PATTERN", "The same for the categories of spans", parse_text, FIELD(category), 0},
    {"min-dur", "TIME", "Leave out spans that are shorter, such as 50us", parse_duration,
     FIELD(min_duration_ns), 0},
    {"drop", "PARTS",
     "Leave out these, parted by commas: sched, args, raw, logs, spans, counters, wakeups, "
     "flows, metadata",
     parse_drop, FIELD(drop), 0},
    {0},
};

spf_status check_filters(job *self)
{
    const spf_filter *filter = &self->load.filter;
    const spf_around *around = &self->load.around;
    if (filter->has_end && filter->end_ns <= filter->start_ns)
        return fail(self, SPF_ERR_USAGE, "--end must be later than --start");
    if (!around->name && (around->has_margin || around->nth))
        return fail(self, SPF_ERR_USAGE, "--margin and --which go only with --around NAME");
    return SPF_OK;
}
