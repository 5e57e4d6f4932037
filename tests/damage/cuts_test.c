/* Every format and fixture: cut, delivered a byte at a time, and damaged in the middle. */
#include <fnmatch.h>
#include <zstd.h>

#include "api/built.h"
#include "damage/samples.h"
#include "io/streams.h"
#include "readers/reader.h"

/* A file of more bytes than this is cut at a stride. */
#define SMALL 700
#define CUTS_OF_LARGE 12

typedef enum wrapping {
    PLAIN,
    GZIP,
    ZSTD,
    WRAPPINGS
} wrapping;

static const char *const wrapping_names[] = {"plain", "gzip", "zstd"};

/* A zstd block is of use only when whole, so these are many small frames. */
static spf_text wrapped(spf_text plain, wrapping how)
{
    if (how != ZSTD)
        return how == GZIP ? gzipped(plain) : plain;
    spf_text packed = SPF_TEXT("");
    size_t step = plain.length / 5 + 1;
    for (size_t at = 0; at < plain.length; at += step)
        packed =
            joined(packed, zstded((spf_text){plain.data + at, SPF_MIN(step, plain.length - at)}));
    return packed;
}

/* How many bytes the formats' own libraries get from it. `is_clean` if it ends between frames. */
static size_t recoverable(spf_text packed, wrapping how, size_t most, bool *is_clean)
{
    *is_clean = how == PLAIN;
    if (how != ZSTD)
        return how == GZIP ? inflated_by_zlib(packed).length : packed.length;
    ZSTD_DCtx *context = ZSTD_createDCtx();
    ZSTD_outBuffer out = {malloc(most), most, 0};
    for (ZSTD_inBuffer in = {packed.data, packed.length, 0}; in.pos < in.size;)
        *is_clean = ZSTD_decompressStream(context, &out, &in) == 0;
    free(out.dst);
    ZSTD_freeDCtx(context);
    return out.pos;
}

static facts facts_up_to(const sample *from, size_t units)
{
    return facts_of(from, (spf_text){from->bytes.data, units ? from->ends.items[units - 1] : 0},
                    SIZE_MAX);
}

static void check_cut(const sample *from, const facts *whole, spf_text part, wrapping how)
{
    bool is_clean;
    size_t units = whole_units(from, recoverable(part, how, from->bytes.length, &is_clean));
    facts least = facts_up_to(from, units);
    facts got = facts_of(from, part, SIZE_MAX);
    const char *missing = fact_not_in(&least, &got, NULL);
    /* A bare file that stops within a line may be whole but for its last line ending. */
    const char *wrong = is_clean && got.doubts_last_line ? NULL : fact_not_in(&got, whole, NULL);
    size_t spans = from->spans_by && units ? from->spans_by[units - 1] : 0;
    if (missing || wrong || got.span_count < spans)
        cr_assert_fail("%s, %s, cut at %zu: %zu spans of %zu; missing: %s; wrong: %s", from->name,
                       wrapping_names[how], part.length, got.span_count, spans,
                       missing ? missing : "none", wrong ? wrong : "none");
    if (!is_clean && !got.tells_of_damage)
        cr_assert_fail("%s, %s, cut at %zu: no damage", from->name, wrapping_names[how],
                       part.length);
    free_facts(&least);
    free_facts(&got);
}

static void expect_same_when_slow(const sample *from, spf_text bytes, const facts *quick,
                                  const char *form)
{
    facts slow = facts_of(from, bytes, 1);
    cr_expect(!fact_not_in(&slow, quick, NULL) && !fact_not_in(quick, &slow, NULL) &&
                  slow.tells_of_damage == quick->tells_of_damage,
              "%s, %s, a byte at a time", from->name, form);
    free_facts(&slow);
}

