/* From paths to a trace: each stream is unwrapped and given to the reader that bids highest. */
#include "api/load.h"

#include <sys/stat.h>
#include <unistd.h>

#include "api/recognize.h"
#include "base/sized.h"
#include "io/unwrap.h"
#include "readers/kernel_pairs.h"
#include "readers/reader.h"

enum {
    MAX_EMBEDDING = 8
};

static const spf_diagnostic_kind skipped = {
    "member_skipped", SPF_WARNING,
    "A part of an archive or report is in no known format. It was skipped."};

static const spf_diagnostic_kind cut_short = {
    "input_cut_short", SPF_DAMAGE,
    "Compressed or archived data ends early or is corrupt. What came before the fault was read."};

static const spf_diagnostic_kind console_cleaned = {
    "saved_from_console", SPF_NOTE,
    "Lines have a console's colour codes, or a log's time before them. These were dropped."};

/* One file of the caller's, or one stream embedded in it. */
typedef struct visit {
    spf_ingest *ingest;
    uint32_t input;
    struct spf_copier *copier;
    const spf_reading *outer; /* NULL unless embedded */
    uint64_t lines_before;
    const spf_input *wrapped;
    unsigned streams_read;
} visit;

static spf_status read_embedded(const spf_reading *outer, spf_input *input, uint64_t lines_before,
                                spf_error *error);

bool spf_is_perfetto(const spf_registry *registry, spf_text head)
{
    return spf_choose_reader(registry, head) == &spf_perfetto_reader;
}

static void report_damage(void *context, const char *name, const char *cause)
{
    const visit *self = context;
    /* The cause may already start with the name. */
    spf_buffer detail = {0};
    if (!spf_starts_with(spf_text_of(cause), spf_text_of(name)))
        spf_buffer_printf(&detail, "%s: ", name);
    spf_buffer_printf(&detail, "%s", cause);
    spf_trace_report(self->ingest->trace, &cut_short, spf_buffer_text(&detail), 1, SPF_NOWHERE);
    spf_buffer_free(&detail);
}

static spf_status refuse(const spf_input *input, spf_text head, spf_error *error)
{
    const char *name = spf_input_name(input);
    const char *damage = spf_input_damage(input);
    if (damage)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "%s: no event could be read: %s", name, damage);
    if (spf_trim(head).length == 0)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "%s: the file is empty", name);
    return SPF_FAIL(error, SPF_ERR_FORMAT,
                    "%s: not a capture in any known format (`spanfold formats` lists them)", name);
}

static spf_status read_with(visit *self, const spf_recognized *found, spf_input *input,
                            spf_error *error)
{
    const spf_reader *reader = found->reader;
    uint64_t lines_before = input == self->wrapped ? self->lines_before : 0;
    spf_reading reading = {
        .input = found->cleaned ? found->cleaned : input,
        .ingest = self->ingest,
        .threads = self->ingest->trace->threads_to_use,
        .lines_before = lines_before + found->lines_skipped,
        .nesting = self->outer ? self->outer->nesting + 1 : 0,
        .copier = self->copier,
        .read_embedded = read_embedded,
    };
    SPF_TRY(spf_ingest_add_source(self->ingest, spf_input_name(input), reader->name, self->input,
                                  &reading.source, error));
    reading.source->same_machine_as = self->outer ? self->outer->source : NULL;
    self->streams_read++;
    spf_place top = {.file = reading.source->name, .line = lines_before + 1};
    spf_trace *trace = self->ingest->trace;
    spf_trace_report(trace, &console_cleaned, SPF_NO_DETAIL, found->cleaned != NULL, top);
    spf_trace_report(trace, &spf_text_before_capture, SPF_NO_DETAIL, found->lines_skipped, top);
    return spf_run_reader(reader, &reading, error);
}

static spf_status read_recognized(visit *self, const spf_recognized *found, spf_input *outer,
                                  bool is_member, spf_error *error)
{
    const spf_reader *reader = found->reader;
    spf_input *input = found->cleaned ? found->cleaned : outer;
    SPF_TRY(spf_input_status(input, error));
    if (!reader && !is_member && !self->outer)
        return refuse(input, spf_peek_head(input), error);

    if (is_member)
        self->copier = NULL;
    spf_trace *trace = self->ingest->trace;
    size_t sources_before = trace->sources.count;
    spf_status status = reader ? read_with(self, found, outer, error) : SPF_ERR_FORMAT;
    SPF_TRY(spf_input_status(input, error));
    /* A reader may find only later that it cannot read a part; the other parts still count. */
    if (status == SPF_ERR_FORMAT && (is_member || self->outer)) {
        self->streams_read -= reader != NULL;
        if (trace->sources.count > sources_before)
            trace->sources.items[sources_before]->format = "skipped";
        spf_trace_report(trace, &skipped, spf_text_of(spf_input_name(input)), 1, SPF_NOWHERE);
        status = SPF_OK;
    }
    if (spf_input_damage(input))
        report_damage(self, spf_input_name(input), spf_input_damage(input));
    return status == SPF_OK ? spf_store_status(trace->store, error) : status;
}

