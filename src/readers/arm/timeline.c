#include "readers/arm/timeline.h"

#include "base/number.h"

#define MARK SPF_TEXT("@spanfold")

static const spf_diagnostic_kind newer = {
    "timeline_version_unknown", SPF_WARNING,
    "A timeline comes from a newer recorder than this release knows. Only its reports were read."};

static const spf_diagnostic_kind dropped = {
    "timeline_events_dropped", SPF_DAMAGE,
    "The recorder's timeline was full, so these spans are not on it. Its reports still count "
    "them. Give it more memory, or report more often."};

static const spf_diagnostic_kind missing = {
    "timeline_lines_missing", SPF_DAMAGE,
    "A timeline has fewer spans than it announces: the log is cut short, or has lost lines."};

static const spf_diagnostic_kind unbalanced = {
    "recorder_calls_unbalanced", SPF_DAMAGE,
    "The firmware started a region twice, stopped one that was not the innermost, or reported "
    "with one open. Those calls measured nothing."};

static const spf_diagnostic_kind refused = {
    "recorder_table_full", SPF_DAMAGE,
    "The recorder had no room for another region, so these starts measured nothing. Give it a "
    "longer table."};

static const spf_diagnostic_kind restarted = {
    "timeline_restarted", SPF_NOTE,
    "The recorder's clock went back, as it does when a board restarts. What follows was placed "
    "after what came before."};

typedef struct numbers {
    uint64_t of[SPF_MAX_FIGURES + 3];
    size_t count;
} numbers;

/* What follows the mark, which is the version first; NULL data if the line has no mark. */
static spf_text after_mark(spf_text line)
{
    const char *sign = memchr(line.data, '@', line.length);
    const char *mark = sign ? spf_text_find(line, MARK) : NULL;
    if (!mark)
        return (spf_text){0};
    return spf_text_between(mark + MARK.length, spf_text_end(line));
}

bool spf_arm_is_timeline_line(spf_text line)
{
    spf_text rest = after_mark(line);
    return rest.length && spf_is_digit(rest.data[0]);
}

/* ` FIRST=N SECOND=N;` */
static bool parse_pair(spf_text text, spf_text first, spf_text second, uint64_t values[2])
{
    return spf_take_prefix(&text, first) && spf_take_uint(&text, &values[0]) &&
           spf_take_prefix(&text, second) && spf_take_uint(&text, &values[1]) &&
           spf_starts_with(text, SPF_TEXT(";"));
}

/* ` N N ... "NAME"`. The closing quote shows that the line is whole. */
static bool parse_numbers_and_name(spf_text text, numbers *found, spf_text *name)
{
    found->count = 0;
    while (spf_take_prefix(&text, SPF_TEXT(" ")) && found->count < SPF_COUNT(found->of) &&
           spf_take_uint(&text, &found->of[found->count]))
        found->count++;
    if (!spf_take_prefix(&text, SPF_TEXT("\"")) || !spf_ends_with(text, SPF_TEXT("\"")))
        return false;
    *name = (spf_text){text.data, text.length - 1};
    return true;
}

void spf_arm_finish_timeline(spf_arm_timeline *self)
{
    spf_arm_report(self->log, &missing, self->spans_due);
    self->spans_due = 0;
}

static bool read_heading(spf_arm_timeline *self, spf_text text)
{
    uint64_t values[2];
    spf_arm_finish_timeline(self);
    if (!parse_pair(text, SPF_TEXT(" events="), SPF_TEXT(" dropped="), values))
        return false;
    self->log->has_timeline = true;
    self->spans_due = values[0];
    self->dropped += values[1];
    if (spf_sink_wants(self->log->sink, SPF_NEED_SPANS))
        spf_arm_report(self->log, &dropped, values[1]);
    return true;
}

static bool read_faults(const spf_arm_timeline *self, spf_text text)
{
    uint64_t values[2];
    if (!parse_pair(text, SPF_TEXT(" unbalanced="), SPF_TEXT(" full="), values))
        return false;
    spf_arm_report(self->log, &unbalanced, values[0]);
    spf_arm_report(self->log, &refused, values[1]);
    return true;
}

