/* How an input format plugs in. */
#ifndef SPF_READERS_READER_H
#define SPF_READERS_READER_H

#include "io/input.h"
#include "model/sink.h"
#include "spanfold/plugin.h"

/* One stream being read. To read a part with another reader, copy this and change `input`. */
struct spf_reading {
    spf_input *input;
    spf_ingest *ingest;
    spf_source *source;
    spf_emitter *emitter;
    unsigned threads;
    uint64_t lines_before; /* in the file that messages name, if the stream is a part of one */
    int64_t time_shift;    /* added to the time of every line of kernel text */
    unsigned nesting;
    struct spf_copier *copier; /* for the Perfetto reader, if the stream is all that is loaded */
    /*
     * Unwraps an embedded stream and reads it in whatever format it has, as a new source on the
     * same machine. One in no known format is skipped, and reported by its name.
     */
    spf_status (*read_embedded)(const struct spf_reading *outer, spf_input *input,
                                uint64_t lines_before, spf_error *error);
};

extern const spf_diagnostic_kind spf_text_before_capture;

/* The caller checks the input's status. */
spf_status spf_run_reader(const spf_reader *reader, const spf_reading *reading, spf_error *error);

extern const spf_reader spf_ftrace_reader;
extern const spf_reader spf_tracedat_reader;
extern const spf_reader spf_systrace_reader;
extern const spf_reader spf_chrome_reader;
extern const spf_reader spf_perfetto_reader;
extern const spf_reader spf_arm_reader;
extern const spf_reader spf_vulkan_log_reader;
extern const spf_reader spf_vulkan_trace_reader;
extern const spf_reader spf_vulkan_csv_reader;

/* Of those built in. NULL past the last. */
const spf_reader *spf_reader_at(size_t index);

#endif
