#include "readers/marks.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/csv.h"
#include "base/utf8.h"
#include "io/text_file.h"
#include "model/record.h"

#define WINDOW ((size_t)1 << 20)
#define SIZE_LIMIT ((size_t)1 << 30)

/* How much of a cell a message quotes. */
#define QUOTED(text) (int)SPF_MIN((text).length, 40), (text).data

#define FAIL_AT_LINE(self, format, ...)                                              \
    SPF_FAIL((self)->error, SPF_ERR_FORMAT, "%s:%" PRIu64 ": " format, (self)->path, \
             (self)->csv.line, __VA_ARGS__)

enum column {
    TS,
    DUR,
    NAME,
    TRACK, /* from here on they are optional */
    PID,
    COLUMN_COUNT
};

static const char *const column_names[COLUMN_COUNT] = {"ts_ns", "dur_ns", "name", "track", "pid"};

static const spf_diagnostic_kind mark_outside = {
    "mark_outside_capture", SPF_WARNING,
    "A mark is before or after all of the capture. Its ts_ns must be on the capture's own clock, "
    "as in `convert --table spans`, and not counted from the capture's start."};

static const spf_diagnostic_kind mark_negative = {
    "mark_left_out", SPF_WARNING, "Perfetto drops negative times, so a mark was left out."};

static const spf_diagnostic_kind mark_not_utf8 = {
    "mark_not_utf8", SPF_WARNING,
    "A mark's text is not UTF-8, so some letters were lost. In Excel, save it as \"CSV UTF-8\"."};

typedef struct parser {
    spf_input *input;
    const char *path;
    spf_error *error;
    spf_csv csv;
    size_t width;
    size_t places[COLUMN_COUNT];
    size_t most_found;   /* of the required columns, in any line tried as the header */
    enum column missing; /* from that line */
    uint64_t likeliest_line;
} parser;

static bool is_header(void *context, const spf_csv *csv)
{
    parser *self = context;
    size_t found = 0;
    enum column missing = TS;
    for (size_t column = COLUMN_COUNT; column-- > 0;) {
        self->places[column] = spf_csv_find_column(csv, column_names[column], 0);
        if (column < TRACK && self->places[column] == SPF_CSV_NO_COLUMN)
            missing = (enum column)column;
        else
            found += column < TRACK;
    }
    if (found > self->most_found) {
        self->most_found = found;
        self->missing = missing;
        self->likeliest_line = csv->line;
    }
    return found == TRACK;
}

static spf_status read_header(parser *self)
{
    spf_text head = self->csv.rest = spf_input_peek(self->input, WINDOW);
    spf_csv_result result = spf_csv_take_header(&self->csv, is_header, self);
    SPF_TRY(spf_csv_status(&self->csv, result, self->path, self->error));
    if (result == SPF_CSV_END) {
        self->csv.line = SPF_MAX(self->likeliest_line, 1);
        return FAIL_AT_LINE(self, "no column is named %s; marks start with the header %s",
                            column_names[self->missing], "ts_ns,dur_ns,name");
    }
    self->width = self->csv.cells.count;
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        if (self->places[column] != SPF_CSV_NO_COLUMN &&
            spf_csv_find_column(&self->csv, column_names[column], self->places[column] + 1) !=
                SPF_CSV_NO_COLUMN)
            return FAIL_AT_LINE(self, "two columns are named %s", column_names[column]);
    spf_input_skip(self->input, head.length - self->csv.rest.length);
    return SPF_OK;
}

static spf_text cell_of(const parser *self, enum column column)
{
    return spf_csv_cell(&self->csv, self->places[column]);
}

/* As where files were joined. */
static bool is_header_again(const parser *self)
{
    return spf_csv_find_column(&self->csv, column_names[TS], self->places[TS]) == self->places[TS];
}

