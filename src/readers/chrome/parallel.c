/*
 * Chunks are cut where an event seems to end, and each is decoded as if the one before had ended
 * there. That is checked in order. When it does not hold, the run stops: what has been read ahead
 * goes back to the stream, for the caller to go on with.
 */
#include "readers/chrome/parallel.h"

#include "readers/chrome/structure.h"
#include "readers/chunks.h"

/* A chunk grows to hold an event, up to this. A larger one is left to the caller. */
#define LARGEST_CHUNK ((size_t)8 << 20)

typedef struct run {
    spf_chrome_stream *stream;
    spf_chrome_decoder *leader;
    spf_chrome_position position; /* at the start of every chunk */
    uint64_t offset;              /* of the first */
    atomic_bool has_stopped;
    bool is_at_kernel_text;
    spf_buffer read_ahead;
} run;

typedef struct slot {
    spf_chrome_progress progress;
    spf_chrome_decoder decoder;
} slot;

static spf_status read_until_stopped(void *context, char *out, size_t capacity, size_t *length,
                                     spf_error *error)
{
    (void)error;
    run *self = context;
    *length = self->has_stopped ? 0 : spf_chrome_stream_read(self->stream, out, capacity);
    return SPF_OK;
}

/* Quotes inside a string are escaped, so this is nearly always a key of an event. */
static const char *last_phase_key(const char *start, const char *end)
{
    while ((end = memrchr(start, 'h', (size_t)(end - start))) && end - start >= 2)
        if (memcmp(end - 2, "\"ph\"", 4) == 0)
            return end - 2;
    return NULL;
}

static uint32_t landmarks(const char *at)
{
    return spf_match16(at, '"') | spf_match16(at, '\\') | spf_match16(at, '{') |
           spf_match16(at, '}');
}

/* Just past the brace that closes the object which `at` is in; NULL if the text ends first. */
static const char *end_of_object(const char *at, const char *end)
{
    size_t depth = 1;
    bool in_string = false;
    const char *escaped = NULL;
    for (; at < end; at += 16) {
        for (uint32_t marks = landmarks(at); marks; marks &= marks - 1) {
            const char *mark = at + __builtin_ctz(marks);
            if (mark == escaped)
                continue;
            if (*mark == '\\')
                escaped = mark + 1;
            else if (*mark == '"')
                in_string = !in_string;
            else if (!in_string && (*mark == '{' ? ++depth : --depth) == 0)
                return mark < end ? mark + 1 : NULL;
        }
    }
    return NULL;
}

/* The opening brace of the object that `key` is in, if nothing nested lies between them. */
static const char *start_of_object(const char *start, const char *key)
{
    const char *brace = memrchr(start, '{', (size_t)(key - start));
    if (!brace || memchr(brace, '}', (size_t)(key - brace)) ||
        *spf_json_skip_space(brace + 1, key) != '"')
        return NULL;
    spf_text before = spf_trim_end(spf_text_between(start, brace));
    bool follows_event = before.length == 0 || spf_ends_with(before, SPF_TEXT("},")) ||
                         spf_ends_with(before, SPF_TEXT("}"));
    return follows_event ? brace : NULL;
}

/* Args lie on one side of the phase, so the event's other edge is near it, however large it is. */
static size_t guess_boundary(spf_text text)
{
    const char *key = spf_text_end(text);
    for (int tries = 0; tries < 3 && (key = last_phase_key(text.data, key)); tries++) {
        const char *edge = start_of_object(text.data, key);
        if (edge || (edge = end_of_object(key, spf_text_end(text))))
            return (size_t)(edge - text.data);
    }
    return 0;
}

static size_t split(void *context, spf_chunk *chunk)
{
    const run *self = context;
    spf_text text = chunk->text;
    if (chunk->is_last || self->has_stopped)
        return text.length;
    size_t boundary = guess_boundary(text);
    return boundary || text.length < LARGEST_CHUNK ? boundary : text.length;
}

static void decode_chunk(const run *self, spf_chunk *chunk, bool is_in_order)
{
    slot *state = chunk->state;
    spf_chrome_decoder *decoder = &state->decoder;
    spf_chrome_decoder_start(decoder, chunk->sink, self->leader->labels, self->leader->dialect);
    decoder->position = self->position;
    decoder->is_in_order = is_in_order;
    decoder->needs_order = false;
    state->progress = spf_chrome_decode(decoder, chunk->text, self->offset + chunk->offset, false);
}

static void decode(void *context, spf_chunk *chunk)
{
    const run *self = context;
    if (!self->has_stopped)
        decode_chunk(self, chunk, false);
}

static bool is_same_position(const spf_chrome_position *a, const spf_chrome_position *b)
{
    return a->time_shift == b->time_shift && a->is_trace == b->is_trace &&
           a->has_begun == b->has_begun && a->in_document == b->in_document &&
           a->in_array == b->in_array && a->is_lost == b->is_lost && a->stretch == b->stretch &&
           a->has_skipped_event == b->has_skipped_event;
}

static spf_status settle(void *context, spf_chunk *chunk, spf_error *error)
{
    run *self = context;
    const slot *state = chunk->state;
    size_t decoded = 0;
    if (self->has_stopped || state->decoder.needs_order)
        spf_sink_discard(chunk->sink);
    if (!self->has_stopped) {
        if (state->decoder.needs_order)
            decode_chunk(self, chunk, true);
        decoded = state->progress.length;
        self->leader->position = state->decoder.position;
        self->is_at_kernel_text = state->progress.is_at_kernel_text;
        self->has_stopped = decoded < chunk->text.length || self->is_at_kernel_text ||
                            !is_same_position(&state->decoder.position, &self->position);
    }
    spf_buffer_add(&self->read_ahead, spf_text_after(chunk->text, decoded));
    return self->read_ahead.failed ? spf_fail_memory(error) : SPF_OK;
}

static void free_slot(void *state)
{
    spf_chrome_decoder_free(&((slot *)state)->decoder);
}

spf_status spf_chrome_decode_in_parallel(const spf_reading *reading, spf_chrome_stream *stream,
                                         spf_chrome_decoder *leader, bool *is_at_kernel_text,
                                         spf_error *error)
{
    run self = {
        .stream = stream, .leader = leader, .position = leader->position, .offset = stream->offset};
    spf_reading part = *reading;
    SPF_TRY(spf_input_create(spf_input_name(reading->input),
                             (spf_byte_source){&self, read_until_stopped, NULL}, &part.input,
                             error));
    spf_decoder decoder = {.context = &self,
                           .state_size = sizeof(slot),
                           .unit = "event",
                           .unit_limit = SPF_CHROME_MAX_ITEM,
                           .split = split,
                           .decode = decode,
                           .settle = settle,
                           .free_state = free_slot};
    spf_status status = spf_read_chunks(&part, &decoder, error);
    if (status == SPF_OK)
        status = spf_input_status(part.input, error);
    spf_input_close(part.input);
    spf_chrome_stream_put_back(stream, self.read_ahead);
    *is_at_kernel_text = self.is_at_kernel_text;
    return status;
}
