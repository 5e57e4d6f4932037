#include "split.h"

typedef struct settings {
    const char *table;
    bool with_args;
    spf_split_options split;
} settings;

static const char *view_name_at(const void *context, size_t index)
{
    (void)context;
    return spf_view_at(index) ? spf_view_at(index)->name : NULL;
}

static spf_status write_view(job *self, const spf_view_info *view, bool with_args)
{
    spf_table *table;
    TRY((self->turn ? spf_trace_full_view : spf_trace_view)(self->trace, view, with_args, &table,
                                                            &self->error));
    return write_table(self, table);
}

typedef struct plan {
    const settings *chosen;
    const spf_view_info *view;
} plan;

static spf_status convert(job *self, const void *given)
{
    const plan *wanted = given;
    if (self->split)
        return convert_to_parts(self, wanted->view, wanted->chosen->with_args);
    TRY(load_whole_spans(self, needs_of_conversion(self, wanted->view, wanted->chosen->with_args)));
    if (!spf_target_takes_trace(self->target))
        return write_view(self, wanted->view, wanted->chosen->with_args);
    return spf_write_trace(self->target, self->trace, &self->error);
}

static spf_status run(job *self, const void *given)
{
    const settings *chosen = given;
    size_t view = 0;
    spf_split_options split = chosen->split;
    ask_for_parts(self, &split);
    if (chosen->table)
        TRY(choose_name(self, "table", chosen->table, view_name_at, NULL, &view));
    else
        TRY(require_output(self));

    return run_step(self, SPF_CONTENT_TABLE | (chosen->table ? 0 : SPF_CONTENT_TRACE), convert,
                    &(plan){chosen, spf_view_at(view)});
}

static const option_spec options[] = {
    {"table", "NAME",
     "Write this table: spans (the default), counters, sched, states, wakeups, events, logs, "
     "flows, threads or tracks",
     parse_text, offsetof(settings, table), 0},
    {"args", NULL, "Give the spans table a column of each span's args, as JSON", parse_flag,
     offsetof(settings, with_args), 0},
    {"split", "SIZE-OR-TIME",
     "Write parts that each open alone, of at most this size, such as 100M, or time, such as 10s",
     parse_split, offsetof(settings, split), 0},
    {0},
};

static const example examples[] = {
    {"convert trace.html -o trace.pftrace", "Make a file for the Perfetto UI"},
    {"convert trace.pftrace -o spans.csv --args", "List every span, with its args"},
    {"convert trace.txt --table sched --to jsonl", "Print the scheduling, a row a line"},
    {"convert big.json.gz --start 2s --end 2.5s -o part.json.gz", "Cut out half a second"},
    {"convert big.json --split 100M -o big.pftrace", "Write big.part00001.pftrace and so on"},
    {"convert rank0.json rank1.json -o both.pftrace", "Merge captures into one timeline"},
    {"convert --each runs/ -o 'out/{}.pftrace'", "Convert every capture in a folder"},
    {0},
};

const command convert_command = {
    .name = "convert",
    .arguments = "IN... -o OUT",
    .summary = "Convert, merge, trim or split captures, or export a table",
    .description =
        "Writes captures in another format, or one of their tables as rows. Several inputs merge "
        "into one timeline. A span that crosses --start or --end is kept whole.\n"
        "The output's extension picks the format: .pftrace, .json (Chrome), .txt (ftrace), .html "
        "(systrace), .folded, .csv or .jsonl. A further .gz or .zst compresses. With --table, "
        ".json is an array of rows and .txt an aligned table.",
    .options = options,
    .choices = (const option_choices[]){{"table", view_name_at}, {0}},
    .examples = examples,
    .max_inputs = ANY_NUMBER,
    .takes_each = true,
    .settings_size = sizeof(settings),
    .run = run,
};
