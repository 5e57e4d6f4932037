#include "analyzers/nnapi/results.h"

#define START "[NN_LR_PE]ANeuralNetworksExecution_startCompute"
#define WAIT "[NN_LR_PE]ANeuralNetworksEvent_wait"
#define COMPUTE "[NN_LR_PE]ANeuralNetworksExecution_compute"

Test(nnapi_executions, synchronous_calls_count_their_own_spans)
{
    static const char *const methods[] = {
        "HIDL::IPreparedModel::executeSynchronously",
        "HIDL::IPreparedModel::executeSynchronously_1_3",
        "HIDL::IPreparedModel::executeFenced",
        "AIDL::ndk::IPreparedModel::executeSynchronously",
        "AIDL::ndk::IPreparedModel::executeSynchronouslyWithConfig",
        "AIDL::ndk::IBurst::executeSynchronously",
        "AIDL::ndk::IExecution::executeSynchronously",
    };
    for (size_t i = 0; i < SPF_COUNT(methods); i++) {
        results found = analyze_marks(format("1/1: 0 " COMPUTE ", 1 %s::client, 50, 52\n"
                                             "2/3: 3 %s::server, 48",
                                             methods[i], methods[i]));
        cr_expect(found.run_count == 1);
        expect_ms(found, "0.self_times.PE.LR", 3);
        expect_ms(found, "0.self_times.PE.LI", 4);
        expect_ms(found, "0.self_times.PE.LD", 45);
        expect_text(found.diagnostics, "");
    }
}

Test(nnapi_executions, the_callback_may_come_from_another_thread)
{
    results found = analyze_marks(
        "1/1: 0 " START ", 1, 2 " WAIT ", 40\n"
        "1/5: 1 [NN_LI_PE]execute, 2 HIDL::IPreparedModel::execute_1_3::client, 5, 38\n"
        "2/3: 3 HIDL::IPreparedModel::execute_1_3::server, 4\n"
        "2/4: 5 [NN_LC_PE]run, 6 [NN_LC_PCO]conv, 30, 36\n"
        "2/6: 33 HIDL::IExecutionCallback::notify_1_3::client, 34");
    expect_ms(found, "0.times.PE.LR", 40);
    expect_ms(found, "0.times.PE.LD", 30);
    expect_ms(found, "0.times.PCO.LD", 24);
    expect_ms(found, "0.times.PE.LC", 0);
}

Test(nnapi_executions, a_worker_behind_a_synchronous_call_counts_once)
{
    results found = analyze_marks("1/1: 0 " COMPUTE ", 30\n"
                                  "1/5: 1 [NN_LR_PIO]copy, 2\n"
                                  "2/3: 3 HIDL::IPreparedModel::executeSynchronously::server, 23\n"
                                  "2/4: 5 [NN_LD_PE]run, 20");
    expect_ms(found, "0.times.PE.LR", 30);
    expect_ms(found, "0.times.PE.LD", 20);
}

Test(nnapi_executions, fenced_work_outlasts_its_call_and_ends_when_the_event_is_freed)
{
    results found = analyze_marks(
        "1/1: 0 " START "WithDependencies, 1 HIDL::IPreparedModel::executeFenced::client, 6, 7,"
        "  30 [NN_LR_PT]ANeuralNetworksEvent_free, 31\n"
        "2/3: 2 HIDL::IPreparedModel::executeFenced::server, 5\n"
        "2/4: 4 [NN_LD_PE]run, 25");
    expect_ms(found, "0.times.PE.LR", 31);
    expect_ms(found, "0.times.PT.LR", 0);
    expect_ms(found, "0.times.PE.LD", 23);
    cr_expect(text_at(found, "0.incomplete") == NULL);
}

Test(nnapi_executions, worker_spans_count_only_outside_an_execution)
{
    results found = analyze_marks("1/1: 10 " START ", 11, 15 " WAIT ", 30\n"
                                  "1/2: 1 [NN_LR_PE]early, 3, 12 [NN_LR_PE]inside, 31,"
                                  "  40 [NN_LR_PR]late, 44");
    expect_ms(found, "0.times.PE.LR", 2 + 20 + 4);
}

Test(nnapi_executions, overlapping_executions_each_count)
{
    results found = analyze_marks("1/1: 0 " START ", 1, 2 " START ", 3, 4 " WAIT ", 10,"
                                  "  11 [NN_LR_PE]ANeuralNetworksEvent_free, 12, 13 " WAIT ", 20");
    expect_ms(found, "0.times.PE.LR", 10 + 1 + 18);
}

Test(nnapi_executions, another_thread_may_wait_and_a_second_wait_is_only_a_call)
{
    results found = analyze_marks("1/1: 0 " START ", 1\n"
                                  "1/2: 5 " WAIT ", 10, 20 " WAIT ", 22");
    expect_ms(found, "0.times.PE.LR", 12);
}

Test(nnapi_executions, a_subtracted_span_does_not_lengthen_a_synchronous_execution)
{
    results found =
        analyze_marks("1/1: 0 " COMPUTE ", 1 [NN_LI_PE]call, 2 [SUB][NN_LR_PE]check, 4, 9, 10");
    expect_ms(found, "0.times.PE.LR", 10);
    expect_ms(found, "0.times.PE.LI", 6);
}

Test(nnapi_executions, one_that_never_finishes_leaves_the_next_run_right)
{
    results found = analyze_marks(
        "1/1: 0 [NN_LA_PO]a, 1 " START ", 2, 9, 10 [NN_LA_PO]b, 11 " START ", 12, 13 " WAIT
        ", 18, 19\n"
        "2/3: 3 HIDL::IPreparedModel::execute::server, 5, 12 HIDL::IPreparedModel::execute::server,"
        "  13\n"
        "2/4: 17 HIDL::IExecutionCallback::notify::client, 17.5");
    expect_ms(found, "0.times.PE.LR", 1);
    expect_ms(found, "0.times.PE.LD", 2);
    expect_ms(found, "1.times.PE.LR", 7);
    expect_ms(found, "1.times.PE.LD", 5);
    cr_expect(text_at(found, "1.incomplete") == NULL);
    expect_contains(run_shell("spanfold nnapi marks.txt").out,
                    "Incomplete run:\n"
                    "  thread 1 at 100.001 s: " START " is never waited for\n"
                    "  thread 3 at 100.003 s: HIDL::IPreparedModel::execute::server never calls");
}

Test(nnapi_executions, they_are_counted_on_all_threads_and_in_a_lone_stage)
{
    const char *path =
        write_marks("1/1: 0 [NN_LA_PBM]bench, 1 [NN_LR_PE]ANeuralNetworksExecution_create, 3, 20\n"
                    "1/2: 5 [NN_LR_PE]ANeuralNetworksExecution_create, 11");
    results found = analyze_file(path, "--per-execution");
    expect_ms(found, "0.execution_counts.PBM", 2);
    expect_ms(found, "0.template_inputs.LR_PE", 4);
    cr_expect(text_at(found, "0.times.PBM.PE.LR") == NULL);
}
