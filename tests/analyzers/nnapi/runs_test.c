#include "analyzers/nnapi/results.h"

#define SYNC "HIDL::IPreparedModel::executeSynchronously"
#define ASYNC "HIDL::IPreparedModel::execute_1_2"
#define NOTIFY "HIDL::IExecutionCallback::notify_1_2"

Test(nnapi_runs, marks_before_the_first_run_belong_to_it)
{
    results found = analyze_marks("2/2: 0 HIDL::IDevice::getCapabilities::server, 1\n"
                                  "1/1: 2 [NN_LR_PP]early, 4, 5 [NN_LA_PO]a, 6, 7 [NN_LR_PT]late,"
                                  "  10, 11 [NN_LA_PO]b, 15");
    cr_expect(found.run_count == 2);
    expect_text(text_at(found, "0.starting_mark"), "\"B|1|[NN_LA_PO]a\"");
    expect_ms(found, "0.times.PI.LD", 1);
    expect_ms(found, "0.times.PP.LR", 2);
    expect_ms(found, "0.times.PT.LR", 3);
    expect_ms(found, "1.times.PO.LT", 4);
}

Test(nnapi_runs, a_stage_ends_with_its_span)
{
    results found = analyze_marks("1/1: 0 [NN_LA_PWU]w, 1 [NN_LA_PE]e, 2, 3, 4 [NN_LA_PBM]b,"
                                  "  5 [NN_LA_PE]e, 7, 8, 9 [NN_LA_PE]e, 13");
    expect_ms(found, "0.times.PBM.PE.LA", 2);
    expect_ms(found, "0.times.PE.LA", 7);
    expect_ms(found, "0.execution_counts.PO", 1);
}

Test(nnapi_runs, an_open_span_lasts_to_the_end_of_the_capture)
{
    results found = analyze_marks("1/1: 0 [NN_LA_PO]a, 1 [NN_LR_PP]build, 3, 4 [NN_LR_PC]compile\n"
                                  "9/9: 2 other, 10");
    expect_ms(found, "0.times.PO.LA", 10);
    expect_ms(found, "0.times.PP.LR", 2);
    expect_ms(found, "0.times.PC.LR", 6);
    expect_text(text_at(found, "0.incomplete"), "true");
    expect_contains(found.diagnostics, "nnapi_run_incomplete");
    expect_contains(run_shell("spanfold nnapi --json marks.txt").out,
                    "{\"lacks\": \"end\", \"name\": \"[NN_LR_PC]compile\", \"tid\": 1, "
                    "\"ts_ns\": 100004000000}\n  ],\n");
    expect_contains(run_shell("spanfold nnapi marks.txt").out,
                    "Incomplete run:\n"
                    "  thread 1 at 100 s: [NN_LA_PO]a is still open\n"
                    "  thread 1 at 100.004 s: [NN_LR_PC]compile is still open\n");
}

Test(nnapi_runs, a_lost_end_spoils_only_its_own_run)
{
    results found = analyze_marks("1/1: 0 [NN_LA_PO]a, 1 [NN_LA_PP]build, 3,"
                                  "  10 [NN_LA_PO]b, 11 [NN_LA_PP]build, 15, 16");
    expect_ms(found, "0.times.PO.LA", 10);
    expect_text(text_at(found, "0.incomplete"), "true");
    expect_ms(found, "1.times.PO.LA", 6);
    expect_ms(found, "1.times.PP.LA", 4);
    cr_expect(text_at(found, "1.incomplete") == NULL);
}

Test(nnapi_runs, an_end_without_a_begin_marks_its_run)
{
    results found =
        analyze_marks("1/1: 0 [NN_LA_PO]a, 5, 10 [NN_LA_PO]b, 11 [NN_LR_PP]f, 12, 13, 14,"
                      "  20 [NN_LA_PO]c, 25\n"
                      "9/9: 22");
    cr_expect(text_at(found, "0.incomplete") == NULL);
    expect_text(text_at(found, "1.incomplete"), "true");
    expect_ms(found, "1.times.PP.LR", 1);
    cr_expect(text_at(found, "2.incomplete") == NULL);
    expect_contains(run_shell("spanfold nnapi marks.txt").out,
                    "thread 1 at 100.014 s: a span ends that has no begin\n");
}

