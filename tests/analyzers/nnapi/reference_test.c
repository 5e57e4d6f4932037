/* Against stored expectations: the rules' values, the generator's truth and AOSP's output. */
#include "analyzers/nnapi/results.h"

static const char *nnapi_fixture(const char *name, const char *suffix)
{
    return fixture_path(format("nnapi/%s%s", name, suffix));
}

static const char *report_of(const char *path, const char *flags)
{
    shell_result run = run_shell("spanfold nnapi %s '%s'", flags, path);
    cr_assert(run.status == 0, "%s", run.err);
    return run.out;
}

Test(nnapi_reference, each_rule_gives_its_values)
{
    spf_text rest = read_file(nnapi_fixture("rules/expected", ".tsv"));
    spf_take_until(&rest, '\n');
    size_t checked = 0;
    for (; rest.length; checked++) {
        spf_text file = spf_take_until(&rest, '\t');
        spf_text path = spf_take_until(&rest, '\t');
        double wanted = strtod(spf_take_until(&rest, '\n').data, NULL);
        results found =
            analyze_file(fixture_path(format("nnapi/rules/%.*s", SPF_TEXT_ARGS(file))), "");
        expect_ms(found, format("0.%.*s", SPF_TEXT_ARGS(path)), wanted);
        expect_consistent(found);
    }
    cr_expect(checked == 47, "%zu values", checked);
}

/* The next number that follows the key in a truth file. */
static double take_truth(const char **truth, const char *key)
{
    *truth = strstr(*truth, format("\"%s\":", key));
    cr_assert(*truth != NULL);
    return strtod(strchr(*truth, ':') + 1, NULL);
}

Test(nnapi_reference, execution_time_is_what_the_generator_put_in)
{
    static const char *const names[] = {"android9-cpu", "android9-driver", "android10-async",
                                        "android10-burst", "android10-sync"};
    static const char *const layers[] = {"LA", "LR", "LI", "LD", "LC"};
    for (size_t i = 0; i < SPF_COUNT(names); i++) {
        results found = analyze_file(nnapi_fixture(names[i], ".txt"), "--strict");
        const char *truth = read_file(nnapi_fixture(names[i], ".truth.json")).data;
        cr_assert(found.run_count == 2);
        for (int run = 0; run < 2; run++) {
            for (size_t layer = 0; layer < SPF_COUNT(layers); layer++) {
                double wanted = take_truth(&truth, layers[layer]);
                expect_ms(found, format("%d.times.PE.%s", run, layers[layer]), wanted);
            }
            expect_ms(found, format("%d.execution_counts.PWU", run), take_truth(&truth, "PWU"));
            expect_ms(found, format("%d.execution_counts.PBM", run), take_truth(&truth, "PBM"));
        }
        expect_text(found.diagnostics, "");
        expect_consistent(found);
    }
}

static bool is_among(const char *path, const char *const *parts)
{
    for (; parts && *parts; parts++)
        if (strstr(path, *parts))
            return true;
    return false;
}

/* The same keys in the same order, with values within 1 µs, but for the paths that are excused. */
static void expect_like_aosp(results found, const char *aosp_path, const char *const *excused)
{
    results aosp = parse_results(read_file(aosp_path).data);
    cr_assert(aosp.count > 0 && found.count >= aosp.count);
    cr_expect(found.run_count > aosp.run_count || found.count == aosp.count);
    for (size_t i = 0; i < aosp.count; i++) {
        json_value ours = found.values[i];
        json_value theirs = aosp.values[i];
        cr_assert(strcmp(ours.path, theirs.path) == 0, "%s for %s", ours.path, theirs.path);
        bool are_numbers = spf_is_digit(ours.text[0]) && spf_is_digit(theirs.text[0]);
        bool agree = are_numbers ? fabs(strtod(ours.text, NULL) - strtod(theirs.text, NULL)) < 1e-3
                                 : strcmp(ours.text, theirs.text) == 0;
        if (!agree && !is_among(ours.path, excused))
            cr_expect_fail("%s is %s, not %s", ours.path, ours.text, theirs.text);
    }
    expect_consistent(found);
}

Test(nnapi_reference, json_equals_aosp)
{
    static const char *const negative_there[] = {"1.self_times.PC.LA", "1.template_inputs.LA_PC",
                                                 NULL};
    const char *cpu = nnapi_fixture("android9-cpu", ".txt");
    const char *driver = nnapi_fixture("android9-driver", ".txt");
    expect_like_aosp(analyze_file(cpu, ""), nnapi_fixture("android9-cpu", ".aosp.json"), NULL);
    expect_like_aosp(analyze_file(cpu, "--per-execution"),
                     nnapi_fixture("android9-cpu", ".aosp.per-execution.json"), NULL);
    expect_like_aosp(analyze_file(driver, ""), nnapi_fixture("android9-driver", ".aosp.json"),
                     negative_there);
    expect_like_aosp(analyze_file(driver, "--per-execution"),
                     nnapi_fixture("android9-driver", ".aosp.per-execution.json"), negative_there);
    expect_ms(analyze_file(driver, ""), "1.self_times.PC.LA", 0);
}

