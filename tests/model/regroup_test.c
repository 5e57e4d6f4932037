#include "model/regroup.h"

#include "model/sink.h"
#include "support/support.h"

enum {
    RUNS_IN_SOURCE = 400,
    RECORDS_IN_RUN = 20,
    RECORDS = 2 * RUNS_IN_SOURCE * RECORDS_IN_RUN
};

/* Times are few, so that many tie. Each record has its place in the file as value and arg. */
static void emit_scattered(spf_ingest *ingest, int64_t offset, int64_t *place)
{
    spf_error error;
    spf_source *source;
    cr_assert_eq(spf_ingest_add_source(ingest, "made", "made", 0, &source, &error), SPF_OK);
    source->offset = offset;
    spf_sink *sink = spf_sink_create(ingest, source);
    for (int i = 0; i < RUNS_IN_SOURCE * RECORDS_IN_RUN; i++, ++*place) {
        bool is_name = i % 97 == 0;
        spf_args_add_int(&sink->args, 1, *place);
        spf_emit(sink, (spf_record){.kind = is_name ? SPF_RECORD_MENTION : SPF_RECORD_INSTANT,
                                    .ts = is_name ? SPF_TIMELESS : *place * 7919 % 1009,
                                    .value = *place,
                                    .args = spf_args_finish(&sink->args)});
        if (i % RECORDS_IN_RUN == RECORDS_IN_RUN - 1)
            spf_sink_commit(sink, 0);
    }
    spf_sink_destroy(sink);
}

Test(regroup, few_runs_are_left_and_they_give_the_same_records)
{
    spf_error error;
    spf_ingest ingest;
    spf_load_options options = {.needs = SPF_NEED_ALL, .memory = 1};
    cr_assert_eq(spf_ingest_start(&ingest, &options, &error), SPF_OK);
    int64_t place = 0;
    emit_scattered(&ingest, 0, &place);
    emit_scattered(&ingest, 300, &place);
    spf_regroup_runs(ingest.trace, &ingest.runs);
    cr_expect_lt(ingest.runs.count, RUNS_IN_SOURCE / 4);

    static spf_merge merge;
    cr_assert(spf_merge_start(&merge, ingest.trace, &ingest.runs));
    size_t count = 0;
    size_t wrong = 0;
    spf_keyed previous = {INT64_MIN, 0};
    for (spf_record record; spf_merge_take(&merge, &record, 1); count++) {
        spf_keyed now = {record.ts, (uint64_t)record.value};
        spf_arg arg;
        wrong += count > 0 && !spf_keyed_precedes(previous, now);
        wrong += record.kind == SPF_RECORD_INSTANT &&
                 record.ts != record.value * 7919 % 1009 + (record.source ? 300 : 0);
        wrong += !spf_args_find(record.args, ingest.trace->strings, 1, &arg) ||
                 arg.integer != record.value;
        previous = now;
    }
    cr_expect_eq(count, RECORDS);
    cr_expect_eq(wrong, 0);
    spf_merge_free(&merge);
    spf_ingest_free(&ingest);
}
