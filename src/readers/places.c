#include "readers/places.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

typedef struct line_counter {
    int descriptor;
    uint64_t offset;
    uint64_t line;
} line_counter;

static bool count_up_to(line_counter *self, uint64_t offset)
{
    char bytes[64 * 1024];
    if (offset < self->offset)
        *self = (line_counter){self->descriptor, 0, 1};
    while (self->offset < offset) {
        size_t wanted = (size_t)SPF_MIN(offset - self->offset, sizeof bytes);
        ssize_t count = pread(self->descriptor, bytes, wanted, (off_t)self->offset);
        if (count <= 0)
            return false;
        const char *end = bytes + count;
        for (const char *at = bytes; (at = memchr(at, '\n', (size_t)(end - at))); at++)
            self->line++;
        self->offset += (uint64_t)count;
    }
    return true;
}

/* The byte stays, as a line may be the whole file. */
static void show_line(spf_trace *trace, spf_tally *tally, uint64_t line)
{
    char *text;
    if (asprintf(&text, "%s:%" PRIu64 ", byte %" PRIu64, tally->place.file, line,
                 tally->place.offset) < 0) {
        spf_store_fail_memory(trace->store);
        return;
    }
    free(tally->place_text);
    tally->place_text = text;
}

void spf_add_line_numbers(const spf_reading *reading, uint64_t start)
{
    spf_trace *trace = reading->ingest->trace;
    line_counter counter = {spf_input_descriptor(reading->input), 0, 1};
    for (size_t i = 0; counter.descriptor >= 0 && i < trace->diagnostics.count; i++) {
        spf_tally *tally = &trace->diagnostics.items[i];
        if (tally->kind->severity != SPF_NOTE && tally->place.file == reading->source->name &&
            tally->place.has_offset && count_up_to(&counter, start + tally->place.offset))
            show_line(trace, tally, counter.line);
    }
}
