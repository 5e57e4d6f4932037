/* Real captures that Perfetto misreads. The values come from pairing B and E on each thread. */
#include "support/support.h"

static const char *count_and_total(const char *capture, const char *name)
{
    const spf_trace *trace = load_file(shared_path(format("corpus/%s", capture)));
    long long count = 0;
    long long total = 0;
    spf_cursor cursor = {.rows = &trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(spf_span, &cursor));) {
        if (span->dur != SPF_OPEN && strcmp(spf_trace_string(trace, span->name)->data, name) == 0) {
            count++;
            total += span->dur;
        }
    }
    return format("%lld spans, %lld ns", count, total);
}

Test(chrome_corpus, a_pair_of_no_length_does_not_end_its_parent)
{
    expect_text(count_and_total("chrome-json/chrome-2013-x-events.json.gz", "RasterTask"),
                "64 spans, 165570000 ns");
}

Test(chrome_corpus, a_pair_outlasts_a_complete_event_that_starts_with_it)
{
    expect_text(count_and_total("atrace/chrome-profile-perf-samples.zip", "onTouchEvent"),
                "8 spans, 4356000 ns");
}

Test(chrome_corpus, threads_with_wide_ids_have_their_own_stacks)
{
    expect_text(count_and_total("chrome-json/viztracer-multithread.json", "sleep"),
                "28 spans, 12673300000 ns");
}
