/* For formats of one event a line: parallel decoding, any line ending, and line numbers. */
#ifndef SPF_READERS_LINES_H
#define SPF_READERS_LINES_H

#include "io/text_file.h"
#include "readers/chunks.h"
#include "readers/reader.h"

#define SPF_MAX_LINE ((size_t)64 << 20)

/* The lines of one chunk. */
typedef struct spf_lines {
    spf_sink *sink;
    void *state;     /* the decoder's own, kept from chunk to chunk of one slot; first all zero */
    bool is_first;   /* the chunk starts the stream */
    uint64_t number; /* of the line last given, for SPF_AT_LINE */
    const char *text;
    const uint32_t *ends;
    size_t count;
} spf_lines;

typedef struct spf_line_decoder {
    void *context;
    size_t state_size;
    void (*decode)(void *context, spf_lines *lines); /* in parallel */
    void (*free_state)(void *state);                 /* may be NULL */
    /* In order, with the lines as `decode` left them. May be NULL. */
    void (*settle)(void *context, spf_lines *lines);
} spf_line_decoder;

spf_status spf_read_lines(const spf_reading *reading, const spf_line_decoder *decoder,
                          spf_error *error);

typedef SPF_ARRAY(uint32_t) spf_line_ends;

/*
 * For a reader that cuts its own chunks. Finds their lines, and sets the chunk's `line_count`. The
 * caller sets `state` and `is_first`. False, and noted in the store, when memory runs out.
 */
bool spf_index_lines(spf_chunk *chunk, char ending, spf_line_ends *ends, spf_lines *lines);

/* The next line that is not blank, less trailing white space. SPF_SCAN_PADDING follows it. */
static inline bool spf_next_line(spf_lines *lines, spf_text *line)
{
    while (lines->number < lines->count) {
        size_t index = lines->number++;
        const char *start = lines->text + (index ? lines->ends[index - 1] + 1 : 0);
        *line = spf_trim_end(spf_text_between(start, lines->text + lines->ends[index]));
        if (line->length)
            return true;
    }
    return false;
}

extern const spf_diagnostic_kind spf_last_line_unended;
/* For a line that spf_is_console_line knows. */
extern const spf_diagnostic_kind spf_console_line;

#endif
