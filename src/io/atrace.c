/*
 * `atrace -z` prints progress text, "TRACE:", a newline and a zlib stream. An old `adb shell` puts
 * one or two CRs before every LF, in the zlib stream too; the newline after "TRACE:" shows how
 * many.
 */
#include <stdlib.h>

#include "io/decoders.h"
#include "io/recovery.h"

#define MARKER_LINE SPF_TEXT("TRACE:\n")

typedef struct atrace {
    spf_input *outer;
    size_t added_returns;
    spf_input *unmangled;
    spf_byte_source inflated; /* all zero if the capture is not compressed */
} atrace;

typedef struct preamble {
    size_t length; /* 0 if there is none */
    size_t added_returns;
} preamble;

static preamble find_preamble(spf_text head)
{
    const spf_text marker = SPF_TEXT("TRACE:");
    spf_text rest = head;
    for (const char *found; (found = spf_text_find(rest, marker));) {
        if (!spf_is_console_text(spf_text_between(rest.data, found)))
            break;
        rest = spf_text_between(found + marker.length, spf_text_end(head));
        size_t returns = 0;
        while (returns < 2 && spf_take_prefix(&rest, SPF_TEXT("\r")))
            returns++;
        if (spf_take_prefix(&rest, SPF_TEXT("\n")) && spf_is_zlib(rest))
            return (preamble){head.length - rest.length, returns};
    }
    return (preamble){0};
}

bool spf_is_compressed_atrace(spf_text head)
{
    return find_preamble(head).length > 0;
}

static spf_status read_unmangled(void *context, char *out, size_t capacity, size_t *length,
                                 spf_error *error)
{
    const atrace *self = context;
    spf_text newline = spf_text_after(SPF_TEXT("\r\r\n"), 2 - self->added_returns);
    while (*length < capacity) {
        spf_text ahead = spf_input_peek(self->outer, newline.length);
        if (ahead.length == 0)
            break;
        if (spf_starts_with(ahead, newline)) {
            out[(*length)++] = '\n';
            spf_input_skip(self->outer, newline.length);
            continue;
        }
        size_t count = SPF_MIN(ahead.length, capacity - *length);
        const char *next = memchr(ahead.data + 1, newline.data[0], count - 1);
        if (next)
            count = (size_t)(next - ahead.data);
        memcpy(out + *length, ahead.data, count);
        *length += count;
        spf_input_skip(self->outer, count);
    }
    return *length > 0 ? SPF_OK : spf_input_pass_on_ending(self->outer, error);
}

static bool is_marker_line(spf_text ahead)
{
    return spf_starts_with(ahead, MARKER_LINE);
}

static void end_capture(atrace *self)
{
    if (self->inflated.close)
        self->inflated.close(self->inflated.context);
    self->inflated = (spf_byte_source){0};
}

/* Old versions write stale bytes after the zlib stream, so only a further capture counts there. */
static spf_status read_captures(void *context, char *out, size_t capacity, size_t *length,
                                spf_error *error)
{
    atrace *self = context;
    while (self->inflated.read) {
        SPF_TRY(self->inflated.read(self->inflated.context, out, capacity, length, error));
        if (*length > 0)
            return SPF_OK;
        if (!spf_seek_header(self->unmangled, (spf_header){MARKER_LINE.length, is_marker_line}, 0))
            return spf_input_pass_on_ending(self->unmangled, error);
        spf_input_skip(self->unmangled, MARKER_LINE.length);
        end_capture(self);
        if (spf_is_zlib(spf_input_peek(self->unmangled, 2)))
            SPF_TRY(spf_decode_leading_zlib(self->unmangled, &self->inflated, error));
    }
    *length = spf_input_read(self->unmangled, out, capacity);
    return *length > 0 ? SPF_OK : spf_input_pass_on_ending(self->unmangled, error);
}

static void close_atrace(void *context)
{
    atrace *self = context;
    end_capture(self);
    spf_input_close(self->unmangled);
    free(self);
}

spf_status spf_decode_atrace(spf_input *outer, spf_byte_source *source, spf_error *error)
{
    atrace *self = malloc(sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    preamble found = find_preamble(spf_peek_head(outer));
    spf_input_skip(outer, found.length);
    *self = (atrace){.outer = outer, .added_returns = found.added_returns};
    spf_status status =
        spf_input_create(spf_input_name(outer), (spf_byte_source){self, read_unmangled, NULL},
                         &self->unmangled, error);
    if (status == SPF_OK)
        status = spf_decode_leading_zlib(self->unmangled, &self->inflated, error);
    if (status == SPF_OK)
        *source = (spf_byte_source){self, read_captures, close_atrace};
    else
        close_atrace(self);
    return status;
}
