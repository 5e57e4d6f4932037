/* Every text format, in every form that people save it in, gives what the clean file gives. */
#include "support/support.h"

#define AS_CAPTURE "spanfold convert -q --strict - --to chrome <"
#define NAME "caf\xC3\xA9 \xF0\x9F\x8E\xA8"
#define MARKER(time, text) "  app-7 (7) [000] .... " time ": tracing_mark_write: " text "\n"
#define MARKERS MARKER("1.000001", "B|7|" NAME) MARKER("1.000009", "E|7")
#define EVENT(ts) "{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"name\":\"" NAME "\",\"dur\":2,\"ts\":" ts "}"

static const struct text_format {
    const char *name;
    const char *command; /* the file's name follows it */
    const char *text;    /* NULL if the name is a fixture's */
    const char *result;  /* a part of it */
} formats[] = {
    {"ftrace", AS_CAPTURE, "# tracer: nop\n#\n" MARKERS, NAME},
    {"trace_pipe", AS_CAPTURE, MARKERS, NAME},
    {"atrace", AS_CAPTURE, "capturing trace... done\nTRACE:\n# tracer: nop\n" MARKERS, NAME},
    {"trace-cmd report", AS_CAPTURE,
     "cpus=1\n  app-7 [000] 1.000001: print: tracing_mark_write: C|7|heap|125\n", ":125"},
    {"function graph", AS_CAPTURE,
     "# tracer: function_graph\n 0)               |  outer() {\n 0)   0.500 us    |    inner();\n"
     " 0)   2.250 us    |  }\n",
     "2.25"},
    {"nnapi-systrace.html", AS_CAPTURE, NULL, "com.example.nn.benchmark"},
    {"old systrace", AS_CAPTURE,
     "<!DOCTYPE html>\n<script>\n  var linuxPerfData = \"\\\n# tracer: nop\\n\\\n"
     "  app-7 [000] 1.000001: tracing_mark_write: C|7|heap|125\\n\";\n</script>\n",
     ":125"},
    {"JSON object", AS_CAPTURE, "{\"traceEvents\":[\n" EVENT("1") ",\n" EVENT("5") "\n]}\n", NAME},
    {"JSON array", AS_CAPTURE, "[\n" EVENT("1") ",\n" EVENT("5") "\n]\n", NAME},
    {"open JSON array", AS_CAPTURE, "[\n" EVENT("1") ",\n" EVENT("5") ",\n", NAME},
    {"JSON lines", AS_CAPTURE, EVENT("1") "\n" EVENT("5") "\n", NAME},
    {"vulkan/events.log", AS_CAPTURE, NULL, "frame_time_layer_exit"},
    {"Vulkan trace log", AS_CAPTURE,
     "[\n{ \"name\" : \"frame_time_layer_init\", \"ph\" : \"i\", \"pid\" : 1, \"ts\" : 1 },\n"
     "{ \"name\" : \"frame_present\", \"ph\" : \"X\", \"pid\" : 1, \"ts\" : 2, \"dur\" : 16 },\n",
     "\"dur\":16000"},
    {"Vulkan CSV", AS_CAPTURE, "Frame Time (ns),Benchmark State\n182171,0\n16369322,1\n",
     "182.171"},
    {"arm/dialects.log", "spanfold profile -q --to csv - <", NULL, "115697203"},
    {"arm/recorder-version-1.log", "spanfold convert -q --clock-hz 1MHz - --to chrome <", NULL,
     "\"ph\":\"X\""},
    {"rules", "spanfold phases -q --to csv capture.txt --rules ",
     "layers = App,\n  Other\n[App/" NAME "]\nname = ^x$\n  ^" NAME "$\n", "App," NAME ",1,8000"},
    {"marks", "spanfold annotate -q --to chrome capture.txt --marks ",
     "ts_ns,dur_ns,name\n1000002000,0,tap\n1000003000,1000,\"" NAME ", again\"\n", NAME ", again"},
};

#define CR_LF "sed 's/$/\\r/'"
#define AFTER(text) "{ printf '" text "'; cat; }"
#define UTF16(order, mark) "iconv -f UTF-8 -t UTF-16" order " | " AFTER(mark)
#define BOM AFTER("\\357\\273\\277")
#define PROMPT AFTER("PS C:\\\\Users\\\\me> adb shell cat \"trace {1}.txt\"\\n* daemon started\\n")