/* Whether it is such as 1.23E+15, with an exponent that stands for missing digits. */
static bool has_lost_digits(spf_text text)
{
    uint64_t whole;
    uint64_t exponent;
    size_t decimals = 0;
    spf_take_prefix(&text, SPF_TEXT("-"));
    if (!spf_take_uint(&text, &whole))
        return false;
    if (spf_take_prefix(&text, SPF_TEXT(".")))
        while (decimals < text.length && spf_is_digit(text.data[decimals]))
            decimals++;
    text = spf_text_after(text, decimals);
    if (!spf_take_prefix(&text, SPF_TEXT("E")) && !spf_take_prefix(&text, SPF_TEXT("e")))
        return false;
    spf_take_prefix(&text, SPF_TEXT("+"));
    return spf_take_uint(&text, &exponent) && !text.length && exponent > decimals;
}

/* Such as 1.000. */
static bool may_be_thousands(spf_text text)
{
    uint64_t fraction;
    spf_take_until(&text, '.');
    return text.length == 3 && spf_take_uint(&text, &fraction) && !text.length;
}

/* Such as 1.5, which is in another unit. 1000.0 is whole. */
static bool has_fraction(spf_text text)
{
    uint64_t fraction;
    spf_take_until(&text, '.');
    return spf_take_uint(&text, &fraction) && !text.length && fraction;
}

/* An empty cell leaves the value as it is. */
static spf_status read_number(const parser *self, enum column column, int64_t *value)
{
    const char *name = column_names[column];
    spf_text cell = spf_trim(cell_of(self, column));
    char room[SPF_NUMBER_ROOM];
    spf_text rest = spf_csv_plain_number(cell, false, room);
    if (!cell.length)
        return column == TS ? FAIL_AT_LINE(self, "%s is empty", name) : SPF_OK;
    if (has_lost_digits(rest))
        return FAIL_AT_LINE(self,
                            "%s is %.*s, which has lost digits, as when a spreadsheet saves a long "
                            "number; format the column as text, and enter the numbers again",
                            name, QUOTED(cell));
    if (may_be_thousands(rest))
        return FAIL_AT_LINE(self,
                            "%s is '%.*s', which may have a fraction or thousands; write it "
                            "with digits alone",
                            name, QUOTED(cell));
    if (has_fraction(rest) || !spf_take_scaled(&rest, 0, value) || rest.length)
        return FAIL_AT_LINE(self, "%s is '%.*s', not a plain whole number of at most 19 digits",
                            name, QUOTED(cell));
    return SPF_OK;
}

static spf_status check_width(const parser *self)
{
    const spf_csv *csv = &self->csv;
    if (csv->filled > self->width)
        return FAIL_AT_LINE(self, "%zu cells under a header of %zu; quote a name that has '%c'",
                            csv->cells.count, self->width, csv->separator);
    for (size_t column = 0; column < TRACK; column++)
        if (self->places[column] >= csv->cells.count)
            return FAIL_AT_LINE(self, "the row ends before its %s", column_names[column]);
    return SPF_OK;
}

/* The names may yet move, so the text is only a length until point_at_names. */
static spf_text keep_text(const parser *self, enum column column, spf_buffer *names)
{
    spf_text text = spf_csv_without_guard(cell_of(self, column));
    spf_buffer_add(names, text);
    return (spf_text){NULL, text.length};
}

static spf_status read_mark(const parser *self, spf_buffer *names, spf_user_mark *mark)
{
    *mark = (spf_user_mark){.pid = SPF_NO_ID, .line = self->csv.line};
    mark->name = keep_text(self, NAME, names);
    mark->track = keep_text(self, TRACK, names);
    SPF_TRY(check_width(self));
    SPF_TRY(read_number(self, TS, &mark->ts));
    SPF_TRY(read_number(self, DUR, &mark->dur));
    SPF_TRY(read_number(self, PID, &mark->pid));
    if (mark->dur < 0)
        return FAIL_AT_LINE(self, "%s is negative", column_names[DUR]);
    if (mark->ts <= -SPF_TIME_LIMIT || mark->dur >= SPF_TIME_LIMIT ||
        mark->ts >= SPF_TIME_LIMIT - mark->dur)
        return FAIL_AT_LINE(self, "%s", "the mark is more than 146 years from time 0");
    return SPF_OK;
}

static void point_at_names(spf_user_marks *marks)
{
    const char *next = spf_buffer_text(&marks->names).data;
    for (size_t i = 0; i < marks->rows.count; i++) {
        spf_user_mark *mark = &marks->rows.items[i];
        mark->name.data = next;
        mark->track.data = spf_text_end(mark->name);
        next = spf_text_end(mark->track);
    }
}

