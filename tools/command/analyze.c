#include "command.h"

static const char *analyzer_name_at(const void *registry, size_t index)
{
    const spf_analyzer *analyzer = spf_analyzer_at(registry, index);
    return analyzer ? analyzer->name : NULL;
}

spf_status choose_analyzer(job *self, const char *name, const spf_analyzer **analyzer)
{
    *analyzer = spf_analyzer_at(self->registry, 0);
    if (!*analyzer) {
        fail(self, SPF_ERR_USAGE, "unknown analyzer '%s'; give its plugin with --plugin", name);
        return SPF_ERR_USAGE;
    }
    size_t index;
    TRY(choose_name(self, "analyzer", name, analyzer_name_at, self->registry, &index));
    *analyzer = spf_analyzer_at(self->registry, index);
    return SPF_OK;
}

static spf_status analyze(job *self, const void *plan)
{
    const spf_analyzer *analyzer = plan;
    TRY(load_for_analysis(self, analyzer->needs));
    spf_table *table;
    TRY(spf_analyze(self->trace, analyzer, &table, &self->error));
    return write_table(self, table);
}

static spf_status run(job *self, const void *settings)
{
    (void)settings;
    const spf_analyzer *analyzer;
    TRY(choose_analyzer(self, self->subject, &analyzer));
    return run_step(self, SPF_CONTENT_TABLE, analyze, analyzer);
}

static const example examples[] = {
    {"analyze gaps trace.json --plugin ./gaps.so", "Run an analyzer from a plugin"},
    {"analyze gaps trace.json -o gaps.csv", "Run one that is installed, with exact values"},
    {0},
};

const command analyze_command = {
    .name = "analyze",
    .arguments = "NAME IN...",
    .summary = "Run a plugin's analyzer",
    .description = "Writes the table of an analyzer that a plugin adds. `spanfold formats` lists "
                   "them, and `spanfold annotate --analyzer NAME` draws one's tracks.",
    .examples = examples,
    .max_inputs = ANY_NUMBER,
    .takes_each = true,
    .takes_subject = true,
    .run = run,
};
