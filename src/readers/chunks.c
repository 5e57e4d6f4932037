#include "readers/chunks.h"

#include <inttypes.h>

#include "base/pipeline.h"
#include "base/scan.h"

typedef struct slot {
    spf_buffer bytes;
    spf_chunk chunk;
} slot;

typedef struct chunker {
    const spf_reading *reading;
    const spf_decoder *decoder;
    slot *slots;
    spf_buffer carry; /* the start of a unit that the last chunk did not finish */
    uint64_t offset;
    uint64_t lines;
} chunker;

/* A slot that is never used costs nothing. */
static bool equip(const chunker *self, spf_chunk *chunk)
{
    if (!chunk->sink)
        chunk->sink = spf_sink_create(self->reading->ingest, self->reading->source);
    if (!chunk->state)
        chunk->state = calloc(1, self->decoder->state_size + 1);
    return chunk->sink && chunk->state;
}

static bool read_more(const chunker *self, slot *into, size_t wanted)
{
    char *at = spf_buffer_reserve(&into->bytes, wanted + SPF_SCAN_PADDING);
    if (!at || into->bytes.failed)
        return false;
    size_t got = spf_input_read(self->reading->input, at, wanted);
    memset(at + got, 0, SPF_SCAN_PADDING);
    into->bytes.length += got;
    into->chunk.text = spf_buffer_text(&into->bytes);
    into->chunk.is_last = got < wanted;
    into->chunk.is_cut = got < wanted && spf_input_damage(self->reading->input);
    return true;
}

static spf_status take_chunk(void *context, unsigned index, bool *is_last, spf_error *error)
{
    chunker *self = context;
    const spf_decoder *decoder = self->decoder;
    slot *into = &self->slots[index];
    spf_chunk *chunk = &into->chunk;
    if (!equip(self, chunk))
        return spf_fail_memory(error);
    chunk->offset = self->offset;
    chunk->line_count = 0;
    into->bytes.length = 0;
    spf_buffer_add(&into->bytes, spf_buffer_text(&self->carry));

    size_t whole = 0;
    do {
        if (into->bytes.length > decoder->unit_limit)
            return SPF_FAIL(error, SPF_ERR_LIMIT,
                            "%s, byte %" PRIu64 ": a %s is longer than the limit of %zu MB",
                            spf_input_name(self->reading->input), self->offset, decoder->unit,
                            decoder->unit_limit >> 20);
        size_t more = SPF_MIN(into->bytes.length, decoder->unit_limit - into->bytes.length);
        if (!read_more(self, into, SPF_MAX(more, SPF_CHUNK_SIZE)))
            return spf_fail_memory(error);
        whole = decoder->split(decoder->context, chunk);
    } while (whole == 0 && !chunk->is_last);

    self->carry.length = 0;
    spf_buffer_add(&self->carry, spf_text_after(chunk->text, whole));
    chunk->text.length = whole;
    self->offset += whole;
    *is_last = chunk->is_last;
    return self->carry.failed ? spf_fail_memory(error) : SPF_OK;
}

static spf_status decode_chunk(void *context, unsigned index, spf_error *error)
{
    chunker *self = context;
    spf_chunk *chunk = &self->slots[index].chunk;
    self->decoder->decode(self->decoder->context, chunk);
    spf_sink_seal(chunk->sink);
    return spf_store_status(self->reading->ingest->trace->store, error);
}

static spf_status commit_chunk(void *context, unsigned index, spf_error *error)
{
    chunker *self = context;
    spf_chunk *chunk = &self->slots[index].chunk;
    if (self->decoder->settle)
        SPF_TRY(self->decoder->settle(self->decoder->context, chunk, error));
    spf_sink_commit(chunk->sink, self->lines);
    self->lines += chunk->line_count;
    return SPF_OK;
}

spf_status spf_read_chunks(const spf_reading *reading, const spf_decoder *decoder, spf_error *error)
{
    unsigned slot_count = spf_pipeline_slots(reading->threads);
    chunker self = {
        .reading = reading,
        .decoder = decoder,
        .slots = calloc(slot_count, sizeof(slot)),
        .offset = spf_input_offset(reading->input),
        .lines = reading->lines_before,
    };
    if (!self.slots)
        return spf_fail_memory(error);
    spf_pipeline pipeline = {&self, reading->threads, take_chunk, decode_chunk, commit_chunk};
    spf_status status = spf_pipeline_run(&pipeline, error);
    for (unsigned i = 0; i < slot_count; i++) {
        spf_chunk *chunk = &self.slots[i].chunk;
        if (chunk->state && decoder->free_state)
            decoder->free_state(chunk->state);
        free(chunk->state);
        spf_sink_destroy(chunk->sink);
        spf_buffer_free(&self.slots[i].bytes);
    }
    spf_buffer_free(&self.carry);
    free(self.slots);
    return status;
}
