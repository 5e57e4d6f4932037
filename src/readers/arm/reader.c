/* UART logs that hold reports from Arm's profiler, or reports and timelines from our recorder. */
#include "readers/arm/reports.h"
#include "readers/arm/timeline.h"
#include "readers/lines.h"

/* Enough for a chunk of usual lines. */
#define LINES_IN_BATCH ((size_t)8192)

typedef struct reader {
    spf_arm_log log;
    spf_arm_reports reports;
    spf_arm_timeline timeline;
    uint64_t lines_before_stream;
    uint64_t lines_before_chunk;
} reader;

/* What a line says by itself. A progress display parts a line further, with bare CRs. */
typedef struct parsed_line {
    spf_text text;
    spf_arm_line line;
    uint64_t number;
    bool follows_hole;
    bool is_of_timeline;
    bool may_be_cut;
} parsed_line;

typedef struct batch {
    SPF_ARRAY(parsed_line) lines;
    spf_buffer cleaned; /* the text of those that had terminal codes */
    spf_text rest;      /* of the line at which the batch filled */
} batch;

/* A UART adds a stray zero now and then, but a run of them stands where text was lost. */
static bool skip_hole(spf_text *raw)
{
    const char *first = memchr(raw->data, '\0', raw->length);
    if (!first || first == raw->data || !spf_contains(*raw, SPF_TEXT("\0\0\0\0")))
        return false;
    *raw = spf_text_between((const char *)memrchr(raw->data, '\0', raw->length) + 1,
                            spf_text_end(*raw));
    return true;
}

static void parse_line(batch *into, const spf_lines *lines, spf_text raw)
{
    parsed_line *parsed = &into->lines.items[into->lines.count];
    char *room = into->cleaned.data + into->cleaned.length;
    parsed->number = lines->number;
    parsed->follows_hole = skip_hole(&raw);
    parsed->text = spf_arm_clean_line(raw, room);
    const char *end = spf_text_end(parsed->text);
    parsed->may_be_cut =
        end == spf_text_end(raw) && end == lines->text + lines->ends[lines->count - 1];
    parsed->is_of_timeline = spf_arm_is_timeline_line(parsed->text);
    if (!parsed->is_of_timeline)
        parsed->line = spf_arm_parse_line(parsed->text);
    into->cleaned.length += raw.length;
    into->lines.count += parsed->text.length || parsed->follows_hole;
}

static void parse_batch(void *context, spf_lines *lines)
{
    (void)context;
    batch *self = lines->state;
    self->lines.count = self->cleaned.length = 0;
    if (!SPF_RESERVE(self->lines, LINES_IN_BATCH) ||
        !spf_buffer_reserve(&self->cleaned, lines->ends[lines->count - 1])) {
        spf_sink_fail_memory(lines->sink);
        return;
    }
    while (self->lines.count < LINES_IN_BATCH &&
           (self->rest.length || spf_next_line(lines, &self->rest)))
        parse_line(self, lines, spf_take_until(&self->rest, '\r'));
}

static void follow_line(reader *self, const parsed_line *parsed)
{
    self->log.line = self->lines_before_chunk + parsed->number;
    if (parsed->follows_hole)
        spf_arm_report_garbled(&self->log, self->log.line);
    if (parsed->is_of_timeline) {
        spf_arm_finish_report(&self->reports);
        spf_arm_read_timeline_line(&self->timeline, parsed->text);
    } else if (parsed->text.length) {
        spf_arm_read_report_line(&self->reports, parsed->text, &parsed->line, parsed->may_be_cut);
    }
}

/* A line's meaning depends on those before it. */
static void follow_lines(void *context, spf_lines *lines)
{
    reader *self = context;
    const batch *parsed = lines->state;
    for (; parsed->lines.count; parse_batch(self, lines))
        for (size_t i = 0; i < parsed->lines.count; i++)
            follow_line(self, &parsed->lines.items[i]);
    self->lines_before_chunk += lines->count - 1;
    spf_sink_commit(self->log.sink, self->lines_before_stream);
}