/* Each is a filter for the shell. */
static const char *const forms[] = {
    CR_LF,
    CR_LF " | " CR_LF,
    "tr '\\n' '\\r'",
    "sed '1~2s/$/\\r/'",
    BOM,
    CR_LF " | " UTF16("LE", "\\377\\376"),
    UTF16("BE", "\\376\\377"),
    BOM " | " UTF16("LE", "\\377\\376"),
    "sed 's/$/\\n/' | " AFTER("\\n \\n"),
    "sed 's/$/ \\t/'",
    "head -c -1",
    CR_LF " | head -c -2",
    AFTER("Run 3, \"after\" the fix; 5%% slower [sic]\\n=====\\n\\n"),
    AFTER("[me@desk ~/logs]$ cat run\\n\\033[32mready\\033[0m\\n 10%%\\r100%%\\n"),
    PROMPT,
    PROMPT " | " CR_LF " | " UTF16("LE", "\\377\\376") " | gzip",
};

#define BEFORE(text) "{ cat; printf '" text "'; }"
#define COLOURED_PROMPT "\\033[?2004h\\033]0;me@desk: ~\\007\\033[01;32mme@desk\\033[00m:~$ "

/* Captures alone are saved from a console. */
static const char *const console_forms[] = {
    CR_LF " | " AFTER(COLOURED_PROMPT "cat t\\r\\n\\033[?2004l\\r") " | " BEFORE(
        COLOURED_PROMPT "exit\\r\\nexit\\nScript done on 2026-01-02 10:00:05+00:00\\n"),
    BEFORE("^C\\n[root@board tracing]# echo 0 >tracing_on\\nhusky:/ $ "),
    BEFORE("PS C:\\\\Users\\\\me> "),
    "sed 's/.*/\\x1b[32m&\\x1b(B\\x1b[m/'",
    "sed 's/[a-z]\\+/\\x1b[01;31m\\x1b[K&\\x1b[m\\x1b[K/g'",
    "sed 's/^/[2026-01-02 10:00:00.123] /'",
    "sed 's/^/<0>[   12.345678][    T1] /'",
    "sed 's/^/2026-01-02T10:00:00.1234567Z /'",
    BEFORE("\\032"),
};

static void expect_forms_to_match(const struct text_format *tried, const char *const *filters,
                                  size_t count)
{
    write_scratch("clean",
                  tried->text ? spf_text_of(tried->text) : read_file(fixture_path(tried->name)));
    shell_result clean = run_shell("%s clean", tried->command);
    cr_assert_eq(clean.status, 0, "%s: %s", tried->name, clean.err);
    expect_contains(clean.out, tried->result);
    for (size_t i = 0; i < count; i++) {
        shell_result saved = run_shell("cat clean | %s >saved && ! cmp -s clean saved && %s saved",
                                       filters[i], tried->command);
        cr_expect(saved.status == 0 && strcmp(saved.out, clean.out) == 0, "%s after %s: %s\n%.300s",
                  tried->name, filters[i], saved.err, saved.out);
    }
}

Test(saved_files, give_the_clean_files_result)
{
    write_scratch("capture.txt", SPF_TEXT(MARKERS));
    for (size_t i = 0; i < SPF_COUNT(formats); i++)
        expect_forms_to_match(&formats[i], forms, SPF_COUNT(forms));
}

Test(saved_files, a_console_changes_no_capture)
{
    for (size_t i = 0; i < SPF_COUNT(formats); i++)
        if (strcmp(formats[i].command, AS_CAPTURE) == 0)
            expect_forms_to_match(&formats[i], console_forms, SPF_COUNT(console_forms));
}

Test(saved_files, codes_within_a_name_are_the_programs_own)
{
    const spf_trace *trace =
        load_text("\033[32mme@desk\033[0m$ cat trace\n" MARKER("1.000001", "I|7|a\033[1mb"));
    expect_text(dump_spans(trace), "1000001000 0 0 d0 7/7 a\033[1mb\n");
    cr_expect_eq(diagnostic_count(trace, "saved_from_console"), 1);
}

Test(saved_files, a_list_of_one_number_is_no_time)
{
    const spf_trace *trace = load_text("[{\"ph\":\"i\",\"ts\":1,\"args\":{\"v\":\n[1.234567] }}]");
    cr_expect_eq(trace->spans.count, 1);
    cr_expect_eq(diagnostic_count(trace, "saved_from_console"), 0);
}

