#include "readers/marks.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "base/number.h"
#include "io/unwrap.h"
#include "model/record.h"

#define READ_SIZE ((size_t)64 * 1024)
#define SIZE_LIMIT ((size_t)1 << 30)

/* How much of a cell a message quotes. */
#define QUOTED(text) (int)SPF_MIN((text).length, 40), (text).data

#define FAIL_AT_LINE(self, format, ...)                                              \
    SPF_FAIL((self)->error, SPF_ERR_FORMAT, "%s:%" PRIu64 ": " format, (self)->path, \
             (self)->row_line, __VA_ARGS__)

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

typedef struct parser {
    const char *path;
    spf_error *error;
    char *at;
    char *end;
    char separator;
    uint64_t line;
    uint64_t row_line; /* where the row began, as a quoted cell may span lines */
    SPF_ARRAY(spf_text) cells;
    size_t width;
    size_t places[COLUMN_COUNT]; /* from 1; 0 for a column that is absent */
} parser;

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static bool is_at_cell_end(const parser *self)
{
    return self->at == self->end || *self->at == self->separator || is_line_end(*self->at);
}

static void skip_spaces(parser *self)
{
    while (self->at < self->end && *self->at == ' ')
        self->at++;
}

/* The quotes are taken out in place. */
static spf_status take_quoted(parser *self, spf_text *cell)
{
    char *start = self->at++;
    char *out = start;
    for (;; *out++ = *self->at++) {
        if (self->at == self->end)
            return FAIL_AT_LINE(self, "%s", "a quote is never closed");
        self->line += *self->at == '\n';
        if (*self->at == '"' && (++self->at == self->end || *self->at != '"'))
            break;
    }
    *cell = spf_text_between(start, out);
    skip_spaces(self);
    if (!is_at_cell_end(self))
        return FAIL_AT_LINE(self, "%s", "text follows a closing quote; write \"\" for a quote");
    return SPF_OK;
}

static spf_status take_cell(parser *self, spf_text *cell)
{
    skip_spaces(self);
    if (self->at < self->end && *self->at == '"')
        return take_quoted(self, cell);
    const char *start = self->at;
    while (!is_at_cell_end(self))
        self->at++;
    *cell = spf_trim(spf_text_between(start, self->at));
    return SPF_OK;
}

static void end_line(parser *self)
{
    self->at += self->at < self->end && *self->at == '\r';
    self->at += self->at < self->end && *self->at == '\n';
    self->line++;
}

/* The next row that has anything in it. At the end, there are no cells. */
static spf_status take_row(parser *self)
{
    while (self->at < self->end) {
        self->row_line = self->line;
        self->cells.count = 0;
        size_t length = 0;
        for (bool has_more = true; has_more; self->at += has_more) {
            spf_text cell;
            SPF_TRY(take_cell(self, &cell));
            if (!SPF_PUSH(self->cells, cell))
                return spf_fail_memory(self->error);
            length += cell.length;
            has_more = self->at < self->end && *self->at == self->separator;
        }
        end_line(self);
        if (length)
            return SPF_OK;
    }
    self->cells.count = 0;
    return SPF_OK;
}

/* The first that the file has, which also suits the line "sep=;" that Excel understands. */
static char find_separator(const parser *self)
{
    bool is_quoted = false;
    for (const char *at = self->at; at < self->end; at++) {
        is_quoted ^= *at == '"';
        if (!is_quoted && (*at == ',' || *at == ';' || *at == '\t'))
            return *at;
    }
    return ',';
}

static bool is_word(spf_text cell, const char *word)
{
    return cell.length == strlen(word) && strncasecmp(cell.data, word, cell.length) == 0;
}

static spf_status read_header(parser *self)
{
    self->separator = find_separator(self);
    SPF_TRY(take_row(self));
    if (self->cells.count && is_word(self->cells.items[0], "sep="))
        SPF_TRY(take_row(self));
    self->width = self->cells.count;
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        for (size_t i = 0; i < self->width; i++) {
            if (!is_word(spf_trim(self->cells.items[i]), column_names[column]))
                continue;
            if (self->places[column])
                return FAIL_AT_LINE(self, "two columns are named %s", column_names[column]);
            self->places[column] = i + 1;
        }
        if (!self->places[column] && column < TRACK)
            return FAIL_AT_LINE(self, "no column is named %s; marks start with the header %s",
                                column_names[column], "ts_ns,dur_ns,name");
    }
    return SPF_OK;
}