static void free_batch(void *state)
{
    batch *self = state;
    SPF_FREE(self->lines);
    spf_buffer_free(&self->cleaned);
}

static void add_count(spf_sink *sink, spf_text key, uint64_t count)
{
    spf_args_add_natural(&sink->args, spf_sink_name(sink, key), SPF_ARG_UINT, count);
}

static void describe(const reader *self)
{
    spf_sink *sink = self->log.sink;
    spf_name name = spf_sink_name(sink, SPF_ARM_NAME);
    spf_emit_mention(sink, SPF_TIMELESS,
                     spf_process_key(sink, SPF_ARM_ID, name, SPF_RANK_DECLARED));
    if (!spf_sink_wants(sink, SPF_NEED_ATTACHMENTS))
        return;
    add_count(sink, SPF_TEXT("profiler_reports"), self->log.reports);
    if (self->log.has_timeline)
        add_count(sink, SPF_TEXT("timeline_events_dropped"), self->timeline.dropped);
    spf_sink_attach(sink, SPF_ATTACHED_METADATA, spf_args_finish(&sink->args));
}

static spf_status read_all(reader *self, const spf_reading *reading, spf_error *error)
{
    spf_line_decoder decoder = {self, sizeof(batch), parse_batch, free_batch, follow_lines};
    SPF_TRY(spf_read_lines(reading, &decoder, error));
    spf_arm_finish_report(&self->reports);
    spf_arm_finish_timeline(&self->timeline);
    if (!self->log.reports && !self->log.has_timeline)
        return SPF_FAIL(error, SPF_ERR_FORMAT,
                        "%s: not a capture in any known format (`spanfold formats` lists them), "
                        "nor a log with a whole profiler report",
                        spf_input_name(reading->input));
    describe(self);
    spf_sink_commit(self->log.sink, self->lines_before_stream);
    return SPF_OK;
}

static spf_status read_log(const spf_reading *reading, spf_error *error)
{
    reader *self = calloc(1, sizeof *self);
    spf_sink *sink = self ? spf_sink_create(reading->ingest, reading->source) : NULL;
    if (!sink) {
        free(self);
        return spf_fail_memory(error);
    }
    self->log = (spf_arm_log){.sink = sink, .clock_hz = reading->ingest->options->clock_hz};
    self->reports.log = self->timeline.log = &self->log;
    self->lines_before_stream = reading->lines_before;
    spf_status status = read_all(self, reading, error);
    spf_sink_destroy(sink);
    free(self);
    return status;
}

/* A board's first bytes are often noise, so most of the text is enough. */
static bool is_mostly_lines(spf_text head)
{
    size_t printable = 0;
    for (size_t i = 0; i < head.length; i++)
        printable += (head.data[i] >= ' ' && head.data[i] <= '~') || spf_is_space(head.data[i]);
    return printable >= head.length / 4 * 3 &&
           memchr(head.data, spf_line_ending(head), head.length);
}

/* Any capture may quote a firmware's output, so these bids yield to all others of their class. */
static int probe(spf_text head)
{
    char room[SPF_ARM_LINE_ROOM];
    char ending = spf_line_ending(head);
    for (spf_text rest = head; rest.length;) {
        spf_text text = spf_arm_clean_line(spf_take_until(&rest, ending), room);
        spf_arm_line line = spf_arm_parse_line(text);
        if (line.kind == SPF_ARM_HEADING || line.evidence == SPF_ARM_SURE_NAME ||
            spf_arm_is_timeline_line(text))
            return SPF_BID_PLAUSIBLE - 1;
    }
    /* The first report may come after any amount of other output. */
    return head.length == SPF_PROBE_SIZE && is_mostly_lines(head) ? SPF_BID_GUESS - 1
                                                                  : SPF_BID_NONE;
}

const spf_reader spf_arm_reader = {
    .name = "arm-profiler",
    .description = "UART logs from the profiler of Arm's ML evaluation kit, or from our recorder",
    .probe = probe,
    .read = read_log,
};