static void check_cuts(const sample *from, uint64_t *seed, size_t small)
{
    facts whole = facts_of(from, from->bytes, SIZE_MAX);
    cr_assert(!whole.is_refused && whole.lines.count, "%s", from->name);
    if (from->spans_by)
        cr_assert_eq(whole.span_count, from->spans_by[from->ends.count - 1], "%s", from->name);
    for (wrapping how = PLAIN; how < WRAPPINGS; how++) {
        spf_text packed = wrapped(from->bytes, how);
        size_t stride = from->bytes.length <= small ? 1 : 2 * packed.length / CUTS_OF_LARGE;
        for (size_t cut = 1; cut < packed.length; cut += 1 + random_below(seed, stride))
            check_cut(from, &whole, (spf_text){packed.data, cut}, how);
        expect_same_when_slow(from, packed, &whole, wrapping_names[how]);
    }
    free_facts(&whole);
}

#define TEST_EVERY_BYTE(name, which)                        \
    Test(cuts, name)                                        \
    {                                                       \
        uint64_t seed = 1;                                  \
        check_cuts(made_sample(which, 2), &seed, SIZE_MAX); \
    }

TEST_EVERY_BYTE(ftrace, 0)
TEST_EVERY_BYTE(systrace, 1)
TEST_EVERY_BYTE(kernel_text_in_json, 2)
TEST_EVERY_BYTE(function_graph, 3)
TEST_EVERY_BYTE(chrome, 4)
TEST_EVERY_BYTE(perfetto, 5)
TEST_EVERY_BYTE(packed_perfetto, 6)
TEST_EVERY_BYTE(vulkan_log, 7)
TEST_EVERY_BYTE(vulkan_csv, 8)
TEST_EVERY_BYTE(recorder, 9)
TEST_EVERY_BYTE(vulkan_trace, 10)
_Static_assert(MADE_FORMATS == 11, "each needs a line above");

Test(cuts, every_reader_has_a_sample)
{
    const char *read = "trace-dat"; /* it has a fixture instead */
    for (unsigned which = 0; which < MADE_FORMATS; which++) {
        const sample *from = made_sample(which, 1);
        facts whole = facts_of(from, from->bytes, SIZE_MAX);
        read = format("%s %s", read, whole.format);
        free_facts(&whole);
    }
    for (size_t i = 0; spf_reader_at(i); i++)
        expect_contains(format(" %s ", read), format(" %s ", spf_reader_at(i)->name));
}

static void check_whole_or_refused(const char *path)
{
    const sample from = {.name = path, .bytes = read_file(path)};
    facts whole = facts_of(&from, from.bytes, SIZE_MAX);
    for (wrapping how = PLAIN; how < WRAPPINGS; how++) {
        spf_text packed = wrapped(from.bytes, how);
        for (size_t i = 1; i <= CUTS_OF_LARGE; i++) {
            bool is_clean;
            spf_text part = {packed.data, packed.length * i / CUTS_OF_LARGE};
            facts got = facts_of(&from, part, 1);
            cr_expect_eq(got.is_refused,
                         recoverable(part, how, from.bytes.length, &is_clean) < from.bytes.length);
            cr_expect(got.is_refused || !fact_not_in(&whole, &got, NULL));
            free_facts(&got);
        }
    }
    free_facts(&whole);
}

static void check_lines(const char *path)
{
    check_cuts(fixture_sample(path), &(uint64_t){8}, SMALL);
}

/* There are many of these, and they are alike. */
static void check_rule(const char *path)
{
    check_cuts(fixture_sample(path), &(uint64_t){8}, 300);
}

static void check_ninja_log(const char *path)
{
    sample from = *fixture_sample(path);
    from.registry = example_registry();
    check_cuts(&from, &(uint64_t){8}, SMALL);
}

/* These are damaged already, so a cut promises only a result that does not depend on delivery. */
static void check_finding(const char *path)
{
    const sample from = {.name = path, .bytes = read_file(path)};
    for (size_t i = 1; i <= CUTS_OF_LARGE / 2; i++) {
        spf_text part = {from.bytes.data, from.bytes.length * 2 * i / CUTS_OF_LARGE};
        facts quick = facts_of(&from, part, SIZE_MAX);
        expect_same_when_slow(&from, part, &quick, "cut");
        free_facts(&quick);
    }
}