Test(nnapi_runs, a_capture_may_start_inside_a_switch)
{
    results found = analyze_marks("1/1: 1 [SW][NN_LC_PCO]conv, 4, 5");
    expect_ms(found, "0.times.PCO.LC", 3);
    expect_text(text_at(found, "0.incomplete"), "true");
}

Test(nnapi_runs, applications_at_once_each_get_their_own_driver_time)
{
    results found = analyze_marks(
        "1/1: 0 [NN_LA_PO]a, 1 [NN_LA_PWU]warm, 2 [NN_LA_PE]go, 3 [NN_LR_PE]f, 4 " SYNC
        "::client, 30, 31, 32, 33, 50\n"
        "5/5: 1 [NN_LA_PO]b, 2 [NN_LR_PC]g, 3 HIDL::IDevice::prepareModel::client, 9, 10,"
        "  11 [NN_LR_PE]f, 12 " SYNC "::client, 20, 21, 22\n"
        "2/3: 5 " SYNC "::server, 29\n"
        "2/4: 6 HIDL::IDevice::prepareModel::server, 8, 13 " SYNC "::server, 18");
    cr_expect(found.run_count == 2);
    expect_text(text_at(found, "1.starting_mark"), "\"B|5|[NN_LA_PO]b\"");
    expect_ms(found, "0.times.PE.LD", 24);
    expect_ms(found, "0.times.PC.LD", 0);
    expect_ms(found, "0.execution_counts.PWU", 1);
    expect_ms(found, "1.times.PE.LD", 5);
    expect_ms(found, "1.times.PC.LD", 2);
    expect_ms(found, "1.times.PE.LR", 10);
    expect_ms(found, "1.execution_counts.PWU", 0);
}

Test(nnapi_runs, callbacks_out_of_order_go_to_the_client_that_gets_them)
{
    results found = analyze_marks("1/1: 0 [NN_LI_PE]f, 1 " ASYNC "::client, 4, 42\n"
                                  "1/2: 40.5 " NOTIFY "::server, 41\n"
                                  "5/5: 5 [NN_LI_PE]f, 6 " ASYNC "::client, 9, 22\n"
                                  "5/6: 20.5 " NOTIFY "::server, 21\n"
                                  "7/7: 2 " ASYNC "::server, 3, 7 " ASYNC "::server, 8\n"
                                  "7/8: 20 " NOTIFY "::client, 21, 40 " NOTIFY "::client, 41");
    expect_text(text_at(found, "0.starting_mark"), "\"B|1|\"");
    expect_ms(found, "0.times.PE.LD", 38);
    expect_ms(found, "1.times.PE.LD", 13);
}

Test(nnapi_runs, bursts_at_once_go_to_the_calls_that_wait_for_them)
{
    results found = analyze_marks("1/1: 2 [NN_LI_PE]burst, 30\n"
                                  "5/5: 5 [NN_LI_PE]burst, 20\n"
                                  "7/7: 0 HIDL::IDevice::getCapabilities::server, 1,"
                                  "  3 [NN_LD_PE]run, 29\n"
                                  "7/8: 6 [NN_LD_PE]run, 17");
    expect_ms(found, "0.times.PE.LD", 26);
    expect_ms(found, "1.times.PE.LD", 11);
}

Test(nnapi_runs, thousands_of_runs_and_threads_print_alike_on_any_number_of_threads)
{
    spf_buffer script = {0};
    for (int run = 0; run < 3000; run++)
        spf_buffer_printf(&script, "1/1: %d [NN_LA_PO]r%d, %d\n1/%d: %d [NN_LR_PE]f, %d.5\n",
                          run * 10, run, run * 10 + 9, run + 2, run * 10 + 1, run * 10 + 1);
    spf_buffer_add_char(&script, '\0');
    write_marks(script.data);
    spf_buffer_free(&script);
    expect_text(
        run_shell("spanfold nnapi marks.txt --to csv | grep -c ',Runtime,Execution,500000,'").out,
        "3000\n");
    shell_result same =
        run_shell("for flag in --json --print-detail; do"
                  "  spanfold nnapi marks.txt $flag --threads 1 > one &&"
                  "  spanfold nnapi marks.txt $flag --threads 8 | cmp - one || exit;"
                  "done; grep -c '^Total' one");
    expect_text(same.out, "3000\n");
}