Test(saved_files, a_command_is_told_from_the_rest_of_an_event)
{
    const char *command = "$ grep '\"ph\"' all.json\n" EVENT("1");
    cr_expect_eq(diagnostic_count(load_text(command), "json_damaged"), 0);
    const char *cut = "[" EVENT("1") ",\nC# code\",\"ph\":\"i\",\"ts\":2},\n" EVENT("5") "]";
    cr_expect_eq(diagnostic_count(load_text(cut), "json_damaged"), 1);
}

Test(saved_files, a_prompt_may_lie_across_chunks)
{
    run_shell("yes '%s\nme@desk:~$ cat %0200d' | head -n 40000 >in", EVENT("1"), 0);
    const spf_trace *trace = load_file(scratch_path("in"));
    cr_expect_eq(trace->spans.count, 20000);
    cr_expect_eq(diagnostic_count(trace, "json_damaged"), 0);
}

Test(saved_files, a_coloured_line_may_be_of_any_length)
{
    run_shell("awk 'BEGIN { printf \"[\"; for (i = 0; i < 5000; i++) printf \"\\033[1m{\\\"ph\\\":"
              "\\033[0;32m\\\"X\\\"\\033[0m,\\\"ts\\\":%%d,\\\"dur\\\":1},\", 2 * i }' >in");
    const spf_trace *trace = load_file(scratch_path("in"));
    cr_expect_eq(trace->spans.count, 5000);
    cr_expect_eq(diagnostic_count(trace, "json_damaged"), 0);
}

Test(saved_files, a_capture_may_follow_a_long_boot_log)
{
    const char *filter = "{ yes 'usb 1-1: new device found' | head -n 9000; cat; }";
    for (size_t i = 0; i < SPF_COUNT(formats); i++)
        if (strcmp(formats[i].command, AS_CAPTURE) == 0 && !strstr(formats[i].name, "systrace") &&
            !strstr(formats[i].name, "CSV"))
            expect_forms_to_match(&formats[i], &filter, 1);
}

Test(saved_files, noise_at_the_top_of_long_json_costs_no_event)
{
    run_shell("{ printf '\\0\\n'; yes '%s' | head -n 3000; } >in", EVENT("1"));
    cr_expect_eq(load_file(scratch_path("in"))->spans.count, 3000);
}

Test(saved_files, lines_far_above_a_capture_count_in_its_places)
{
    write_scratch("capture.txt", SPF_TEXT(MARKERS "garbled\n"));
    run_shell("{ yes booting | head -n 30000; cat capture.txt; } >in");
    const spf_trace *trace = load_file(scratch_path("in"));
    cr_expect_eq(diagnostic_count(trace, "text_before_capture"), 30000);
    expect_contains(diagnostic_place(trace, "line_unreadable"), "in:30003");
}

Test(saved_files, joined_files_may_each_have_a_byte_order_mark)
{
    for (size_t i = 0; i < SPF_COUNT(formats); i++) {
        if (strcmp(formats[i].command, AS_CAPTURE) != 0)
            continue;
        write_scratch("clean", formats[i].text ? spf_text_of(formats[i].text)
                                               : read_file(fixture_path(formats[i].name)));
        const char *marked = "printf '\\357\\273\\277' | cat - clean >one; cat one one >both";
        shell_result joined = run_shell("%s; " AS_CAPTURE "both", marked);
        shell_result plain = run_shell("cat clean clean >both; " AS_CAPTURE "both");
        cr_expect(joined.status == 0 && strcmp(joined.out, plain.out) == 0, "%s: %s",
                  formats[i].name, joined.err);
    }
}

static void expect_same_output(const char *command, const char *const *filters, size_t count)
{
    shell_result clean = run_shell("%s clean", command);
    cr_assert_eq(clean.status, 0, "%s", clean.err);
    for (size_t i = 0; i < count; i++) {
        shell_result saved = run_shell("cat clean | %s >saved; %s saved", filters[i], command);
        cr_expect(saved.status == 0 && strcmp(saved.out, clean.out) == 0, "after %s: %s\n%.300s",
                  filters[i], saved.err, saved.out);
    }
}

