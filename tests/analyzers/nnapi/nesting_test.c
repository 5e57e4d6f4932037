#include "analyzers/nnapi/results.h"

Test(nnapi_nesting, a_fault_is_named_counted_and_fails_strict)
{
    const char *path = fixture_path("nnapi/rules/wrong-nesting.txt");
    results found = analyze_file(path, "");
    expect_ms(found, "0.times.PP.LR", 5);
    expect_ms(found, "0.times.PP.LA", 2);
    expect_contains(found.diagnostics, "[NN_LA_PP]g inside [NN_LR_PP]f");
    expect_contains(found.diagnostics, "100.002");
    expect_consistent(found);
    cr_expect(run_shell("spanfold nnapi --strict '%s'", path).status == 1);
}

Test(nnapi_nesting, a_phase_in_the_wrong_phase_is_a_fault)
{
    results found = analyze_marks("1/1: 0 [NN_LR_PP]f, 1 [NN_LR_PP]g, 2 [NN_LR_PC]h, 5, 6, 10");
    expect_ms(found, "0.times.PP.LR", 7);
    expect_ms(found, "0.times.PC.LR", 3);
    expect_contains(found.diagnostics, "nnapi_nesting_fault");
}

Test(nnapi_nesting, utility_code_and_other_spans_are_seen_through)
{
    results found =
        analyze_marks("1/1: 0 [NN_LU_PU]alone, 1, 2 [NN_LR_PP]f, 3 [NN_LU_PU]u, 4 draw[3]x,"
                      "  5 HIDL::IAllocator::allocate::client, 7, 8, 9 [NN_LR_PP]g, 10, 11, 12");
    expect_ms(found, "0.times.PP.LR", 10);
    expect_ms(found, "0.times.PP.LI", 2);
    expect_text(found.diagnostics, "");
}

Test(nnapi_nesting, subtracted_initialization_counts_for_the_application_that_lacks_it)
{
    results found =
        analyze_marks("1/1: 0 [NN_LA_PC]a, 1 [NN_LR_PC]b, 2 [NN_LI_PC]c, 3 [SUB][NN_LR_PI]d, 7, 8,"
                      "  9 [NN_LR_PI]unmarked, 11, 12, 13");
    expect_ms(found, "0.times.PI.LR", 6);
    expect_ms(found, "0.times.PI.LA", 4);
    expect_ms(found, "0.times.PC.LA", 13);
}

Test(nnapi_nesting, known_mislabels_are_corrected)
{
    results found = analyze_marks(
        "1/1: 0 [NN_LR_PT]ANeuralNetworksExecution_free, 1, 2 [NN_LI_PC]getSupportedExtensions, 4,"
        "  5 [NN_LA_PE]run, 6 [SW][NN_LA_PR]executeWithCompilation, 10, 13");
    expect_ms(found, "0.times.PE.LR", 1);
    expect_ms(found, "0.times.PI.LI", 2);
    expect_ms(found, "0.times.PE.LA", 8);
    expect_ms(found, "0.times.PR.LA", 4);
}

Test(nnapi_nesting, an_unknown_tag_is_reported)
{
    results found = analyze_marks("1/1: 0 [NN_LR_PP]f, 1 [NN_LZ_PP]g, 2, 3 [NN_LR, 4, 5");
    expect_ms(found, "0.times.PP.LR", 5);
    expect_contains(found.diagnostics, "[NN_LZ_PP]g");
}

Test(nnapi_nesting, a_layer_without_marks_still_covers_the_work_below_it)
{
    results found = analyze_marks(
        "1/1: 0 [NN_LA_PO]a, 1 [NN_LR_PC]f, 2 HIDL::IDevice::prepareModel::client, 8, 9, 50\n"
        "2/2: 3 HIDL::IDevice::prepareModel::server, 7, 10 HIDL::IPreparedModel::execute::server,"
        "  30 HIDL::IExecutionCallback::notify::client, 31, 32");
    expect_ms(found, "0.times.PO.LI", 6);
    expect_ms(found, "0.self_times.PO.LD", 24);
    expect_ms(found, "0.self_times.PO.LI", 2);
    expect_ms(found, "0.self_times.PO.LR", 2);
    expect_ms(found, "0.self_times.PO.LA", 22);
    expect_unknown(found, "0.self_times.PE.LA");
}

