#include "command.h"

static spf_status measure(job *self, const void *plan)
{
    (void)plan;
    TRY(load_for_analysis(self, SPF_PROFILE_NEEDS));
    spf_profile *profile;
    TRY(spf_profile_analyze(self->trace, &self->load, &profile, &self->error));
    spf_table *table;
    spf_status status =
        (self->turn ? spf_profile_full_table : spf_profile_table)(profile, &table, &self->error);
    spf_profile_free(profile);
    return status == SPF_OK ? write_table(self, table) : status;
}

static spf_status run(job *self, const void *settings)
{
    return run_step(self, SPF_CONTENT_TABLE, measure, settings);
}

static const example examples[] = {
    {"profile uart.log", "See each region's cycles, and how busy the NPU was"},
    {"profile uart.log --clock-hz 400MHz", "See cycles as time too"},
    {"profile run1.log run2.log -o profile.csv", "Combine two runs, with exact values"},
    {0},
};

const command profile_command = {
    .name = "profile",
    .arguments = "LOG...",
    .summary = "Show a firmware profiler's counters by region",
    .description = "Finds the reports of Arm's ML evaluation kit, or of spanfold's recorder, among "
                   "other UART output. Shows samples, total, mean, minimum and maximum for each "
                   "region and counter over all reports, and the NPU's utilisation.\n"
                   "A basis of \"means\" says that the log has the kit's short form, in which one "
                   "value is the mean of an unstated number of samples. Each counts as one.",
    .examples = examples,
    .max_inputs = ANY_NUMBER,
    .takes_each = true,
    .run = run,
};