static spf_text cell_of(const parser *self, enum column column)
{
    size_t place = self->places[column];
    return place && place <= self->cells.count ? self->cells.items[place - 1] : SPF_TEXT("");
}

/* Whether it is such as 1.23E+15 or 1,23E+15, with an exponent that stands for missing digits. */
static bool has_lost_digits(spf_text text)
{
    uint64_t whole;
    uint64_t exponent;
    size_t decimals = 0;
    spf_take_prefix(&text, SPF_TEXT("-"));
    if (!spf_take_uint(&text, &whole))
        return false;
    if (spf_take_prefix(&text, SPF_TEXT(".")) || spf_take_prefix(&text, SPF_TEXT(",")))
        while (decimals < text.length && spf_is_digit(text.data[decimals]))
            decimals++;
    text = spf_text_after(text, decimals);
    if (!spf_take_prefix(&text, SPF_TEXT("E")) && !spf_take_prefix(&text, SPF_TEXT("e")))
        return false;
    spf_take_prefix(&text, SPF_TEXT("+"));
    return spf_take_uint(&text, &exponent) && !text.length && exponent > decimals;
}

/* Such as 1.5, which is in another unit, or 1.000, which may be a thousand. 1000.0 is whole. */
static bool has_fraction(spf_text text)
{
    uint64_t fraction;
    spf_take_until(&text, '.');
    size_t digits = text.length;
    return spf_take_uint(&text, &fraction) && !text.length && (fraction || digits == 3);
}

/* An empty cell leaves the value as it is. */
static spf_status read_number(const parser *self, enum column column, int64_t *value)
{
    const char *name = column_names[column];
    spf_text cell = spf_trim(cell_of(self, column));
    spf_text rest = cell;
    if (!cell.length)
        return column == TS ? FAIL_AT_LINE(self, "%s is empty", name) : SPF_OK;
    if (has_lost_digits(cell))
        return FAIL_AT_LINE(self,
                            "%s is %.*s, which has lost digits, as when a spreadsheet saves a long "
                            "number; format the column as text, and enter the numbers again",
                            name, QUOTED(cell));
    if (has_fraction(cell) || !spf_take_scaled(&rest, 0, value) || rest.length)
        return FAIL_AT_LINE(self, "%s is '%.*s', not a plain whole number of at most 19 digits",
                            name, QUOTED(cell));
    return SPF_OK;
}

/* Our own CSV puts a ' before what a spreadsheet would run as a formula. */
static spf_text without_guard(spf_text cell)
{
    bool is_guarded =
        cell.length > 1 && cell.data[0] == '\'' && cell.data[1] && strchr("=+-@\t\r", cell.data[1]);
    return spf_text_after(cell, is_guarded);
}

static spf_status check_width(const parser *self)
{
    for (size_t i = self->width; i < self->cells.count; i++)
        if (self->cells.items[i].length)
            return FAIL_AT_LINE(self, "%zu cells under a header of %zu; quote a name that has '%c'",
                                self->cells.count, self->width, self->separator);
    for (size_t column = 0; column < TRACK; column++)
        if (self->places[column] > self->cells.count)
            return FAIL_AT_LINE(self, "the row ends before its %s", column_names[column]);
    return SPF_OK;
}

static spf_status read_mark(const parser *self, spf_user_mark *mark)
{
    *mark = (spf_user_mark){.pid = SPF_NO_ID,
                            .name = without_guard(cell_of(self, NAME)),
                            .track = without_guard(cell_of(self, TRACK)),
                            .line = self->row_line};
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

static spf_status read_rows(parser *self, spf_user_marks *marks)
{
    SPF_TRY(read_header(self));
    for (;;) {
        SPF_TRY(take_row(self));
        if (!self->cells.count)
            return SPF_OK;
        spf_user_mark mark;
        SPF_TRY(read_mark(self, &mark));
        if (!SPF_PUSH(marks->rows, mark))
            return spf_fail_memory(self->error);
    }
}

static spf_status keep_bytes(void *context, spf_input *input, bool is_member, spf_error *error)
{
    spf_buffer *bytes = context;
    const char *name = spf_input_name(input);
    if (is_member)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "%s: marks must be CSV, not a workbook or archive",
                        name);
    for (size_t length = READ_SIZE; length == READ_SIZE;) {
        if (bytes->length > SIZE_LIMIT)
            return SPF_FAIL(error, SPF_ERR_LIMIT, "%s: more than 1 GiB of marks", name);
        char *at = spf_buffer_reserve(bytes, READ_SIZE);
        if (!at)
            return spf_fail_memory(error);
        length = spf_input_read(input, at, READ_SIZE);
        spf_buffer_advance(bytes, at + length);
    }
    if (spf_input_damage(input))
        return SPF_FAIL(error, SPF_ERR_FORMAT, "%s: %s", name, spf_input_damage(input));
    return spf_input_status(input, error);
}

