#include "model/sink.h"
#include "support/support.h"

enum {
    RECORDS = 50000 /* more than a sink holds before it sorts, and than fills a segment */
};

static uint32_t word_or_zero(uint64_t *seed)
{
    return random_below(seed, 2) ? (uint32_t)random_next(seed) : 0;
}

static uint64_t two_words(uint64_t *seed)
{
    uint64_t high = word_or_zero(seed);
    return high << 32 | word_or_zero(seed);
}

/* Steps lie on both sides of each power of two, so some just fit in a record and some do not. */
static spf_record random_record(uint64_t *seed, int64_t after)
{
    spf_record record = {.kind = SPF_RECORD_EVENT};
    record.ts = after + ((int64_t)4 << random_below(seed, 40)) - (int64_t)random_below(seed, 3);
    record.value = (int64_t)two_words(seed);
    uint64_t address = two_words(seed);
    memcpy((void *)&record.args, &address, sizeof(spf_args));
    record.subject = word_or_zero(seed);
    record.name = word_or_zero(seed);
    record.category = word_or_zero(seed);
    record.other = word_or_zero(seed);
    record.cpu = (uint16_t)word_or_zero(seed);
    record.flags = (uint8_t)word_or_zero(seed);
    return record;
}

static bool are_alike(const spf_record *a, const spf_record *b)
{
    return a->ts == b->ts && a->value == b->value && a->args == b->args &&
           a->subject == b->subject && a->name == b->name && a->category == b->category &&
           a->other == b->other && a->cpu == b->cpu && a->kind == b->kind && a->flags == b->flags &&
           a->source == b->source;
}

Test(runs, records_of_every_shape_come_back_whole_and_in_order)
{
    static spf_record records[RECORDS];
    uint64_t seed = 1;
    for (size_t i = 0; i < RECORDS; i++)
        records[i] = random_record(&seed, i ? records[i - 1].ts : -1000000);

    spf_error error;
    spf_ingest ingest;
    spf_source *source;
    spf_load_options options = {.needs = SPF_NEED_ALL};
    cr_assert_eq(spf_ingest_start(&ingest, &options, &error), SPF_OK);
    cr_assert_eq(spf_ingest_add_source(&ingest, "made", "made", 0, &source, &error), SPF_OK);
    spf_sink *sink = spf_sink_create(&ingest, source);
    /* The first half comes in order, and the second scattered. */
    for (size_t i = 0, half = RECORDS / 2; i < RECORDS; i++)
        spf_emit(sink, records[i < half ? i : half + i * 7919 % half]);
    spf_sink_commit(sink, 0);
    spf_sink_destroy(sink);

    static spf_merge merge;
    cr_assert(spf_merge_start(&merge, ingest.trace, &ingest.runs));
    size_t count = 0;
    size_t wrong = 0;
    for (spf_record record; spf_merge_take(&merge, &record, 1); count++)
        wrong += count >= RECORDS || !are_alike(&record, &records[count]);
    cr_expect_eq(count, RECORDS);
    cr_expect_eq(wrong, 0);
    spf_merge_free(&merge);
    spf_ingest_free(&ingest);
}
