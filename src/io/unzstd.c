/* Zstandard. */
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "io/decoders.h"
#include "io/recovery.h"

enum {
    MAGIC_SIZE = 4,
    BLOCK_HEADER_SIZE = 3,
    USUAL_WINDOW_LOG = 27,   /* the most that zstd itself reads without being told */
    LARGEST_WINDOW_LOG = 31, /* as `zstd --long=31` writes */
};

typedef struct unzstd {
    spf_frame_walk frames;
    ZSTD_DCtx *decoder;
    size_t expected; /* the bytes that the decoder wants next; 0 between frames */
    bool may_hold_output;
    int window_log;
} unzstd;

bool spf_is_zstd(spf_text head)
{
    bool is_skippable_frame = head.length >= MAGIC_SIZE && (head.data[0] & 0xf0) == 0x50 &&
                              memcmp(head.data + 1, "\x2a\x4d\x18", 3) == 0;
    return is_skippable_frame || spf_starts_with(head, SPF_TEXT("\x28\xb5\x2f\xfd"));
}

/*
 * A call that fails does not say what it wrote first. So one that drains a decoded block gets no
 * input, and one that decodes a block does not get the next one's header, which `expected` counts.
 */
static spf_text next_input(const unzstd *self)
{
    if (self->may_hold_output)
        return SPF_TEXT("");
    spf_text ahead = spf_input_peek(self->frames.outer, 1);
    ahead.length = SPF_MIN(
        ahead.length, self->expected > BLOCK_HEADER_SIZE ? self->expected - BLOCK_HEADER_SIZE : 1);
    return ahead;
}

static spf_status read_unzstd(void *context, char *out, size_t capacity, size_t *length,
                              spf_error *error)
{
    unzstd *self = context;
    ZSTD_outBuffer to = {.size = capacity};
    to.dst = out;
    while (to.pos == 0) {
        if (self->expected == 0 && !spf_frame_walk_next(&self->frames))
            return spf_frame_walk_end(&self->frames, false, error);
        if ((*length = spf_frame_walk_fill_gap(&self->frames, out))) {
            self->expected = 1;
            return SPF_OK;
        }
        spf_text ahead = next_input(self);
        if (ahead.length == 0 && !self->may_hold_output)
            return spf_frame_walk_end(&self->frames, true, error);

        ZSTD_inBuffer from = {ahead.data, ahead.length, 0};
        size_t result = ZSTD_decompressStream(self->decoder, &to, &from);
        if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
            return SPF_FAIL(error, SPF_ERR_MEMORY, "%s: out of memory for its zstd window",
                            spf_input_name(self->frames.outer));
        if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge &&
            self->window_log < LARGEST_WINDOW_LOG)
            return SPF_FAIL(error, SPF_ERR_LIMIT,
                            "%s: its zstd window is over %d MB, and so over --memory; raise that, "
                            "or decompress it into a pipe",
                            spf_input_name(self->frames.outer), 1 << (self->window_log - 20));
        if (ZSTD_isError(result)) {
            spf_frame_walk_note_corrupt(&self->frames, ZSTD_getErrorName(result));
            ZSTD_DCtx_reset(self->decoder, ZSTD_reset_session_only);
            result = 0;
        }
        spf_input_skip(self->frames.outer, from.pos);
        self->expected = result;
        self->may_hold_output = result != 0 && to.pos == to.size;
    }
    *length = to.pos;
    return SPF_OK;
}

static void close_unzstd(void *context)
{
    unzstd *self = context;
    ZSTD_freeDCtx(self->decoder);
    free(self);
}

void spf_zstd_limit_window(spf_byte_source source, uint64_t memory)
{
    unzstd *self = source.context;
    self->window_log = USUAL_WINDOW_LOG;
    while (self->window_log < LARGEST_WINDOW_LOG && memory >> (self->window_log + 1))
        self->window_log++;
    ZSTD_DCtx_setParameter(self->decoder, ZSTD_d_windowLogMax, self->window_log);
}

spf_status spf_decode_zstd(spf_input *outer, spf_byte_source *source, spf_error *error)
{
    unzstd *self = calloc(1, sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    self->frames =
        (spf_frame_walk){.outer = outer, .format = "zstd", .header = {MAGIC_SIZE, spf_is_zstd}};
    self->expected = 1;
    self->decoder = ZSTD_createDCtx();
    if (!self->decoder) {
        free(self);
        return spf_fail_memory(error);
    }
    *source = (spf_byte_source){self, read_unzstd, close_unzstd};
    spf_zstd_limit_window(*source, UINT64_MAX);
    return SPF_OK;
}
