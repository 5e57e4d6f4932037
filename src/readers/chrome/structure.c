#include "readers/chrome/structure.h"

#include "base/console.h"
#include "base/garbage.h"
#include "readers/chrome/metadata.h"
#include "readers/chrome/phases.h"
#include "readers/json/values.h"
#include "readers/systrace/process_dump.h"

#define LONGEST_CONSOLE_LINE ((size_t)256)

/* Each step returns where to go on from, or NULL to wait for more text. */
typedef struct passage {
    spf_chrome_decoder *decoder;
    const char *end;
    bool is_final;
    bool is_at_kernel_text;
} passage;

static const char *item_end(const passage *self, const char *at)
{
    return at + SPF_MIN((size_t)(self->end - at), SPF_CHROME_MAX_ITEM);
}

static const char *lose_place(passage *self, const char *at, const spf_diagnostic_kind *kind,
                              const char *detail)
{
    if (!self->decoder->position.is_lost) {
        spf_chrome_report(self->decoder, kind, detail);
        self->decoder->position.is_in_other_text = kind == &spf_json_other_text;
    }
    self->decoder->position.is_lost = true;
    return at + 1;
}

/* An array need not be closed before the next prompt, so a console's line is no damage. */
static const char *skip_stray_text(passage *self, const char *at)
{
    const spf_chrome_position *position = &self->decoder->position;
    if (!position->has_begun || position->is_lost)
        return lose_place(self, at, &spf_json_other_text, "");
    spf_text rest = {at, SPF_MIN((size_t)(self->end - at), LONGEST_CONSOLE_LINE)};
    spf_text line = spf_take_until(&rest, '\n');
    bool has_json = memchr(line.data, '{', line.length) || memchr(line.data, '}', line.length);
    if (has_json || line.length == LONGEST_CONSOLE_LINE)
        return lose_place(self, at, &spf_json_damaged, "");
    if (!self->is_final && spf_text_end(line) == self->end)
        return NULL;
    if (!spf_is_console_line(line))
        return lose_place(self, at, &spf_json_damaged, "");
    spf_chrome_report(self->decoder, &spf_json_other_text, "");
    return spf_text_end(line);
}

/*
 * The search starts again just inside what failed, and not where it failed: an event that was cut
 * short seems to hold the whole events that follow it.
 */
static const char *after_failed_scan(passage *self, const char *at)
{
    const spf_json_scanner *scanner = &self->decoder->parser.scanner;
    const char *given_up = scanner->deep_failure ? scanner->deep_failure : at;
    if (scanner->too_deep)
        return lose_place(self, given_up, &spf_json_past_limit, "nested more than 256 deep");
    if (!scanner->ran_out)
        return lose_place(self, given_up, &spf_json_damaged, "");
    if ((size_t)(self->end - at) >= SPF_CHROME_MAX_ITEM)
        return lose_place(self, given_up, &spf_json_past_limit, "larger than 256 MB");
    return self->is_final ? lose_place(self, given_up, &spf_json_cut_short, "") : NULL;
}

static const char *enter_document(passage *self, const char *at)
{
    spf_chrome_position *position = &self->decoder->position;
    *position = (spf_chrome_position){.stretch = position->stretch,
                                      .is_trace = position->is_trace,
                                      .has_begun = true,
                                      .in_document = true};
    return at + 1;
}

static const char *after_failed_event(passage *self, const char *at)
{
    const spf_event_parser *parser = &self->decoder->parser;
    if (parser->is_document)
        return enter_document(self, at);
    if (parser->is_too_wide)
        return lose_place(self, at, &spf_json_past_limit, "more than 1048576 keys");
    if (parser->event.members.count == 0 && !parser->scanner.ran_out)
        return skip_stray_text(self, at);
    return after_failed_scan(self, at);
}

