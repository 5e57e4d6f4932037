/* An enum may gain values, so a program built for a later release may pass one that we lack. */
#include "spanfold/spanfold.h"
#include "support/support.h"

Test(enums, an_unknown_subject_of_statistics_is_refused)
{
    spf_stats_options options = {.subject = SPF_STATS_SCHED + 1};
    unsigned needs;
    spf_error error;
    cr_expect_eq(spf_stats_needs(&options, &needs, &error), SPF_ERR_USAGE);
    expect_contains(error.message, "no such subject");
}

Test(enums, an_unknown_metric_of_a_diff_is_refused)
{
    spf_diff_options options = {.metric = SPF_DIFF_MAX + 1};
    spf_diff *diff;
    spf_error error;
    cr_expect_eq(spf_diff_start(&options, &diff, &error), SPF_ERR_USAGE);
    expect_contains(error.message, "no such metric");
}