/* Byte for byte, but for a last digit that floating point tips over. */
static void expect_same_table(const char *ours, const char *theirs)
{
    cr_assert(strlen(ours) == strlen(theirs), "got:\n%.900s", ours);
    size_t tipped = 0;
    for (size_t i = 0; ours[i]; i++) {
        if (ours[i] == theirs[i])
            continue;
        cr_assert(i > 2 && ours[i - 2] == '.' && ours[i] == theirs[i] + 1, "%.60s\nfor\n%.60s",
                  ours + i, theirs + i);
        tipped++;
    }
    cr_expect(tipped * 500 < strlen(ours), "%zu digits differ", tipped);
}

Test(nnapi_reference, tables_equal_aosp)
{
    static const char *const forms[][2] = {{"", ".aosp.self.out"},
                                           {"--total-times", ".aosp.total.out"},
                                           {"--per-execution", ".aosp.per-execution.out"}};
    static const char *const names[] = {"android9-cpu", "android9-driver"};
    for (size_t i = 0; i < SPF_COUNT(names); i++) {
        for (size_t form = 0; form < SPF_COUNT(forms); form++) {
            const char *aosp = read_file(nnapi_fixture(names[i], forms[form][1])).data;
            const char *negative = strstr(aosp, "-0.11");
            if (negative)
                aosp = format("%.*s    -%s", (int)(negative - aosp), aosp, negative + 5);
            expect_same_table(report_of(nnapi_fixture(names[i], ".txt"), forms[form][0]), aosp);
        }
    }
}

Test(nnapi_reference, the_sample_report_gives_the_tables_of_its_text)
{
    expect_text(report_of(fixture_path("nnapi-systrace.html"), "--strict"),
                report_of(nnapi_fixture("android9-driver", ".txt"), ""));
}

/*
 * The sums by tag, the spans under them and the tree's spans, each with its time to 1 µs. AOSP
 * shows a moved span twice in its tree, and has Benchmark go on after its end, into Termination.
 */
static const char *detail_content(const char *path)
{
    shell_result run = run_shell(
        "sed -E '/^ +P.*[(]copied/d; s/[(]copied[^)]*[)]//; /_PT/s/PBM/PO/' '%s' | LC_ALL=C awk '"
        "  /^(PO|PWU|PBM)_/ { tag = $1; printf \"%%s %%.3f\\n\", $1, $2 }"
        "  /^   B/ { printf \"%%s %%s %%.3f\\n\", tag, $1, $2 }"
        "  /^ +(PO|PWU|PBM) B/ { printf \"%%s %%s %%.3f\\n\", $1, $2, $3 }' | sort",
        path);
    cr_assert(run.status == 0 && strlen(run.out) > 10000, "%s", run.err);
    return run.out;
}

Test(nnapi_reference, detail_has_the_content_of_aosp)
{
    const char *ours = report_of(nnapi_fixture("android9-cpu", ".txt"), "--print-detail");
    expect_contains(ours, "\n4100 App\nPO_LA_PP 0.178\n   B|4100|[NN_LA_PP]build 0.178\n");
    expect_text(detail_content(write_scratch("detail.out", spf_text_of(ours))),
                detail_content(nnapi_fixture("android9-cpu", ".aosp.detail.out")));
}

Test(nnapi_reference, real_capture_equals_aosp_but_for_its_negative_cell)
{
    static const char *const excused[] = {"self_times.PO.LI", "self_times.PO.LA", "LI_PO", "LA_PO",
                                          NULL};
    const char *path = shared_path("nnapi/captures/omr1.html.gz");
    results found = analyze_file(path, "");
    cr_expect(found.run_count == 5);
    expect_like_aosp(found, shared_path("nnapi/captures/omr1.aosp.json"), excused);
    expect_ms(found, "0.self_times.PO.LI",
              number_at(found, "0.self_times.PI.LI") + number_at(found, "0.self_times.PC.LI"));
    expect_contains(found.diagnostics, "nnapi_no_runtime_marks");

    const char *without_total = "sed -E '/^(IPC|Application)/s/ +[^ ]+$//'";
    const char *aosp = shared_path("nnapi/captures/omr1.aosp.self.out");
    expect_same_table(run_shell("spanfold nnapi '%s' | %s", path, without_total).out,
                      run_shell("%s '%s'", without_total, aosp).out);
}

Test(nnapi_reference, real_capture_keeps_the_run_that_aosp_drops)
{
    const char *path = shared_path("nnapi/captures/omr1_incomplete.html.gz");
    results found = analyze_file(path, "");
    cr_expect(found.run_count == 21);
    expect_like_aosp(found, shared_path("nnapi/captures/omr1_incomplete.aosp.json"), NULL);
    expect_text(text_at(found, "20.incomplete"), "true");

    const char *ours = report_of(path, "");
    spf_text aosp = read_file(shared_path("nnapi/captures/omr1_incomplete.aosp.self.out"));
    expect_same_table(format("%.*s", (int)aosp.length, ours), aosp.data);
    expect_contains(ours + aosp.length, "[NN_LA_PO]resnet_quantized is still open");
}