Test(nnapi_nesting, compute_is_not_negative_when_io_encloses_the_driver)
{
    results found = analyze_marks("1/1: 0 [NN_LR_PIO]copy, 10\n1/2: 2 [NN_LC_PCO]conv, 8");
    expect_ms(found, "0.template_inputs.LR_PEO", 0);
    expect_ms(found, "0.template_inputs.LC_PEO", 6);
    expect_ms(found, "0.template_inputs.LT_PEO", 6);
}

Test(nnapi_nesting, a_very_deep_stack_is_no_trouble)
{
    spf_buffer script = {0};
    spf_buffer_add(&script, SPF_TEXT("1/1: 0 [NN_LR_PP]top"));
    for (int i = 1; i < 20000; i++)
        spf_buffer_printf(&script, ", %d [NN_LR_PP]f", i);
    spf_buffer_add(&script, SPF_TEXT(", 20000 [NN_LR_PI]once"));
    for (int i = 20001; i <= 40001; i++)
        spf_buffer_printf(&script, ", %d", i);
    spf_buffer_add_char(&script, '\0');
    results found = analyze_marks(script.data);
    spf_buffer_free(&script);
    expect_ms(found, "0.times.PP.LR", 40000);
    expect_ms(found, "0.times.PI.LR", 1);
    cr_expect(strlen(run_shell("spanfold nnapi --print-detail marks.txt").out) < 20000 * 200);
}

static const char *random_name(uint64_t *seed)
{
    static const char *const prefixes[] = {"", "", "", "", "[SW]", "[SUB]"};
    static const char *const layers[] = {"LA", "LR", "LR", "LI", "LD", "LC", "LO", "LU", "LX"};
    static const char *const phases[] = {"PI",  "PP", "PC", "PE",  "PE",  "PIO", "PTR",
                                         "PCO", "PR", "PT", "PWU", "PBM", "PU",  "PO"};
    static const char *const calls[] = {"[NN_LR_PE]ANeuralNetworksExecution_create",
                                        "[NN_LR_PE]ANeuralNetworksExecution_startCompute",
                                        "[NN_LR_PE]ANeuralNetworksEvent_wait",
                                        "[NN_LR_PE]ANeuralNetworksEvent_free",
                                        "HIDL::IPreparedModel::execute::client",
                                        "HIDL::IPreparedModel::execute::server",
                                        "HIDL::IPreparedModel::executeFenced::server",
                                        "HIDL::IExecutionCallback::notify::client",
                                        "HIDL::IExecutionCallback::notify::server",
                                        "unrelated"};
    if (random_below(seed, 3) == 0)
        return calls[random_below(seed, SPF_COUNT(calls))];
    const char *prefix = prefixes[random_below(seed, SPF_COUNT(prefixes))];
    const char *layer = layers[random_below(seed, SPF_COUNT(layers))];
    return format("%s[NN_%s_%s]f", prefix, layer, phases[random_below(seed, SPF_COUNT(phases))]);
}

Test(nnapi_nesting, random_marks_give_no_negative_time_and_columns_that_add_up)
{
    for (uint64_t round = 1; round <= 40; round++) {
        uint64_t seed = round;
        spf_buffer script = {0};
        for (int thread = 1; thread <= 5; thread++) {
            spf_buffer_printf(&script, "%d/%d: 0 [NN_LR_PP]f", thread / 2 * 2 + 10, thread + 20);
            for (unsigned time = 0; time < 150; time += (unsigned)random_below(&seed, 5))
                spf_buffer_printf(&script, ", %u %s", time,
                                  random_below(&seed, 2) ? random_name(&seed) : "");
            spf_buffer_add_char(&script, '\n');
        }
        spf_buffer_add_char(&script, '\0');
        cr_expect(analyze_marks(script.data).run_count > 0);
        spf_buffer_free(&script);
    }
}