/* Only an archive has such damage, and one that gives no bytes fails for want of a header. */
static void ignore_damage(void *context, const char *name, const char *cause)
{
    (void)context;
    (void)name;
    (void)cause;
}

spf_status spf_user_marks_read(spf_user_marks *marks, const char *path, spf_error *error)
{
    spf_input *input;
    SPF_TRY(spf_input_open(path, &input, error));
    spf_unwrap_visitor visitor = {&marks->bytes, keep_bytes, ignore_damage};
    spf_status status = spf_unwrap(input, &visitor, error);
    parser self = {.path = spf_input_name(input), .error = error, .line = 1, .row_line = 1};
    spf_text text = spf_buffer_text(&marks->bytes);
    spf_take_prefix(&text, SPF_TEXT("\xEF\xBB\xBF"));
    if (text.length) {
        self.end = marks->bytes.data + marks->bytes.length;
        self.at = self.end - text.length;
    }
    if (status == SPF_OK)
        status = read_rows(&self, marks);
    free(self.cells.items);
    spf_input_close(input);
    return status;
}

void spf_user_marks_free(spf_user_marks *marks)
{
    spf_buffer_free(&marks->bytes);
    free(marks->rows.items);
}

static void report(spf_trace *trace, const spf_diagnostic_kind *kind, const spf_user_mark *mark,
                   uint64_t count)
{
    if (!count)
        return;
    char detail[48];
    snprintf(detail, sizeof detail, "the first is on line %" PRIu64, mark->line);
    spf_trace_report(trace, kind, spf_text_of(detail), count, SPF_NOWHERE);
}

uint64_t spf_user_marks_draw(const spf_user_marks *marks, spf_findings *findings, int64_t earliest)
{
    spf_trace *trace = findings->trace;
    spf_map processes = {0};
    for (size_t i = trace->processes.count; i-- > 1;)
        if (trace->processes.items[i].pid != SPF_NO_ID &&
            !spf_map_set(&processes, (uint64_t)trace->processes.items[i].pid, 0, i))
            spf_store_fail_memory(trace->store);

    const spf_user_mark *first_early = NULL;
    const spf_user_mark *first_outside = NULL;
    uint64_t early = 0;
    uint64_t outside = 0;
    bool moves_start = false;
    for (size_t i = 0; i < marks->rows.count; i++) {
        const spf_user_mark *mark = &marks->rows.items[i];
        if (mark->ts < earliest) {
            first_early = early++ ? first_early : mark;
            continue;
        }
        if (mark->ts > trace->end || mark->ts + mark->dur < trace->start)
            first_outside = outside++ ? first_outside : mark;
        moves_start |= mark->ts < trace->start;
        uint32_t process = (uint32_t)spf_map_get(&processes, (uint64_t)mark->pid, 0);
        uint32_t track = spf_findings_track(findings, process,
                                            mark->track.length ? mark->track : SPF_TEXT("marks"));
        spf_findings_add(findings, track, spf_intern(&trace->names, mark->name), mark->ts,
                         mark->dur);
    }
    if (moves_start && trace->start >= earliest)
        spf_findings_add(findings, spf_findings_track(findings, 0, SPF_TEXT(SPF_RANGE_TITLE)),
                         spf_intern(&trace->names, SPF_TEXT(SPF_RANGE_TITLE)), trace->start,
                         trace->end - trace->start);
    report(trace, &mark_negative, first_early, early);
    report(trace, &mark_outside, first_outside, outside);
    spf_map_free(&processes);
    return marks->rows.count - early;
}