static const char *after_object_without_phase(passage *self, const char *at, const char *stop)
{
    const spf_chrome_position *position = &self->decoder->position;
    const spf_chrome_event *event = &self->decoder->parser.event;
    /* A trace may come wrapped, as in the reply to a remote call. */
    const char *inner =
        position->is_trace ? NULL : spf_text_find(event->text, SPF_TEXT("\"traceEvents\""));
    if (inner) {
        lose_place(self, at, &spf_json_other_text, "");
        return inner;
    }
    if (position->is_lost || event->members.count == 0)
        return stop;
    if (!position->in_array && !position->in_document && !spf_event_field_of(event, SPF_FIELD_TS))
        return enter_document(self, at);
    spf_chrome_report(self->decoder, &spf_json_event_unusable, "no ph");
    return stop;
}

static const char *read_object(passage *self, const char *at)
{
    spf_chrome_decoder *decoder = self->decoder;
    const char *stop = spf_parse_event(&decoder->parser, at, item_end(self, at));
    if (!stop)
        return after_failed_event(self, at);
    if (!spf_chrome_field(decoder, SPF_FIELD_PH))
        return after_object_without_phase(self, at, stop);
    decoder->position.is_trace = decoder->position.has_begun = true;
    decoder->position.is_lost = false;
    if (decoder->position.has_skipped_event) {
        decoder->position.has_skipped_event = false;
        decoder->position.stretch = spf_next_stretch(decoder->position.stretch);
    }
    if (decoder->parser.scanner.repairs)
        spf_chrome_report_repairs(decoder, decoder->parser.scanner.repairs);
    spf_chrome_emit_event(decoder);
    return stop;
}

static void read_process_dump(spf_chrome_decoder *decoder, const spf_json_value *value)
{
    spf_buffer *dump = &decoder->text;
    dump->length = 0;
    spf_buffer_add(dump, spf_json_text(&decoder->parser.scanner, value));
    char *padding = spf_buffer_reserve(dump, SPF_SCAN_PADDING);
    if (!padding)
        return;
    memset(padding, 0, SPF_SCAN_PADDING);
    spf_read_process_dump(decoder->sink, spf_buffer_text(dump));
}

static const char *read_member(passage *self, const char *at)
{
    spf_chrome_decoder *decoder = self->decoder;
    spf_json_scanner *scanner = &decoder->parser.scanner;
    spf_json_start(scanner, item_end(self, at));
    spf_json_value key;
    spf_json_value value;
    const char *start = spf_json_scan_key(scanner, at, &key);
    if (!start)
        return after_failed_scan(self, at);
    spf_name name = spf_json_name(scanner, &key);
    spf_text text = spf_sink_text(decoder->sink, name);
    decoder->position.is_trace |= spf_is_data_key(text);
    bool holds_events = spf_text_equals(text, SPF_TEXT("traceEvents"));
    if (holds_events && *start == '[')
        return start;
    self->is_at_kernel_text = *start == '"' && spf_text_equals(text, SPF_TEXT("systemTraceEvents"));
    if (self->is_at_kernel_text)
        return start + 1;
    const char *stop = spf_json_scan_value(scanner, start, &value);
    if (!stop)
        return after_failed_scan(self, at);
    if (holds_events && value.type != SPF_JSON_NULL)
        return lose_place(self, at, &spf_json_damaged, "traceEvents is not an array");
    spf_chrome_report_repairs(decoder, scanner->repairs);
    if (value.type == SPF_JSON_STRING && spf_text_equals(text, SPF_TEXT("androidProcessDump")))
        read_process_dump(decoder, &value);
    else if (!spf_is_data_key(text) || value.type != SPF_JSON_NULL)
        spf_chrome_take_member(decoder, name, &value);
    return stop;
}

