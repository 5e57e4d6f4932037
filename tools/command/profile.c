#include "command.h"

static spf_status run(job *self, const void *settings)
{
    (void)settings;
    TRY(open_output(self, SPF_CONTENT_TABLE));
    TRY(load_for_analysis(self, SPF_PROFILE_NEEDS));
    spf_profile *profile;
    TRY(spf_profile_analyze(self->trace, &self->load, &profile, &self->error));
    spf_table *table;
    spf_status status = spf_profile_table(profile, &table, &self->error);
    spf_profile_free(profile);
    return status == SPF_OK ? write_table(self, table) : status;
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
    .run = run,
};
