#include "readers/chrome/kernel_text.h"

#include "readers/json/scanner.h"

#define VIEW_SIZE ((size_t)64 * 1024)

/* An escape, or what follows a quote, is read only when this much is in view. */
#define LOOK_AHEAD ((size_t)64)

typedef struct unescaper {
    spf_chrome_stream *stream;
    bool is_closed;
    bool is_cut_short;
    bool had_stray_quote;
    spf_text ready; /* unescaped, and not yet given */
    char bytes[VIEW_SIZE + 16];
} unescaper;

/* One quote that nobody escaped must not cost all the text after it. */
static bool closes_string(const char *quote, const char *end)
{
    spf_text rest =
        spf_trim_start((spf_text){quote + 1, SPF_MIN((size_t)(end - quote), LOOK_AHEAD) - 1});
    if (spf_take_prefix(&rest, SPF_TEXT(",")))
        rest = spf_trim_start(rest);
    return rest.length == 0 || rest.data[0] == '}' ||
           (rest.data[0] == '"' && rest.data > quote + 1);
}

static void unescape_more(unescaper *self)
{
    spf_text view = spf_chrome_stream_view(self->stream, VIEW_SIZE);
    const char *end = spf_text_end(view);
    const char *limit = view.length < VIEW_SIZE ? end : end - LOOK_AHEAD;
    const char *at = view.data;
    char *out = self->bytes;
    self->is_closed = self->is_cut_short = view.length == 0;
    while (at < limit && !self->is_closed) {
        uint32_t stops = spf_match16(at, '\\') | spf_match16(at, '"');
        size_t plain = SPF_MIN((size_t)__builtin_ctz(stops | 1U << 16), (size_t)(limit - at));
        memcpy(out, at, 16);
        at += plain;
        out += plain;
        if (at < limit && *at == '\\') {
            spf_text rest = spf_text_between(at, end);
            out = spf_json_put_unescaped(out, &rest);
            at = rest.data;
        } else if (at < limit && *at == '"') {
            self->is_closed = closes_string(at++, end);
            self->had_stray_quote |= !self->is_closed;
            *out = '"';
            out += !self->is_closed;
        }
    }
    spf_chrome_stream_skip(self->stream, (size_t)(at - view.data));
    self->ready = spf_text_between(self->bytes, out);
}

static spf_status read_unescaped(void *context, char *out, size_t capacity, size_t *length,
                                 spf_error *error)
{
    unescaper *self = context;
    while (self->ready.length == 0 && !self->is_closed)
        unescape_more(self);
    *length = SPF_MIN(self->ready.length, capacity);
    memcpy(out, self->ready.data, *length);
    self->ready = spf_text_after(self->ready, *length);
    return self->is_cut_short ? SPF_FAIL(error, SPF_ERR_FORMAT, "the string is cut short") : SPF_OK;
}

spf_status spf_chrome_read_kernel_text(const spf_reading *reading, spf_chrome_stream *stream,
                                       bool *had_stray_quote, spf_error *error)
{
    unescaper *self = calloc(1, sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    self->stream = stream;
    self->ready.data = self->bytes;
    spf_reading part = *reading;
    SPF_TRY(spf_input_create(spf_input_name(reading->input),
                             (spf_byte_source){self, read_unescaped, free}, &part.input, error));
    spf_status status = SPF_OK;
    if (spf_input_peek(part.input, 1).length)
        status = spf_ftrace_reader.read(&part, error);
    if (status == SPF_OK)
        status = spf_input_status(part.input, error);
    while (status == SPF_OK && !self->is_closed)
        unescape_more(self);
    *had_stray_quote = self->had_stray_quote;
    spf_input_close(part.input);
    return status;
}