/* While lost, a string is a key of the document only if it is one of the usual ones. */
static const char *try_known_key(passage *self, const char *at)
{
    static const char *const keys[] = {
        "\"traceEvents\"", "\"systemTraceEvents\"", "\"androidProcessDump\"", "\"metadata\"",
        "\"otherData\"",   "\"stackFrames\"",       "\"displayTimeUnit\"",
    };
    spf_text rest = spf_text_between(at, self->end);
    for (size_t i = 0; i < SPF_COUNT(keys); i++) {
        spf_text key = spf_text_of(keys[i]);
        if (!self->is_final && rest.length < key.length && spf_starts_with(key, rest))
            return NULL;
        if (spf_starts_with(rest, key)) {
            spf_chrome_position *position = &self->decoder->position;
            position->is_lost = position->in_array = false;
            position->has_begun = position->in_document = true;
            return at;
        }
    }
    return at + 1;
}

static bool starts_with_key(spf_text text, spf_text quoted_key)
{
    return spf_take_prefix(&text, quoted_key) &&
           spf_starts_with(spf_trim_start(text), SPF_TEXT(":"));
}

/* Text above the first whole event may prove to be no title, but what is left of other events. */
static void check_other_text(const passage *self, const char *at)
{
    spf_text rest = {at, SPF_MIN((size_t)(self->end - at), (size_t)128)};
    if (starts_with_key(rest, SPF_TEXT("\"ph\"")) || starts_with_key(rest, SPF_TEXT("\"ts\"")) ||
        starts_with_key(rest, SPF_TEXT("\"args\"")) || (!*at && spf_has_hole(rest))) {
        spf_chrome_report(self->decoder, &spf_json_damaged, "");
        self->decoder->position.is_in_other_text = false;
    }
}

static const char *search(passage *self, const char *at)
{
    /* Plain words between events, such as a program's other output, cost none. */
    if (*at == '"' || *at == '}' || (uint8_t)*at < '\t')
        self->decoder->position.has_skipped_event |= self->decoder->position.has_begun;
    if (self->decoder->position.is_in_other_text && !self->decoder->position.is_trace)
        check_other_text(self, at);
    if (*at == '"')
        return try_known_key(self, at);
    if (*at == '{')
        return read_object(self, at);
    /* Noise above a bare array must not hide its bracket. */
    if (*at == '[' && !self->decoder->position.has_begun)
        self->decoder->position.in_array = true;
    return at + 1;
}

static const char *read_punctuation(passage *self, const char *at)
{
    spf_chrome_position *position = &self->decoder->position;
    if (*at == '[' || *at == ']')
        position->in_array = *at == '[';
    else if (*at == '}' && position->in_document && !position->in_array)
        position->in_document = false;
    else
        return skip_stray_text(self, at);
    if (*at != '[' && !position->in_document)
        position->has_begun = false;
    return at + 1;
}

static const char *skip_byte_order_mark(passage *self, const char *at)
{
    const spf_text mark = SPF_TEXT("\xEF\xBB\xBF");
    spf_text rest = spf_text_between(at, self->end);
    if (rest.length < mark.length && !self->is_final)
        return NULL;
    return spf_starts_with(rest, mark) ? at + mark.length : skip_stray_text(self, at);
}

static inline const char *step(passage *self, const char *at)
{
    const spf_chrome_position *position = &self->decoder->position;
    if (position->is_lost)
        return search(self, at);
    if (*at == '{')
        return read_object(self, at);
    if (*at == '"' && position->in_document && !position->in_array)
        return read_member(self, at);
    return *at == '\xEF' ? skip_byte_order_mark(self, at) : read_punctuation(self, at);
}

spf_chrome_progress spf_chrome_decode(spf_chrome_decoder *decoder, spf_text text, uint64_t offset,
                                      bool is_final)
{
    passage self = {decoder, spf_text_end(text), is_final, false};
    const char *at = text.data;
    while (at < self.end && !self.is_at_kernel_text && !decoder->needs_order) {
        if (*at == ',' || spf_is_space(*at)) {
            at++;
            continue;
        }
        decoder->offset = offset + (uint64_t)(at - text.data);
        const char *next = step(&self, at);
        if (!next)
            break;
        at = next;
    }
    spf_chrome_decoder_check(decoder);
    return (spf_chrome_progress){(size_t)(at - text.data), self.is_at_kernel_text};
}
