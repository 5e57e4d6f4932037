#include "readers/chrome/chrome.h"

#include "readers/chrome/kernel_text.h"
#include "readers/chrome/parallel.h"
#include "readers/chrome/probe.h"
#include "readers/chrome/structure.h"
#include "readers/chunks.h"
#include "readers/places.h"

/* A parallel run shorter than this has hardly paid for its threads and buffers. */
#define WORTHWHILE_RUN ((uint64_t)32 << 20)

/* Each costs as much to start as a file does. A document has one, so this many are concatenated. */
#define MAX_KERNEL_TEXTS 1000

typedef struct file_reader {
    spf_reading reading;
    spf_chrome_stream stream;
    spf_label_numbers labels;
    uint64_t next_run;  /* the offset from which to try a parallel run */
    uint64_t run_delay; /* doubles while runs are short, so that there are few of them */
    unsigned kernel_texts;
    spf_chrome_decoder decoder;
} file_reader;

static spf_status commit(file_reader *self, spf_error *error)
{
    if (self->decoder.position.is_trace) {
        spf_sink_seal(self->decoder.sink);
        spf_sink_commit(self->decoder.sink, self->reading.lines_before);
    }
    if (self->stream.held.failed)
        return spf_fail_memory(error);
    return spf_store_status(self->reading.ingest->trace->store, error);
}

static bool should_run_in_parallel(const file_reader *self)
{
    const spf_chrome_position *position = &self->decoder.position;
    return self->stream.offset >= self->next_run && position->is_trace && !position->is_lost &&
           (position->in_array || !position->in_document);
}

static spf_status run_in_parallel(file_reader *self, bool *is_at_kernel_text, spf_error *error)
{
    uint64_t start = self->stream.offset;
    SPF_TRY(spf_chrome_decode_in_parallel(&self->reading, &self->stream, &self->decoder,
                                          is_at_kernel_text, error));
    bool has_paid = self->stream.offset - start >= WORTHWHILE_RUN;
    self->run_delay = has_paid ? SPF_CHUNK_SIZE : self->run_delay * 2;
    self->next_run = self->stream.offset + self->run_delay;
    return SPF_OK;
}

static spf_status read_kernel_text(file_reader *self, spf_error *error)
{
    if (++self->kernel_texts > MAX_KERNEL_TEXTS)
        return SPF_FAIL(
            error, SPF_ERR_LIMIT, "%s, byte %ju: more than %d \"systemTraceEvents\" keys",
            spf_input_name(self->reading.input), (uintmax_t)self->stream.offset, MAX_KERNEL_TEXTS);
    spf_reading part = self->reading;
    part.time_shift = self->decoder.position.time_shift;
    self->decoder.offset = self->stream.offset;
    bool had_stray_quote;
    SPF_TRY(spf_chrome_read_kernel_text(&part, &self->stream, &had_stray_quote, error));
    spf_chrome_report_repairs(&self->decoder, (unsigned)had_stray_quote << SPF_REPAIRED_QUOTE);
    return SPF_OK;
}

/* What is not a long run of events is decoded here, through a view that grows to hold one item. */
static spf_status read_to_end(file_reader *self, spf_error *error)
{
    for (size_t wanted = SPF_CHUNK_SIZE;;) {
        spf_text view = spf_chrome_stream_view(&self->stream, wanted);
        bool is_final = view.length < wanted;
        spf_chrome_progress progress =
            spf_chrome_decode(&self->decoder, view, self->stream.offset, is_final);
        spf_chrome_stream_skip(&self->stream, progress.length);
        if (is_final && !progress.is_at_kernel_text)
            return SPF_OK;
        SPF_TRY(commit(self, error));
        size_t waiting = progress.is_at_kernel_text ? 0 : view.length - progress.length;
        wanted = SPF_MIN(SPF_MAX(waiting * 2, SPF_CHUNK_SIZE), SPF_CHROME_MAX_ITEM);
        if (!progress.is_at_kernel_text && should_run_in_parallel(self))
            SPF_TRY(run_in_parallel(self, &progress.is_at_kernel_text, error));
        if (progress.is_at_kernel_text)
            SPF_TRY(read_kernel_text(self, error));
    }
}

static spf_status read_file(file_reader *self, spf_error *error)
{
    const spf_chrome_position *position = &self->decoder.position;
    bool is_empty_array =
        spf_is_empty_json_array(spf_chrome_stream_view(&self->stream, SPF_PROBE_SIZE));
    SPF_TRY(read_to_end(self, error));
    /* A bare array need not be closed: the format allows for programs that never get to. */
    self->decoder.offset = self->stream.offset;
    if (position->in_document && !position->is_lost)
        spf_chrome_report(&self->decoder, &spf_json_cut_short, "");
    SPF_TRY(commit(self, error));
    SPF_TRY(spf_input_status(self->reading.input, error));
    if (position->is_trace || is_empty_array)
        return SPF_OK;
    return SPF_FAIL(error, SPF_ERR_FORMAT,
                    "%s: JSON with no \"traceEvents\" key and no whole trace event",
                    spf_input_name(self->reading.input));
}

spf_status spf_read_chrome_json(const spf_reading *reading, spf_chrome_dialect dialect,
                                spf_error *error)
{
    file_reader *self = calloc(1, sizeof *self);
    spf_sink *sink = self ? spf_sink_create(reading->ingest, reading->source) : NULL;
    if (!sink) {
        free(self);
        return spf_fail_memory(error);
    }
    self->reading = *reading;
    self->stream.input = reading->input;
    self->labels.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    self->run_delay = SPF_CHUNK_SIZE;
    spf_chrome_decoder_start(&self->decoder, sink, &self->labels, dialect);
    self->decoder.is_in_order = true;
    uint64_t start = spf_input_offset(reading->input);
    spf_status status = read_file(self, error);
    if (status == SPF_OK)
        spf_add_line_numbers(reading, start);
    spf_chrome_decoder_free(&self->decoder);
    spf_map_free(&self->labels.by_label);
    spf_map_free(&self->labels.taken);
    spf_buffer_free(&self->stream.held);
    spf_sink_destroy(sink);
    free(self);
    return status;
}

static spf_status read_microseconds(const spf_reading *reading, spf_error *error)
{
    return spf_read_chrome_json(reading, (spf_chrome_dialect){.time_scale = 3}, error);
}

const spf_reader spf_chrome_reader = {
    .name = "chrome",
    .description = "Chrome JSON trace events: Chrome, PyTorch, clang, Bazel, Node and many more",
    .probe = spf_probe_chrome_json,
    .read = read_microseconds,
};
