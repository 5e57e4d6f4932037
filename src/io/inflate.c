/* gzip, zlib and a zip's members, through ISA-L. */
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

#include "io/decoders.h"
#include "io/recovery.h"

enum {
    /* ISA-L loses its place in a gzip header that comes in pieces. */
    HEADER_ROOM = 8 * 1024,
    MAGIC_SIZE = 4,
    LARGEST_STEP = 1 << 30, /* it counts in 32 bits */
};

typedef struct inflater {
    spf_frame_walk members;
    uint32_t wrapper; /* ISAL_GZIP, ISAL_ZLIB or ISAL_DEFLATE */
    int result;       /* ISA-L's last */
    size_t held;      /* input that it has taken, but may prove to have only looked ahead at */
    struct inflate_state state;
} inflater;

bool spf_is_gzip(spf_text head)
{
    return spf_starts_with(head, SPF_TEXT("\x1f\x8b"));
}

/* Strict enough to be rare in compressed bytes: the method is deflate, and no flag is unknown. */
static bool is_gzip_member(spf_text ahead)
{
    return spf_is_gzip(ahead) && ahead.data[2] == 8 && (ahead.data[3] & 0xe0) == 0;
}

/* Only the usual 32 KB window: headers that name a smaller one look too much like text. */
bool spf_is_zlib(spf_text head)
{
    static const uint8_t levels[] = {0x01, 0x5e, 0x9c, 0xda};
    return head.length >= 2 && head.data[0] == 0x78 && memchr(levels, head.data[1], sizeof levels);
}

static void start_member(inflater *self)
{
    isal_inflate_init(&self->state);
    self->state.crc_flag = self->wrapper;
    self->result = ISAL_DECOMP_OK;
    self->held = 0;
    spf_input_peek(self->members.outer, HEADER_ROOM);
}

static const char *describe(int result)
{
    switch (result) {
    case ISAL_INCORRECT_CHECKSUM:
        return "wrong checksum";
    case ISAL_INVALID_WRAPPER:
    case ISAL_UNSUPPORTED_METHOD:
    case ISAL_NEED_DICT:
        return "bad header";
    default:
        return "bad block";
    }
}

/* When ISA-L meets a fault, good bytes may still wait in its window. */
static size_t salvage(struct inflate_state *state, char *out, size_t capacity)
{
    size_t waiting = (size_t)SPF_MAX(state->tmp_out_valid - state->tmp_out_processed, 0);
    size_t length = SPF_MIN(waiting, capacity);
    memcpy(out, state->tmp_out_buffer + state->tmp_out_processed, length);
    state->tmp_out_processed += (int32_t)length;
    return length;
}

static size_t inflate_some(inflater *self, spf_text ahead, char *out, size_t capacity)
{
    struct inflate_state *state = &self->state;
    state->next_in = (uint8_t *)ahead.data;
    state->avail_in = (uint32_t)SPF_MIN(ahead.length, LARGEST_STEP);
    state->next_out = (uint8_t *)out;
    state->avail_out = (uint32_t)SPF_MIN(capacity, LARGEST_STEP);
    self->result = isal_inflate(state);

    size_t taken = self->held + (size_t)((const char *)state->next_in - ahead.data);
    bool is_finished = state->block_state == ISAL_BLOCK_FINISH;
    size_t look_ahead = is_finished ? (size_t)state->read_in_length / 8 : sizeof state->read_in;
    self->held = SPF_MIN(look_ahead, taken);
    spf_input_skip(self->members.outer, taken - self->held);
    return (size_t)((char *)state->next_out - out);
}

static bool has_member_ended(const inflater *self)
{
    return self->result != ISAL_DECOMP_OK || self->state.block_state == ISAL_BLOCK_FINISH;
}

static spf_status read_inflated(void *context, char *out, size_t capacity, size_t *length,
                                spf_error *error)
{
    inflater *self = context;
    for (;;) {
        if (self->result != ISAL_DECOMP_OK) {
            *length = salvage(&self->state, out, capacity);
            if (*length > 0)
                return SPF_OK;
            spf_frame_walk_note_corrupt(&self->members, describe(self->result));
        }
        if (has_member_ended(self)) {
            if (!spf_frame_walk_next(&self->members))
                return spf_frame_walk_end(&self->members, false, error);
            start_member(self);
            if ((*length = spf_frame_walk_fill_gap(&self->members, out)))
                return SPF_OK;
        }
        spf_text ahead =
            spf_text_after(spf_input_peek(self->members.outer, self->held + 1), self->held);
        *length = inflate_some(self, ahead, out, capacity);
        if (*length > 0)
            return SPF_OK;
        if (ahead.length == 0 && !has_member_ended(self))
            return spf_frame_walk_end(&self->members, true, error);
    }
}

static spf_status open_inflater(const spf_frame_walk *members, uint32_t wrapper,
                                spf_byte_source *source, spf_error *error)
{
    inflater *self = calloc(1, sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    self->members = *members;
    self->wrapper = wrapper;
    start_member(self);
    *source = (spf_byte_source){self, read_inflated, free};
    return SPF_OK;
}

spf_status spf_decode_gzip(spf_input *outer, spf_byte_source *source, spf_error *error)
{
    spf_frame_walk members = {
        .outer = outer, .format = "gzip", .header = {MAGIC_SIZE, is_gzip_member}};
    return open_inflater(&members, ISAL_GZIP, source, error);
}

spf_status spf_decode_zlib(spf_input *outer, spf_byte_source *source, spf_error *error)
{
    return open_inflater(&(spf_frame_walk){.outer = outer, .format = "zlib"}, ISAL_ZLIB, source,
                         error);
}

spf_status spf_decode_leading_zlib(spf_input *outer, spf_byte_source *source, spf_error *error)
{
    spf_frame_walk members = {.outer = outer, .format = "zlib", .leaves_rest = true};
    return open_inflater(&members, ISAL_ZLIB, source, error);
}

spf_status spf_decode_zip_deflate(spf_input *outer, spf_byte_source *source, spf_error *error)
{
    spf_frame_walk members = {.outer = outer, .format = "zip", .leaves_rest = true};
    return open_inflater(&members, ISAL_DEFLATE, source, error);
}
