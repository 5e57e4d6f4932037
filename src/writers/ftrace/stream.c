#include "writers/ftrace/stream.h"

#include "writers/ftrace/kernel_lines.h"
#include "writers/losses.h"
#include "writers/switches.h"

#define ROWS_IN_BLOCK 1024

#define KEPT_ELSEWHERE " Perfetto and Chrome JSON outputs keep them."

static const spf_diagnostic_kind loss_kinds[SPF_FTRACE_LOSS_COUNT] = {
    [SPF_LOST_CHARACTERS] = {"ftrace_text_changed", SPF_WARNING,
                             "Ftrace text has no escapes, so characters that would break a line or "
                             "a field were replaced."},
    [SPF_LOST_ARGS] = {"ftrace_args_dropped", SPF_WARNING,
                       "A marker has no place for a span's args." KEPT_ELSEWHERE},
    [SPF_LOST_CATEGORY] = {"ftrace_category_dropped", SPF_WARNING,
                           "Markers have no place for categories." KEPT_ELSEWHERE},
    [SPF_LOST_FRACTION] = {"ftrace_counter_rounded", SPF_WARNING,
                           "Ftrace counters are whole, so fractions were rounded." KEPT_ELSEWHERE},
    [SPF_LOST_SAMPLE] = {"ftrace_counter_dropped", SPF_WARNING,
                         "Counter values beyond 64-bit integers were left out." KEPT_ELSEWHERE},
    [SPF_LOST_FIELDS] = {"ftrace_fields_dropped", SPF_WARNING,
                         "The layout of a kernel event is unknown, so it was written without its "
                         "fields. Perfetto output keeps them."},
    [SPF_LOST_EVENT_NAME] = {"ftrace_event_renamed", SPF_WARNING,
                             "A raw event got the prefix raw_, as readers would otherwise turn it "
                             "into a span, a counter or scheduling that the trace does not have."},
    [SPF_LOST_EVENT] = {"ftrace_chrome_event_dropped", SPF_WARNING,
                        "Chrome's samples, objects and memory dumps have no form in ftrace text. "
                        "Chrome JSON output keeps them."},
};

/* Lines of equal time come in this order, which keeps a wakeup on its side of a switch. */
enum source {
    EDGES,
    COUNTERS,
    EARLY_WAKEUPS,
    SWITCHES,
    SWITCHES_TO_IDLE,
    LATE_WAKEUPS,
    EVENTS,
    SOURCE_COUNT
};

typedef struct block {
    spf_stretch stretch;
    spf_switches switches;
    uint64_t losses[SPF_FTRACE_LOSS_COUNT];
} block;

typedef struct stream {
    const spf_ftrace_style *style;
    const spf_marker_track *tracks;
    spf_timeline timeline;
    spf_switch_chain chain;
    block *blocks;
} stream;

typedef struct merge {
    const stream *stream;
    const block *block;
    spf_row_range rest[SOURCE_COUNT];
    const void *rows[SOURCE_COUNT]; /* the next of each source */
    int64_t times[SOURCE_COUNT];    /* INT64_MAX when it has no more */
} merge;

/* NULL if the row belongs to another source. */
static inline const void *row_at(const merge *m, enum source source, size_t index)
{
    const spf_trace *trace = m->stream->style->trace;
    switch (source) {
    case EDGES:
        return &m->block->stretch.edges.items[index];
    case COUNTERS:
        return SPF_ROW(spf_counter, &trace->counters, index);
    case SWITCHES:
        return &m->block->switches.slices.items[index];
    case SWITCHES_TO_IDLE:
        return &m->block->switches.to_idle.items[index];
    case EVENTS:
        return SPF_ROW(spf_event, &trace->events, index);
    default: {
        const spf_wakeup *wakeup = SPF_ROW(spf_wakeup, &trace->wakeups, index);
        return wakeup->follows_switch == (source == LATE_WAKEUPS) ? wakeup : NULL;
    }
    }
}

static inline void advance(merge *m, enum source source)
{
    spf_row_range *rest = &m->rest[source];
    const void *row = NULL;
    while (!row && rest->first < rest->end)
        row = row_at(m, source, rest->first++);
    m->rows[source] = row;
    /* Every row type starts with its time, which in a packed row is not aligned. */
    m->times[source] = INT64_MAX;
    if (row)
        memcpy(&m->times[source], row, sizeof m->times[source]);
}

static void add_counter(spf_ftrace_pen *pen, const spf_marker_track *tracks,
                        const spf_counter *sample)
{
    const spf_marker_track *track = &tracks[sample->track];
    if (track->form == SPF_MARK_KERNEL_COUNTER)
        spf_ftrace_add_kernel_counter(pen, sample);
    else if (!pen->style->in_json)
        spf_ftrace_add_counter(pen, track, sample);
}