/* A fixture takes the first that matches. One that matches none fails the test. */
static const struct {
    const char *pattern;
    void (*check)(const char *path); /* NULL for what is no capture */
} fixture_kinds[] = {
    {"nnapi/rules/*.txt", check_rule},
    {"nnapi/*.txt", check_lines},
    {"*.html", check_lines},
    {"vulkan/*.log", check_lines},
    {"arm/*.log", check_lines},
    {"ninja/*.ninja_log", check_ninja_log},
    {"tracedat/*.dat", check_whole_or_refused},
    {"fuzz/*/*", check_finding},
    {"nnapi/*.aosp.*", NULL},
    {"nnapi/*.truth.json", NULL},
    {"nnapi/rules/expected.tsv", NULL},
    {"phases/*.ini", NULL},
};

/* In parts, so that they run side by side. */
static void check_fixtures(unsigned part, unsigned parts)
{
    shell_result listed = run_shell("cd '%s' && find * -type f | sort", fixture_path(""));
    cr_assert(listed.status == 0 && *listed.out);
    unsigned number = 0;
    for (spf_text rest = spf_text_of(listed.out); rest.length; number++) {
        spf_text line = spf_take_until(&rest, '\n');
        const char *name = format("%.*s", SPF_TEXT_ARGS(line));
        size_t kind = 0;
        while (kind < SPF_COUNT(fixture_kinds) &&
               fnmatch(fixture_kinds[kind].pattern, name, FNM_PATHNAME) != 0)
            kind++;
        cr_assert_lt(kind, SPF_COUNT(fixture_kinds), "say how %s is to be cut", name);
        if (fixture_kinds[kind].check && number % parts == part)
            fixture_kinds[kind].check(fixture_path(name));
    }
}

Test(cuts, every_even_fixture)
{
    check_fixtures(0, 2);
}

Test(cuts, every_odd_fixture)
{
    check_fixtures(1, 2);
}

typedef enum harm {
    GARBAGE,
    ZEROS,
    DELETION,
    HARMS
} harm;

static spf_text harmed(spf_text bytes, size_t start, size_t end, harm how, uint64_t *seed)
{
    char filling[1024];
    for (size_t i = 0; i < end - start; i++)
        filling[i] = (char)(how == GARBAGE ? random_next(seed) : 0);
    spf_text middle = {filling, how == DELETION ? 0 : end - start};
    return joined(joined((spf_text){bytes.data, start}, middle), spf_text_after(bytes, end));
}

/* The units on either side of the harm may go with it, as may the spans that they are part of. */
static void check_harm(const sample *from, const facts *whole, harm how, uint64_t *seed)
{
    size_t start = from->bytes.length / 3 + random_below(seed, from->bytes.length / 6);
    size_t end = start + 100 + random_below(seed, 300);
    facts before = facts_up_to(from, whole_units(from, start) - 1);
    facts through = facts_up_to(from, whole_units(from, end) + 5);
    facts got = facts_of(from, harmed(from->bytes, start, end, how, seed), SIZE_MAX);
    const char *missing = fact_not_in(&before, &got, NULL);
    missing = missing ? missing : fact_not_in(whole, &got, &through);
    cr_expect(!missing, "%s, harm %d to bytes %zu to %zu: missing: %s", from->name, how, start, end,
              missing);
    cr_expect(got.tells_of_damage || how == DELETION, "%s, harm %d to bytes %zu to %zu: no damage",
              from->name, how, start, end);
    /* A deletion can join two events into a sound one, and garbage can end a name. */
    for (size_t i = 0; how != DELETION && i < got.lines.count; i++) {
        facts one = {.lines = {.items = &got.lines.items[i], .count = 1}};
        cr_expect(!strstr(got.lines.items[i], "x dur_ns=") || !fact_not_in(&one, whole, NULL),
                  "%s, harm %d to bytes %zu to %zu: wrong: %s", from->name, how, start, end,
                  got.lines.items[i]);
    }
    free_facts(&before);
    free_facts(&through);
    free_facts(&got);
}