Test(saved_files, lists_of_paths)
{
    const char *const filters[] = {
        CR_LF " | " CR_LF,    "tr '\\n' '\\r'",    "sed 's/$/\\n  /'",
        "sed 's/.*/ & \\t/'", "sed 's/.*/\"&\"/'", CR_LF " | " UTF16("LE", "\\377\\376"),
    };
    write_scratch("a", SPF_TEXT(MARKERS));
    write_scratch("b c", SPF_TEXT(MARKERS));
    write_scratch("clean", SPF_TEXT("a\nb c\n"));
    expect_same_output("spanfold stats --each --to csv --files-from", filters, SPF_COUNT(filters));
    expect_contains(
        run_shell("cp a 'a '; echo 'a ' | spanfold stats --each --to jsonl --files-from -").out,
        "\"a \"");
}

Test(saved_files, tables_for_a_summary)
{
    const char *const filters[] = {"sed 's/$/\\n  /'", "sed 's/,/, /g'", "sed 's/$/ /'", "tr , ';'",
                                   (BOM)};
    write_scratch("clean", SPF_TEXT("file,total_ns,name\na,5,x\nb,7,x\n"));
    expect_same_output("spanfold summary --to csv", filters, SPF_COUNT(filters));
    expect_contains(
        run_shell("printf 'file,name,total_ns\\na,x,5\\nTotal,,5\\n' | spanfold summary -").err,
        ":3: a row of totals");
}

/* PowerShell decodes a program's output in the console's code page, and writes it line by line. */
#define POWERSHELL_7 "iconv -f CP437 -t UTF-8 | " CR_LF
#define POWERSHELL_5 POWERSHELL_7 " | " UTF16("LE", "\\377\\376")

Test(saved_files, mangled_binary_data_is_refused_by_cause)
{
    const char *page = fixture_path("nnapi-systrace.html");
    const char *const makers[] = {
        format("spanfold convert -q %s --to perfetto", page),
        format("gzip <%s", page),
        format("zstd <%s", page),
        format("cat %s", fixture_path("tracedat/version-7.dat")),
    };
    const char *const manglers[][2] = {
        {CR_LF, "saved: binary data with a CR put before every LF, as by `adb shell`"},
        {CR_LF " | " CR_LF, "saved: binary data with a CR put before every LF"},
        {POWERSHELL_5, "saved: binary data that was saved as text, as by `>` in PowerShell"},
        {POWERSHELL_7, "saved: binary data that was saved as text, as by `>` in PowerShell"},
    };
    for (size_t i = 0; i < SPF_COUNT(makers); i++) {
        for (size_t j = 0; j < SPF_COUNT(manglers); j++) {
            shell_result result =
                run_shell("%s | %s >saved; spanfold info saved", makers[i], manglers[j][0]);
            cr_expect(result.status == 1 && strstr(result.err, manglers[j][1]), "%s | %s: %s",
                      makers[i], manglers[j][0], result.err);
        }
    }
}

Test(saved_files, other_mistakes_are_named)
{
    write_scratch("capture.txt", SPF_TEXT(MARKERS));
    const char *const cases[][2] = {
        {"iconv -f UTF-8 -t UTF-16LE capture.txt | spanfold info -", "UTF-16 with no byte-order"},
        {"iconv -f UTF-8 -t UTF-16LE capture.txt | " AFTER("Title\\n") " | spanfold info -",
         "UTF-16 with no byte-order mark"},
        {"iconv -f UTF-8 -t UTF-32 capture.txt | spanfold info -", "UTF-32 is not read"},
        {"echo version https://git-lfs.github.com/spec/v1 | spanfold info -", "a Git LFS pointer"},
        {"printf '{\\\\rtf1' | spanfold phases capture.txt --rules -", "a rich text document"},
        {"printf 'ts_ns,dur_ns,name\\n1000002000,0,caf\\351\\n' | "
         "spanfold annotate capture.txt --marks - -o out.json",
         "mark_not_utf8"},
        {"printf 'ts_ns;dur_ns;name\\n5;4.100;a\\n' | "
         "spanfold annotate capture.txt --marks - -o out.json",
         ":2: dur_ns is '4.100', which may have a fraction or thousands"},
        {"printf 'layer = App\\n' | spanfold phases capture.txt --rules -", ":1: unknown key"},
        {"printf 'layers App\\n' | spanfold phases capture.txt --rules -", ":1: expected KEY"},
    };
    for (size_t i = 0; i < SPF_COUNT(cases); i++)
        expect_contains(run_shell("%s", cases[i][0]).err, cases[i][1]);
}

Test(saved_files, a_folder_needs_each)
{
    shell_result result = run_shell("mkdir runs; spanfold stats runs");
    cr_expect_eq(result.status, 1);
    expect_contains(result.err, "runs: Is a directory; add --each");
}