static void add_event(spf_ftrace_pen *pen, const spf_event *event)
{
    if (pen->style->in_json && event->domain != SPF_EVENT_KERNEL)
        return;
    if (event->domain == SPF_EVENT_CHROME)
        pen->losses[SPF_LOST_EVENT]++;
    else
        spf_ftrace_add_event(pen, event);
}

static inline void add_row(spf_ftrace_pen *pen, const spf_marker_track *tracks, enum source source,
                           const void *row)
{
    switch (source) {
    case EDGES:
        spf_ftrace_add_edge(pen, &tracks[((const spf_edge *)row)->span->track], row);
        break;
    case COUNTERS:
        add_counter(pen, tracks, row);
        break;
    case SWITCHES:
    case SWITCHES_TO_IDLE:
        spf_ftrace_add_switch(pen, row);
        break;
    case EVENTS:
        add_event(pen, row);
        break;
    default:
        spf_ftrace_add_wakeup(pen, row);
    }
}

static inline enum source earliest(const merge *m)
{
    enum source first = EDGES;
    int64_t time = m->times[EDGES];
    for (enum source source = COUNTERS; source < SOURCE_COUNT; source++) {
        first = m->times[source] < time ? source : first;
        time = SPF_MIN(time, m->times[source]);
    }
    return first;
}

static bool plan_block(void *context, unsigned slot)
{
    stream *s = context;
    block *b = &s->blocks[slot];
    bool is_last = spf_timeline_next(&s->timeline, &b->stretch);
    b->stretch.failed |= !spf_switch_chain_next(&s->chain, &b->stretch, is_last, &b->switches);
    return is_last;
}

static void format_block(void *context, unsigned slot, spf_buffer *out)
{
    const stream *s = context;
    block *b = &s->blocks[slot];
    const spf_stretch *stretch = &b->stretch;
    merge m = {.stream = s,
               .block = b,
               .rest = {[EDGES] = {0, stretch->edges.count},
                        [COUNTERS] = stretch->counters,
                        [EARLY_WAKEUPS] = stretch->wakeups,
                        [SWITCHES] = {0, b->switches.slices.count},
                        [SWITCHES_TO_IDLE] = {0, b->switches.to_idle.count},
                        [LATE_WAKEUPS] = stretch->wakeups,
                        [EVENTS] = stretch->events}};
    for (enum source source = EDGES; source < SOURCE_COUNT; source++)
        advance(&m, source);
    spf_ftrace_pen pen = {.style = s->style, .out = out};
    for (enum source source; m.rows[source = earliest(&m)]; advance(&m, source))
        add_row(&pen, s->tracks, source, m.rows[source]);
    for (size_t i = 0; i < SPF_FTRACE_LOSS_COUNT; i++)
        b->losses[i] += pen.losses[i];
    out->failed |= stretch->failed;
}

static spf_status write_header(const spf_ftrace_style *style, spf_output *output, spf_error *error)
{
    static const char *const lines[] = {
        "# tracer: nop",
        "#",
        "#           TASK-PID    TGID   CPU# ||||  TIMESTAMP  FUNCTION",
        "#              | |        |      |  ||||      |         |",
    };
    for (size_t i = 0; i < SPF_COUNT(lines); i++) {
        SPF_TRY(spf_output_write(output, spf_text_of(lines[i]), error));
        SPF_TRY(spf_output_write(output, spf_text_of(style->in_json ? "\\n" : "\n"), error));
    }
    return SPF_OK;
}

spf_status spf_ftrace_write_lines(spf_trace *trace, const spf_ftrace_style *style,
                                  const spf_marker_track *tracks, spf_output *output,
                                  spf_error *error)
{
    SPF_TRY(write_header(style, output, error));
    unsigned slots = spf_output_slots(output);
    stream s = {
        .style = style,
        .tracks = tracks,
        .timeline = {.trace = trace,
                     .rows = ROWS_IN_BLOCK,
                     .without_edges = style->in_json,
                     .output = output,
                     .skips_tracks = style->in_json},
        .chain = {.trace = trace},
        .blocks = calloc(slots, sizeof *s.blocks),
    };
    if (!s.blocks)
        return spf_fail_memory(error);
    spf_status status =
        spf_output_write_blocks(output, &(spf_blocks){&s, plan_block, format_block}, error);
    for (size_t i = 0; i < SPF_FTRACE_LOSS_COUNT; i++) {
        uint64_t count = i == SPF_LOST_CHARACTERS ? style->names_changed : 0;
        for (unsigned slot = 0; slot < slots; slot++)
            count += s.blocks[slot].losses[i];
        spf_report_loss(trace, &loss_kinds[i], count);
    }
    for (unsigned slot = 0; slot < slots; slot++) {
        spf_stretch_free(&s.blocks[slot].stretch);
        spf_switches_free(&s.blocks[slot].switches);
    }
    spf_switch_chain_free(&s.chain);
    free(s.blocks);
    spf_timeline_free(&s.timeline);
    return status;
}
