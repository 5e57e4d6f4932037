#include "readers/lines.h"

#include "base/scan.h"

typedef struct line_reader {
    const spf_line_decoder *decoder;
    uint64_t start;
    char ending;
} line_reader;

typedef struct slot {
    spf_line_ends ends;
    spf_lines lines;
    void (*free_state)(void *state);
    max_align_t state[];
} slot;

static size_t split(void *context, spf_chunk *chunk)
{
    const line_reader *self = context;
    if (chunk->is_last && !chunk->is_cut)
        return chunk->text.length;
    const char *last = memrchr(chunk->text.data, self->ending, chunk->text.length);
    return last ? (size_t)(last + 1 - chunk->text.data) : 0;
}

bool spf_index_lines(spf_chunk *chunk, char ending, spf_line_ends *ends, spf_lines *lines)
{
    if (!SPF_RESERVE(*ends, chunk->text.length + 1)) {
        spf_sink_fail_memory(chunk->sink);
        return false;
    }
    chunk->line_count = spf_index_bytes(chunk->text, ending, ends->items);
    ends->items[chunk->line_count] = (uint32_t)chunk->text.length;
    *lines = (spf_lines){.sink = chunk->sink,
                         .text = chunk->text.data,
                         .ends = ends->items,
                         .count = chunk->line_count + 1};
    return true;
}

static void decode(void *context, spf_chunk *chunk)
{
    const line_reader *self = context;
    slot *own = chunk->state;
    own->free_state = self->decoder->free_state;
    if (!spf_index_lines(chunk, self->ending, &own->ends, &own->lines))
        return;
    own->lines.state = own->state;
    own->lines.is_first = chunk->offset == self->start;
    self->decoder->decode(self->decoder->context, &own->lines);
}

static spf_status settle(void *context, spf_chunk *chunk, spf_error *error)
{
    (void)error;
    const line_reader *self = context;
    slot *own = chunk->state;
    self->decoder->settle(self->decoder->context, &own->lines);
    return SPF_OK;
}

static void free_slot(void *state)
{
    slot *own = state;
    if (own->free_state)
        own->free_state(own->state);
    SPF_FREE(own->ends);
}

spf_status spf_read_lines(const spf_reading *reading, const spf_line_decoder *decoder,
                          spf_error *error)
{
    spf_text head = spf_peek_head(reading->input);
    line_reader self = {decoder, spf_input_offset(reading->input), spf_line_ending(head)};
    spf_decoder chunks = {
        .context = &self,
        .state_size = sizeof(slot) + decoder->state_size,
        .unit = "line",
        .unit_limit = SPF_MAX_LINE,
        .split = split,
        .decode = decode,
        .settle = decoder->settle ? settle : NULL,
        .free_state = free_slot,
    };
    return spf_read_chunks(reading, &chunks, error);
}
