#include "readers/chrome/json.h"
#include "readers/chunks.h"

static spf_trace *load_with(const spf_buffer *text, unsigned threads)
{
    const char *path = write_scratch("trace.json", spf_buffer_text(text));
    return load_files(&path, 1, &(spf_load_options){.needs = SPF_NEED_ALL, .threads = threads});
}

static const char *dump_all(const spf_trace *trace)
{
    return format("%s%s%s%s%s", dump_spans(trace), dump_counters(trace), dump_threads(trace),
                  dump_attachments(trace), dump_json_diagnostics(trace));
}

/* The text, in a document whose first event is followed by this much white space. */
static const char *read_after_space(size_t space, spf_text text, unsigned threads)
{
    spf_buffer file = {0};
    spf_buffer_printf(&file, "%-*s", (int)space, json("{'traceEvents':[" MARK("first", 0) ","));
    spf_buffer_add(&file, text);
    const char *result = dump_all(load_with(&file, threads));
    spf_buffer_free(&file);
    return result;
}

Test(chrome_parallel, it_does_not_matter_where_the_text_is_cut)
{
    spf_text text = spf_text_of(
        json("{'ph':'X', 'ts':1.25,'dur':1e1,'name':'a 'b' \\ud83d\\ude80','args':{'k':[nan,{}]}},"
             "{'ph':'i','name':'cu{'ph':'i','ts':2,'tid':'t'} junk ],'metadata':{'a':true}}"
             "\xEF\xBB\xBF{'z':-1,'traceEvents':[]}"));
    const char *whole = read_after_space(0, text, 1);
    expect_contains(whole, "1250 10000 10000 d0 0/0 a \"b\" 🚀");
    expect_contains(whole, "keys {'z':-1}");
    for (size_t inside = 0; inside <= text.length; inside++)
        expect_text(read_after_space(SPF_CHUNK_SIZE - inside, text, 1), whole);
}

static void add_event(spf_buffer *text, int number, const char *args)
{
    spf_buffer_printf(text,
                      "{\"ph\":\"X\",\"name\":\"e%d\",\"pid\":1,\"tid\":\"t%d\",\"ts\":%d,"
                      "\"dur\":1,\"args\":{\"a\":%s}},\n",
                      number % 50, number / 3000, number * 2, args);
}

/* Events in args make the guess of where a chunk ends wrong. */
static void add_decoys(spf_buffer *text, int number, int count)
{
    spf_buffer args = {0};
    spf_buffer_add_char(&args, '[');
    while (count--)
        spf_buffer_add(&args, SPF_TEXT("{\"ph\":\"i\",\"ts\":1,\"name\":\"decoy}\\\"\"},"));
    spf_buffer_printf(&args, "0]");
    add_event(text, number, args.data);
    spf_buffer_free(&args);
}

Test(chrome_parallel, wrong_guesses_and_further_documents_lose_nothing)
{
    enum {
        COUNT = 30000
    };
    spf_buffer text = {0};
    spf_buffer_printf(&text, "%s", json("{'traceEvents':["));
    for (int i = 0; i < COUNT; i++) {
        if (i == 9000 || i == 16000)
            add_decoys(&text, i, 20000);
        else
            add_event(&text, i, "1");
        if (i == 27000)
            spf_buffer_printf(&text, "%s", json("],'k':1}{'traceEvents':["));
    }
    spf_buffer_printf(&text, "%s",
                      json("],'systemTraceEvents':' t-2 (1) [000] .... 1.000000: "
                           "tracing_mark_write: C|1|n|5\\n'}"));
    for (unsigned threads = 1; threads <= 8; threads *= 2) {
        spf_trace *trace = load_with(&text, threads);
        cr_assert_eq(trace->spans.count, COUNT);
        for (uint64_t i = 0; i < COUNT; i++)
            if (SPF_ROW(spf_span, &trace->spans, i)->ts != (int64_t)i * 2000)
                cr_assert_fail("span %d has the wrong time", (int)i);
        expect_text(dump_counters(trace), "1000000000 n=5 pid 1\n");
        expect_text(dump_attachments(trace), "keys {'k':1}\n");
        expect_text(dump_json_diagnostics(trace), "");
    }
    spf_buffer_free(&text);
}

Test(chrome_parallel, random_damage_reads_the_same_at_any_cut_and_thread_count)
{
    static const char harm[] = "{}[]\",:\\\n\0x";
    for (uint64_t round = 1; round <= 3; round++) {
        uint64_t seed = round;
        spf_buffer text = {0};
        for (int i = 0; i < 15000; i++)
            add_event(&text, i, i % 2 ? "[1, {\"b\":\"c\"}]" : "\"text\"");
        for (int i = 0; i < 300; i++)
            text.data[random_below(&seed, text.length)] =
                harm[random_below(&seed, sizeof harm - 1)];
        cr_expect_geq(load_with(&text, 1)->spans.count, 15000 - 300);
        const char *first = read_after_space(0, spf_buffer_text(&text), 1);
        for (unsigned threads = 2; threads <= 8; threads *= 2)
            expect_text(read_after_space(random_below(&seed, SPF_CHUNK_SIZE),
                                         spf_buffer_text(&text), threads),
                        first);
        spf_buffer_free(&text);
    }
}

Test(chrome_parallel, labels_whose_hashes_clash_stay_distinct_threads)
{
    /* Among this many, a few pairs share the 30 bits of their hash that are used. */
    enum {
        COUNT = 100000
    };
    spf_buffer text = {0};
    for (int i = 0; i < COUNT; i++)
        spf_buffer_printf(&text, "{\"ph\":\"i\",\"ts\":1,\"tid\":\"t%d\"}\n", i);
    spf_trace *trace = load_with(&text, 4);
    cr_expect_eq(trace->threads.count, COUNT + 1);
    expect_text(dump_threads(trace), dump_threads(load_with(&text, 1)));
    spf_buffer_free(&text);
}
