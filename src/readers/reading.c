/* Running a reader, and the calls by which one from a plugin gets its input. */
#include <inttypes.h>

#include "readers/emitter.h"
#include "readers/lines.h"

static const spf_diagnostic_kind line_unread = {
    "line_unreadable", SPF_DAMAGE, "A line did not fit the file's format. It was skipped."};

const spf_diagnostic_kind spf_text_before_capture = {
    "text_before_capture", SPF_NOTE,
    "Lines above the capture, such as a console's output, were skipped."};

const spf_diagnostic_kind spf_console_line = {
    "console_line", SPF_NOTE, "A shell's prompt, or another line of a console's own, was skipped."};

const spf_diagnostic_kind spf_last_line_unended = {
    "last_line_unended", SPF_WARNING,
    "The text ends with no line ending. Its last event was taken as whole, but if the file was cut "
    "there, a name or number is short."};

/* A copy, so that it can end with the NUL that sscanf and strtol need. */
static bool terminate(spf_emitter *emitter, spf_text *line)
{
    emitter->line.length = 0;
    char *copy = spf_buffer_reserve(&emitter->line, line->length + 1);
    if (!copy) {
        spf_sink_fail_memory(emitter->sink);
        return false;
    }
    *spf_put_text(copy, *line) = '\0';
    line->data = copy;
    return true;
}

static void decode_lines(void *context, spf_lines *lines)
{
    const spf_reader *reader = context;
    spf_emitter emitter = {.sink = lines->sink};
    spf_text line;
    while (spf_next_line(lines, &line) && terminate(&emitter, &line)) {
        emitter.place.line = lines->number;
        if (!reader->read_line(&emitter, line))
            spf_emit_diagnostic(&emitter, &line_unread, SPF_NO_DETAIL);
        else if (lines->number == lines->count)
            spf_emit_diagnostic(&emitter, &spf_last_line_unended, SPF_NO_DETAIL);
        /* Nothing may pass from line to line, or it would depend on where chunks are cut. */
        spf_args_discard(&emitter.sink->args);
        emitter.has_span = false;
    }
    spf_buffer_free(&emitter.line);
}

spf_emitter *spf_reading_emitter(const spf_reading *reading)
{
    return reading->emitter;
}

/* With its ending. Empty at the end of the input, past the limit, or if it is known to be cut. */
static spf_text peek_line(const spf_reading *reading)
{
    spf_emitter *emitter = reading->emitter;
    if (!emitter->line_ending)
        emitter->line_ending = spf_line_ending(spf_peek_head(reading->input));
    for (size_t searched = 0; searched <= SPF_MAX_LINE;) {
        spf_text ahead = spf_input_peek(reading->input, 2 * searched + 1);
        const char *end =
            memchr(ahead.data + searched, emitter->line_ending, ahead.length - searched);
        if (end)
            return spf_text_between(ahead.data, end + 1);
        if (ahead.length == searched)
            return spf_input_damage(reading->input) ? SPF_TEXT("") : ahead;
        searched = ahead.length;
    }
    emitter->is_line_too_long = true;
    return SPF_TEXT("");
}

bool spf_reading_line(const spf_reading *reading, spf_text *line)
{
    spf_emitter *emitter = reading->emitter;
    do {
        *line = peek_line(reading);
        if (!line->length)
            return false;
        emitter->place = SPF_AT_LINE(++emitter->line_count);
        if (!spf_is_space(line->data[line->length - 1]))
            spf_emit_diagnostic(emitter, &spf_last_line_unended, SPF_NO_DETAIL);
        spf_input_skip(reading->input, line->length);
        *line = spf_trim_end(*line);
    } while (!line->length);
    return terminate(emitter, line);
}

size_t spf_reading_bytes(const spf_reading *reading, void *out, size_t count)
{
    reading->emitter->place = SPF_AT_BYTE(spf_input_offset(reading->input));
    return spf_input_read(reading->input, out, count);
}

spf_status spf_reading_fail(const spf_reading *reading, const char *cause, spf_error *error)
{
    const char *name = spf_input_name(reading->input);
    spf_place place = reading->emitter->place;
    if (place.line)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "%s:%" PRIu64 ": %s", name,
                        reading->lines_before + place.line, cause);
    return SPF_FAIL(error, SPF_ERR_FORMAT, "%s, byte %" PRIu64 ": %s", name, place.offset, cause);
}

static spf_status read_stream(const spf_reader *reader, spf_reading reading, spf_error *error)
{
    const char *name = spf_input_name(reading.input);
    spf_emitter emitter = {.sink = spf_sink_create(reading.ingest, reading.source)};
    if (!emitter.sink)
        return spf_fail_memory(error);
    reading.emitter = &emitter;
    spf_set_error(error, SPF_ERR_FORMAT, "%s: the reader '%s' failed", name, reader->name);
    spf_status status = reader->read(&reading, error);
    if (emitter.is_line_too_long)
        status = SPF_FAIL(error, SPF_ERR_LIMIT,
                          "%s:%" PRIu64 ": a line is longer than the limit of %zu MB", name,
                          reading.lines_before + emitter.line_count + 1, SPF_MAX_LINE >> 20);
    if (status == SPF_OK)
        spf_sink_commit(emitter.sink, reading.lines_before);
    spf_sink_destroy(emitter.sink);
    spf_buffer_free(&emitter.line);
    /* To a reader, a lack of memory may have looked like an early end. */
    SPF_TRY(spf_store_status(reading.ingest->trace->store, error));
    error->code = status;
    return status;
}

spf_status spf_run_reader(const spf_reader *reader, const spf_reading *reading, spf_error *error)
{
    if (reader->read)
        return read_stream(reader, *reading, error);
    spf_line_decoder decoder = {.context = (void *)reader, .decode = decode_lines};
    return spf_read_lines(reading, &decoder, error);
}
