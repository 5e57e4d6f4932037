/* UART logs that hold reports from Arm's profiler, or reports and timelines from our recorder. */
#include "readers/arm/reports.h"
#include "readers/arm/timeline.h"
#include "readers/lines.h"

typedef struct reader {
    spf_arm_log log;
    spf_arm_reports reports;
    spf_arm_timeline timeline;
    uint64_t lines_before_stream;
    uint64_t lines_before_chunk;
    char room[SPF_ARM_LINE_ROOM];
} reader;

/* A UART adds a stray zero now and then, but a run of them stands where text was lost. */
static spf_text skip_hole(reader *self, spf_text raw)
{
    const char *first = memchr(raw.data, '\0', raw.length);
    if (!first || first == raw.data || !spf_contains(raw, SPF_TEXT("\0\0\0\0")))
        return raw;
    spf_arm_report_garbled(&self->log, self->log.line);
    return spf_text_between((const char *)memrchr(raw.data, '\0', raw.length) + 1,
                            spf_text_end(raw));
}

static void read_line(reader *self, spf_text raw, bool may_be_cut)
{
    raw = skip_hole(self, raw);
    spf_text text = spf_arm_clean_line(raw, self->room);
    if (!text.length)
        return;
    if (spf_arm_is_timeline_line(text)) {
        spf_arm_finish_report(&self->reports);
        spf_arm_read_timeline_line(&self->timeline, text);
    } else {
        spf_arm_read_report_line(&self->reports, text,
                                 may_be_cut && spf_text_end(text) == spf_text_end(raw));
    }
}

static void decode(void *context, spf_lines *lines)
{
    reader *self = context;
    const char *chunk_end = lines->text + lines->ends[lines->count - 1];
    for (spf_text line; spf_next_line(lines, &line);) {
        self->log.line = self->lines_before_chunk + lines->number;
        /* A progress display overwrites itself with bare CRs. */
        while (line.length) {
            spf_text part = spf_take_until(&line, '\r');
            read_line(self, part, spf_text_end(part) == chunk_end);
        }
    }
    self->lines_before_chunk += lines->count - 1;
    spf_sink_commit(self->log.sink, self->lines_before_stream);
}

static void add_count(spf_sink *sink, spf_text key, uint64_t count)
{
    spf_args_add_natural(&sink->args, spf_sink_name(sink, key), SPF_ARG_UINT, count);
}

static void describe(const reader *self)
{
    spf_sink *sink = self->log.sink;
    spf_name name = spf_sink_name(sink, SPF_ARM_NAME);
    spf_emit(sink, (spf_record){
                       .kind = SPF_RECORD_MENTION,
                       .ts = SPF_TIMELESS,
                       .subject = spf_process_key(sink, SPF_ARM_ID, name, SPF_RANK_DECLARED),
                   });
    if (!spf_sink_wants(sink, SPF_NEED_ATTACHMENTS))
        return;
    add_count(sink, SPF_TEXT("profiler_reports"), self->log.reports);
    if (self->log.has_timeline)
        add_count(sink, SPF_TEXT("timeline_events_dropped"), self->timeline.dropped);
    spf_sink_attach(sink, SPF_ATTACHED_METADATA, spf_args_finish(&sink->args));
}

static spf_status read_all(reader *self, const spf_reading *reading, spf_error *error)
{
    /* A line's meaning depends on those before it, and a UART is slower than one thread. */
    spf_reading in_order = *reading;
    in_order.threads = 1;
    SPF_TRY(spf_read_lines(&in_order, &(spf_line_decoder){self, 0, decode, NULL}, error));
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