static bool read_counter(spf_arm_timeline *self, spf_text text)
{
    numbers found;
    spf_text label;
    if (!parse_numbers_and_name(text, &found, &label) || found.count != 1 ||
        found.of[0] >= SPF_MAX_FIGURES)
        return false;
    self->labels[found.of[0]] = spf_sink_name(self->log->sink, label);
    return true;
}

static void add_args(const spf_arm_timeline *self, const uint64_t *values, size_t count)
{
    spf_sink *sink = self->log->sink;
    for (size_t i = 0; i < count; i++) {
        spf_name key = self->labels[i];
        if (!key) {
            char room[16 + SPF_NUMBER_ROOM];
            char *end = spf_put_uint(spf_put_text(room, SPF_TEXT("counter ")), i);
            key = spf_sink_name(sink, spf_text_between(room, end));
        }
        spf_args_add_natural(&sink->args, key, SPF_ARG_UINT, values[i]);
    }
}

/* Spans come in order of their starts, so one that goes back is from after a restart. */
static int64_t place(spf_arm_timeline *self, int64_t start, bool is_outermost)
{
    spf_arm_log *log = self->log;
    bool is_first = log->timeline_spans++ == 0;
    if (start + self->shift < (is_outermost || is_first ? log->end : self->latest_start)) {
        self->shift = log->end;
        spf_arm_report(log, &restarted, 1);
    }
    return self->latest_start = SPF_MIN(start + self->shift, SPF_TIME_LIMIT - 1);
}

static bool read_span(spf_arm_timeline *self, spf_text text)
{
    enum {
        RATE,
        DEPTH,
        START,
        VALUES
    };
    spf_arm_log *log = self->log;
    numbers found;
    spf_text name;
    self->spans_due -= self->spans_due > 0;
    if (!parse_numbers_and_name(text, &found, &name) || found.count < VALUES ||
        found.of[DEPTH] > UINT16_MAX)
        return false;
    log->has_timeline = true;
    uint64_t rate = log->clock_hz ? log->clock_hz : found.of[RATE];
    if (!rate) {
        spf_arm_report_no_clock(log, log->line);
        return true;
    }
    /* A region that was never stopped has no values, and shows as an instant. */
    bool is_whole = found.count > VALUES;
    uint64_t last_tick;
    int64_t start;
    int64_t end;
    /* Rounding both ends, and not the length, keeps a child inside its parent. */
    if (__builtin_add_overflow(found.of[START], is_whole ? found.of[VALUES] : 0, &last_tick) ||
        !spf_ticks_to_ns(found.of[START], rate, &start) || !spf_ticks_to_ns(last_tick, rate, &end))
        return false;
    if (spf_sink_wants(log->sink, SPF_NEED_ARGS))
        add_args(self, found.of + VALUES, found.count - VALUES);
    spf_arm_add_span(log, (spf_record){
                              .kind = is_whole ? SPF_RECORD_COMPLETE : SPF_RECORD_INSTANT,
                              .ts = place(self, start, found.of[DEPTH] == 0),
                              .value = end - start,
                              .name = spf_sink_name(log->sink, name),
                              .other = (uint32_t)found.of[DEPTH] + 1,
                          });
    return true;
}

static bool read_version_1(spf_arm_timeline *self, spf_text text)
{
    if (spf_take_prefix(&text, SPF_TEXT(" span")))
        return read_span(self, text);
    if (spf_take_prefix(&text, SPF_TEXT(" counter")))
        return read_counter(self, text);
    if (spf_take_prefix(&text, SPF_TEXT(" timeline")))
        return read_heading(self, text);
    return spf_take_prefix(&text, SPF_TEXT(" faults")) && read_faults(self, text);
}

void spf_arm_read_timeline_line(spf_arm_timeline *self, spf_text line)
{
    spf_text text = after_mark(line);
    uint64_t version;
    if (spf_take_uint(&text, &version) && version > 1)
        spf_arm_report(self->log, &newer, 1);
    else if (!read_version_1(self, text))
        spf_arm_report_garbled(self->log, self->log->line);
}
