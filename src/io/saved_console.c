#include "io/saved_console.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/console.h"
#include "io/decoders.h"

#define PIECE ((size_t)64 * 1024)
#define LONGEST_CODE ((size_t)300)

typedef struct console {
    spf_input *outer;
    bool is_within_line; /* of one that is longer than a piece */
    bool drops_codes;    /* of this line */
    spf_text ready;
    char cleaned[PIECE];
} console;

/* In a string, a field's value or a marker's name. */
static bool ends_within_name(spf_text text)
{
    bool is_quoted = false;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        is_quoted ^= c == '"';
        if (c == '=' || (c == '|' && i >= 2 && text.data[i - 2] == ' ' &&
                         isupper((unsigned char)text.data[i - 1])))
            return true;
    }
    return is_quoted;
}

/* A program may have put codes in a name. But grep's show their source, as does one at the end. */
static bool has_codes_of_console(spf_text line)
{
    const char *first = memchr(line.data, SPF_ESCAPE, line.length);
    if (!first)
        return false;
    spf_text rest = spf_text_between(first + 1, spf_text_end(line));
    spf_take_terminal_code(&rest);
    return !ends_within_name(spf_text_between(line.data, first)) || !spf_trim(rest).length ||
           spf_starts_with(rest, SPF_TEXT("\x1B[K"));
}

/* In JSON, a list of one number may look like a time, but only punctuation can follow it. */
static bool has_time_of_log(spf_text line)
{
    if (!spf_take_log_time(&line))
        return false;
    line = spf_trim(line);
    return line.length && !strchr(",]}", line.data[0]);
}

bool spf_is_saved_console(spf_text head)
{
    bool has_escape = memchr(head.data, SPF_ESCAPE, head.length) != NULL;
    for (spf_text rest = head; rest.length;) {
        spf_text line = spf_take_until(&rest, '\n');
        if ((has_escape && has_codes_of_console(line)) || has_time_of_log(line))
            return spf_is_console_text(head);
    }
    return false;
}

static char *put_without_codes(char *out, spf_text text)
{
    while (text.length) {
        out = spf_put_text(out, spf_take_until(&text, SPF_ESCAPE));
        spf_take_terminal_code(&text);
    }
    return out;
}

static char *put_line(console *self, char *out, spf_text line)
{
    self->drops_codes = (self->is_within_line && self->drops_codes) || has_codes_of_console(line);
    char *end = self->drops_codes ? put_without_codes(out, line) : spf_put_text(out, line);
    spf_text rest = spf_text_between(out, end);
    if (self->is_within_line || !spf_take_log_time(&rest))
        return end;
    memmove(out, rest.data, rest.length);
    return out + rest.length;
}

/* Whole lines, or else whole codes. Its length does not depend on how the bytes arrive. */
static spf_text peek_piece(spf_input *input)
{
    spf_text text = spf_input_peek(input, PIECE);
    if (text.length < PIECE)
        return text;
    const char *newline = memrchr(text.data, '\n', PIECE);
    if (newline)
        return spf_text_between(text.data, newline + 1);
    const char *escape = memrchr(text.data + PIECE - LONGEST_CODE, SPF_ESCAPE, LONGEST_CODE);
    return spf_text_between(text.data, escape ? escape : text.data + PIECE);
}

static void clean(console *self, spf_text piece)
{
    char *out = self->cleaned;
    for (spf_text rest = piece; rest.length;) {
        spf_text line = spf_take_until(&rest, '\n');
        out = put_line(self, out, line);
        self->is_within_line = spf_text_end(line) == spf_text_end(piece);
        if (!self->is_within_line)
            *out++ = '\n';
    }
    self->ready = spf_text_between(self->cleaned, out);
}

static spf_status read_console(void *context, char *out, size_t capacity, size_t *length,
                               spf_error *error)
{
    console *self = context;
    while (!self->ready.length) {
        spf_text piece = peek_piece(self->outer);
        if (!piece.length)
            return spf_input_pass_on_ending(self->outer, error);
        clean(self, piece);
        spf_input_skip(self->outer, piece.length);
    }
    return spf_memory_source(&self->ready).read(&self->ready, out, capacity, length, error);
}

spf_status spf_decode_saved_console(spf_input *outer, spf_byte_source *source, spf_error *error)
{
    console *self = calloc(1, sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    self->outer = outer;
    *source = (spf_byte_source){self, read_console, free};
    return SPF_OK;
}
