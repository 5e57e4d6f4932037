#include <unistd.h>

#include "api/allocations.h"
#include "api/each/shares.h"
#include "base/pipeline.h"
#include "spanfold/spanfold.h"
#include "support/support.h"

static spf_status measure(void *context, const spf_turn *turn, spf_error *error)
{
    (void)context;
    spf_trace *trace;
    SPF_TRY(spf_trace_load(&turn->file.path, 1, turn->load, &trace, error));
    spf_turn_note(turn, "loaded");
    spf_table *table = NULL;
    spf_status status = spf_stats(trace, NULL, &table, error);
    if (status == SPF_OK) {
        status = spf_write_table(turn->target, table, error);
        spf_table_free(table);
    }
    spf_trace_free(trace);
    return status;
}

static spf_status write_bytes(void *context, const spf_turn *turn, spf_error *error)
{
    (void)context;
    return spf_write_bytes(turn->target, "x", 1, error);
}

static bool cancel(void *context, const spf_turn *turn, const spf_error *failure, const char *notes)
{
    *(bool *)context = turn->index == 0 && !failure && strcmp(notes, "loaded\n") == 0;
    return false;
}

static const char *write_runs(void)
{
    run_shell("mkdir runs; for i in 1 2; do echo "
              "'[{\"ph\":\"X\",\"pid\":1,\"name\":\"a\",\"ts\":0,\"dur\":'$i'}]' >runs/$i; done");
    return scratch_path("runs");
}

static spf_status run_on(const char *folder, const char *output, spf_each_options options,
                         spf_each_result *result)
{
    options.files = &(spf_files_options){.paths = &folder, .path_count = 1};
    options.load = &(spf_load_options){.needs = SPF_NEED_SPANS, .threads = 1};
    options.output = &(spf_target_options){.path = output, .contents = SPF_CONTENT_TABLE};
    spf_error error;
    return spf_each(&options, result, &error);
}

Test(each_library, a_run_that_is_cancelled_or_misused_leaves_no_output)
{
    const char *runs = write_runs();
    const char *output = scratch_path("all.csv");
    spf_each_result result;
    bool was_told = false;
    spf_each_options options = {.work = measure, .report = cancel, .context = &was_told};
    cr_expect_eq(run_on(runs, output, options, &result), SPF_ERR_CANCELLED);
    cr_expect(was_told);
    cr_expect_eq(run_on(runs, output, (spf_each_options){.work = write_bytes}, &result),
                 SPF_ERR_USAGE);
    cr_expect_neq(access(output, F_OK), 0);
}

Test(each_library, a_failed_allocation_is_told_and_leaks_nothing)
{
    const char *runs = write_runs();
    const char *outputs[][2] = {
        {"all.json", "all.json"}, {"sum.csv", "sum.csv"}, {"{}.csv", "2.csv"}};
    for (size_t i = 0; i < SPF_COUNT(outputs); i++) {
        const char *output = scratch_path(outputs[i][0]);
        const char *written = scratch_path(outputs[i][1]);
        spf_each_options options = {.work = measure,
                                    .summary = i == 1 ? &(spf_summary_options){0} : NULL};
        spf_each_result result;
        cr_assert_eq(run_on(runs, output, options, &result), SPF_OK);
        spf_text expected = read_file(written);
        expect_contains(expected.data, "2000");
        bool was_refused = true;
        for (size_t nth = 1; was_refused; nth++) {
            unlink(written);
            watch_allocations();
            refuse_allocation(nth, false);
            spf_status status = run_on(runs, output, options, &result);
            was_refused = stop_refusing();
            cr_assert_eq(stop_watching(), 0, "%s, allocation %zu", output, nth);
            if (status == SPF_OK && !result.failures)
                cr_assert(spf_text_equals(read_file(written), expected), "allocation %zu", nth);
            else
                cr_assert(was_refused && (status == SPF_OK || status == SPF_ERR_MEMORY));
        }
    }
}

Test(each_library, a_lone_large_file_gets_the_threads_and_memory_is_never_overdrawn)
{
    run_shell("mkdir runs; for i in $(seq 0 39); do truncate -s 2M runs/$i; done; "
              "truncate -s 4G runs/25");
    const char *folder = scratch_path("runs");
    spf_files *files;
    spf_error error;
    cr_assert_eq(
        spf_files_list(&(spf_files_options){.paths = &folder, .path_count = 1}, &files, &error),
        SPF_OK);
    const spf_share whole = {8, 1000000000};
    size_t at_once = spf_pipeline_slots(spf_count_workers(whole, 40));
    cr_assert_eq(at_once, spf_pipeline_slots(8));
    for (size_t first = 0; first < 40; first++) {
        cr_expect_eq(spf_share_of(whole, files, first, at_once).threads, first == 25 ? 8 : 1);
        uint64_t sum = 0;
        for (size_t i = first; i < SPF_MIN(first + at_once, 40); i++)
            sum += spf_share_of(whole, files, i, at_once).memory;
        cr_expect_leq(sum, whole.memory);
    }
    cr_expect_eq(spf_count_workers((spf_share){8, 1 << 20}, 40), 1);
    spf_files_free(files);
}
