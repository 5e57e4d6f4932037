#include "command.h"

typedef struct settings {
    const char *table;
    unsigned top;
    bool as_json;
    spf_stats_options stats;
} settings;

static const char *subject_name_at(const void *context, size_t index)
{
    static const char *const names[] = {
        [SPF_STATS_SPANS] = "spans",
        [SPF_STATS_COUNTERS] = "counters",
        [SPF_STATS_SCHED] = "sched",
    };
    (void)context;
    return index < COUNT(names) ? names[index] : NULL;
}

typedef struct plan {
    spf_stats_options options;
    unsigned needs;
} plan;

static spf_status measure(job *self, const void *given)
{
    const plan *wanted = given;
    TRY(load_for_analysis(self, wanted->needs));
    spf_table *table;
    TRY(spf_stats(self->trace, &wanted->options, &table, &self->error));
    return write_table(self, table);
}

static spf_status run(job *self, const void *given)
{
    const settings *chosen = given;
    size_t subject = SPF_STATS_SPANS;
    if (chosen->table)
        TRY(choose_name(self, "table", chosen->table, subject_name_at, NULL, &subject));
    if (chosen->as_json)
        TRY(choose_json(self));
    plan wanted = {.options = chosen->stats};
    wanted.options.subject = (spf_stats_subject)subject;
    wanted.options.top = chosen->top;
    TRY(spf_stats_needs(&wanted.options, &wanted.needs, &self->error));
    return run_step(self, SPF_CONTENT_TABLE, measure, &wanted);
}

static const option_spec options[] = {
    {"by", "KEYS",
     "Group by these, parted by commas: name (the default), category, thread, process, track, "
     "pid, tid, cpu or arg:KEY",
     parse_text, offsetof(settings, stats.by), 0},
    {"sort", "COLUMN", "Order by this, such as self or p99, largest first; keys go from A to Z",
     parse_text, offsetof(settings, stats.sort), 0},
    {"reverse", NULL, "Turn the order round", parse_flag, offsetof(settings, stats.reverse), 0},
    {"top", "N", "Keep the first N rows", parse_count, offsetof(settings, top), 'n'},
    {"cpu-time", NULL, "Add how long the spans' threads were running, from the scheduling",
     parse_flag, offsetof(settings, stats.cpu_time), 0},
    {"table", "NAME", "What to measure: spans (the default), counters, or sched for CPU use",
     parse_text, offsetof(settings, table), 0},
    {"json", NULL, "The same as --to json", parse_flag, offsetof(settings, as_json), 0},
    {0},
};

static const example examples[] = {
    {"stats trace.pftrace --top 20", "See which spans took the most time"},
    {"stats trace.json --by process,name --sort self -o stats.csv", "Save exact figures"},
    {"stats trace.html --name '^DrawFrame' --cpu-time", "Tell work from waiting"},
    {"stats trace.pftrace --table sched --by process", "See which processes used the CPUs"},
    {"stats trace.txt --table counters --name cpufreq", "Get each CPU's mean frequency"},
    {"stats --each runs/ --outliers --metric total", "Find the captures that stand out"},
    {0},
};

const command stats_command = {
    .name = "stats",
    .arguments = "IN...",
    .summary = "Count, total, self time and percentiles, by name or other keys",
    .description =
        "Groups spans and gives each group's count, total and self time, mean and percentiles. "
        "Spans are cut at --start and --end. Those that never end stay out, and are counted on "
        "standard error.\n"
        "The table is rounded for reading. CSV and JSON have exact nanoseconds.",
    .options = options,
    .choices = (const option_choices[]){{"table", subject_name_at}, {0}},
    .examples = examples,
    .max_inputs = ANY_NUMBER,
    .takes_each = true,
    .settings_size = sizeof(settings),
    .run = run,
};