static spf_status read_stream(void *context, spf_input *input, bool is_member, spf_error *error)
{
    visit *self = context;
    spf_recognized found;
    SPF_TRY(spf_recognize(self->ingest->options->registry, input, &found, error));
    spf_status status = read_recognized(self, &found, input, is_member, error);
    spf_input_close(found.cleaned);
    return status;
}

static spf_status visit_streams(visit *self, spf_input *input, spf_error *error)
{
    spf_unwrap_visitor visitor = {self, read_stream, report_damage, self->ingest->options->memory};
    self->wrapped = input;
    return spf_unwrap(input, &visitor, error);
}

static spf_status read_embedded(const spf_reading *outer, spf_input *input, uint64_t lines_before,
                                spf_error *error)
{
    if (outer->nesting >= MAX_EMBEDDING)
        return SPF_FAIL(error, SPF_ERR_LIMIT, "%s: captures are embedded more than %d deep",
                        spf_input_name(input), MAX_EMBEDDING);
    visit self = {.ingest = outer->ingest,
                  .input = outer->source->input,
                  .outer = outer,
                  .lines_before = lines_before};
    return visit_streams(&self, input, error);
}

/* It closes the input. */
static spf_status read_input(spf_ingest *ingest, spf_input *input, uint32_t index,
                             struct spf_copier *copier, spf_error *error)
{
    spf_input_watch(input, &ingest->meter);
    visit self = {.ingest = ingest, .input = index, .copier = copier};
    spf_status status = visit_streams(&self, input, error);
    if (status == SPF_OK && self.streams_read == 0)
        status = SPF_FAIL(error, SPF_ERR_FORMAT,
                          "%s: the archive holds no whole capture in a known format",
                          spf_input_name(input));
    spf_input_close(input);
    return status;
}

/* Files, or else one named source of bytes. */
typedef struct request {
    const char *const *paths;
    size_t path_count;
    struct spf_copier *copier;
    const char *name;
    spf_byte_source source;
    uint64_t size; /* 0 if unknown */
} request;

static uint64_t size_of_files(const request *wanted)
{
    uint64_t size = 0;
    for (size_t i = 0; i < wanted->path_count; i++) {
        struct stat file;
        if (strcmp(wanted->paths[i], "-") == 0 || stat(wanted->paths[i], &file) != 0 ||
            !S_ISREG(file.st_mode))
            return 0;
        size += (uint64_t)file.st_size;
    }
    return size;
}

static spf_status read_all(spf_ingest *ingest, const request *wanted, spf_error *error)
{
    spf_input *input;
    if (wanted->source.read) {
        ingest->meter.total = wanted->size;
        SPF_TRY(spf_input_create(wanted->name, wanted->source, &input, error));
        return read_input(ingest, input, 0, NULL, error);
    }
    /* A mistyped last path should not wait for the others to be read. */
    for (size_t i = 1; i < wanted->path_count; i++)
        if (strcmp(wanted->paths[i], "-") != 0 && access(wanted->paths[i], R_OK) != 0)
            return spf_fail_system(error, wanted->paths[i]);
    ingest->meter.total = size_of_files(wanted);
    for (size_t i = 0; i < wanted->path_count; i++) {
        SPF_TRY(spf_input_open(wanted->paths[i], &input, error));
        SPF_TRY(read_input(ingest, input, (uint32_t)i, wanted->copier, error));
    }
    return SPF_OK;
}

static spf_status load(const request *wanted, const spf_load_options *options, spf_trace **trace,
                       spf_error *error)
{
    spf_load_options own;
    SPF_TRY(SPF_ADOPT_LOAD(&own, options, error));
    spf_ingest ingest;
    spf_status status = spf_ingest_start(&ingest, &own, error);
    if (status == SPF_OK) {
        ingest.trace->store->spare = own.spare;
        status = read_all(&ingest, wanted, error);
    }
    if (status == SPF_OK)
        status = spf_ingest_finish(&ingest, trace, error);
    if (status == SPF_OK)
        spf_explain_pairs(*trace, &own);
    spf_ingest_free(&ingest);
    return status;
}

spf_status spf_trace_load_copying(const char *const *paths, size_t path_count,
                                  const spf_load_options *options, struct spf_copier *copier,
                                  spf_trace **trace, spf_error *error)
{
    request wanted = {.paths = paths, .path_count = path_count};
    wanted.copier = path_count == 1 ? copier : NULL;
    return load(&wanted, options, trace, error);
}

spf_status spf_trace_load(const char *const *paths, size_t path_count,
                          const spf_load_options *options, spf_trace **trace, spf_error *error)
{
    return spf_trace_load_copying(paths, path_count, options, NULL, trace, error);
}

spf_status spf_trace_load_memory(const char *name, const void *bytes, size_t length,
                                 const spf_load_options *options, spf_trace **trace,
                                 spf_error *error)
{
    spf_text rest = {length ? bytes : "", length};
    request wanted = {.name = name, .source = spf_memory_source(&rest), .size = length};
    return load(&wanted, options, trace, error);
}

spf_status spf_trace_load_stream(const char *name, spf_read_callback *read, void *context,
                                 const spf_load_options *options, spf_trace **trace,
                                 spf_error *error)
{
    return load(&(request){.name = name, .source = {context, read, NULL}}, options, trace, error);
}