Test(garbage, every_reader_finds_its_footing)
{
    uint64_t seed = 3;
    for (unsigned which = 0; which < MADE_FORMATS; which++) {
        const sample *from = made_sample(which, 50);
        facts whole = facts_of(from, from->bytes, SIZE_MAX);
        for (unsigned round = 0; round < 8 * HARMS; round++)
            check_harm(from, &whole, (harm)(round % HARMS), &seed);
        free_facts(&whole);
    }
}

Test(garbage, at_the_start_it_costs_only_the_first_events)
{
    for (unsigned which = 0; which < MADE_FORMATS; which++) {
        const sample *from = made_sample(which, 50);
        /* These cannot be read without their heading. */
        if (strstr("systrace, kernel text in JSON, vulkan csv, recorder, perfetto, packed perfetto",
                   from->name))
            continue;
        facts whole = facts_of(from, from->bytes, SIZE_MAX);
        facts through = facts_up_to(from, whole_units(from, 100) + 5);
        facts got = facts_of(from, harmed(from->bytes, 0, 100, ZEROS, NULL), SIZE_MAX);
        const char *missing = fact_not_in(&whole, &got, &through);
        cr_expect(!missing, "%s: missing: %s", from->name, missing);
        cr_expect(got.tells_of_damage, "%s: no damage", from->name);
        free_facts(&whole);
        free_facts(&through);
        free_facts(&got);
    }
}

Test(garbage, from_one_string_into_another_joins_no_events)
{
    spf_text bytes = SPF_TEXT("[{\"ph\":\"X\",\"ts\":1,\"name\":\"ab\",\"dur\":9},"
                              "{\"ph\":\"X\",\"ts\":20,\"name\":\"whole\",\"dur\":1}]");
    size_t at = (size_t)(spf_text_find(bytes, SPF_TEXT("ab")) + 1 - bytes.data);
    char filling[200];
    for (unsigned step = 0; step < 2; step++) {
        for (size_t i = 0; i < sizeof filling; i++)
            filling[i] = (char)(step * (i % 2 ? 0xF9 : 1));
        spf_text start = joined((spf_text){bytes.data, at}, (spf_text){filling, sizeof filling});
        const spf_trace *trace =
            load_file(write_scratch("in", joined(start, spf_text_after(bytes, at))));
        cr_expect_eq(trace->spans.count, 1);
        cr_expect_eq(diagnostic_count(trace, "json_damaged"), 1);
    }
}

Test(garbage, a_lost_frame_of_compressed_data_joins_no_events)
{
    for (wrapping how = GZIP; how < WRAPPINGS; how++) {
        spf_text (*pack)(spf_text) = how == GZIP ? gzipped : zstded;
        spf_text lost = pack(SPF_TEXT(" part\nt-1 [0] 2.0: tracing_mark_write: E|1\n"
                                      "t-1 [0] 3.0: tracing_mark_write: B|1|second"));
        ((char *)lost.data)[how == GZIP ? 10 : 4] = '\xFF';
        spf_text bytes = joined(joined(pack(SPF_TEXT("t-1 [0] 1.0: tracing_mark_write: B|1|outer\n"
                                                     "t-1 [0] 1.5: tracing_mark_write: B|1|first")),
                                       lost),
                                pack(SPF_TEXT(" half\nt-1 [0] 4.0: tracing_mark_write: E|1\n")));
        expect_text(dump_spans(load_file(write_scratch("in", bytes))),
                    "1000000000 3000000000 3000000000 d0 1/1 outer?\n");
    }
}