static spf_status read_rows(parser *self, spf_user_marks *marks)
{
    SPF_TRY(read_header(self));
    for (;;) {
        bool has_row;
        SPF_TRY(spf_read_csv_row(self->input, &self->csv, &has_row, self->error));
        if (spf_input_offset(self->input) > SIZE_LIMIT)
            return SPF_FAIL(self->error, SPF_ERR_LIMIT, "%s: more than 1 GiB of marks", self->path);
        if (!has_row)
            break;
        if (is_header_again(self))
            continue;
        spf_user_mark mark;
        SPF_TRY(read_mark(self, &marks->names, &mark));
        if (marks->names.failed || !SPF_PUSH(marks->rows, mark))
            return spf_fail_memory(self->error);
    }
    point_at_names(marks);
    return SPF_OK;
}

static spf_status read_marks(void *marks, spf_input *input, spf_error *error)
{
    parser self = {.input = input, .path = spf_input_name(input), .error = error};
    spf_status status = read_rows(&self, marks);
    spf_csv_free(&self.csv);
    return status;
}

spf_status spf_user_marks_read(spf_user_marks *marks, const char *path, spf_error *error)
{
    return spf_read_text_file(path, "marks as CSV", read_marks, marks, error);
}

void spf_user_marks_free(spf_user_marks *marks)
{
    spf_buffer_free(&marks->names);
    SPF_FREE(marks->rows);
}

typedef struct mark_count {
    uint64_t count;
    uint64_t first_line;
} mark_count;

static void count_mark(mark_count *marks, const spf_user_mark *mark)
{
    marks->first_line = marks->count++ ? marks->first_line : mark->line;
}

static void report(spf_trace *trace, const spf_diagnostic_kind *kind, mark_count marks)
{
    if (!marks.count)
        return;
    char detail[48];
    snprintf(detail, sizeof detail, "the first is on line %" PRIu64, marks.first_line);
    spf_trace_report(trace, kind, spf_text_of(detail), marks.count, SPF_NOWHERE);
}

static bool is_utf8(spf_text text)
{
    return spf_utf8_valid_length(text) == text.length;
}

uint64_t spf_user_marks_draw(const spf_user_marks *marks, spf_findings *findings, int64_t earliest)
{
    spf_trace *trace = findings->trace;
    spf_map processes = {0};
    for (size_t i = trace->processes.count; i-- > 1;)
        if (trace->processes.items[i].pid != SPF_NO_ID &&
            !spf_map_set(&processes, (uint64_t)trace->processes.items[i].pid, 0, i))
            spf_store_fail_memory(trace->store);

    mark_count early = {0};
    mark_count outside = {0};
    mark_count garbled = {0};
    bool widens_range = false;
    for (size_t i = 0; i < marks->rows.count; i++) {
        const spf_user_mark *mark = &marks->rows.items[i];
        if (mark->ts < earliest) {
            count_mark(&early, mark);
            continue;
        }
        if (mark->ts > trace->end || mark->ts + mark->dur < trace->start)
            count_mark(&outside, mark);
        if (!is_utf8(mark->name) || !is_utf8(mark->track))
            count_mark(&garbled, mark);
        widens_range |= mark->ts < trace->start || mark->ts + mark->dur > trace->end;
        uint32_t process = (uint32_t)spf_map_get(&processes, (uint64_t)mark->pid, 0);
        uint32_t track = spf_findings_track(findings, process,
                                            mark->track.length ? mark->track : SPF_TEXT("marks"));
        spf_findings_add(findings, track, spf_intern(&trace->names, mark->name), mark->ts,
                         mark->dur);
    }
    if (widens_range && trace->start >= earliest)
        spf_findings_add(findings, spf_findings_track(findings, 0, SPF_TEXT(SPF_RANGE_TITLE)),
                         spf_intern(&trace->names, SPF_TEXT(SPF_RANGE_TITLE)), trace->start,
                         trace->end - trace->start);
    report(trace, &mark_negative, early);
    report(trace, &mark_outside, outside);
    report(trace, &mark_not_utf8, garbled);
    spf_map_free(&processes);
    return marks->rows.count - early.count;
}
