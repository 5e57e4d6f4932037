/* The CSV file of one layer. Its rows have no times, so they are laid end to end from 0. */
#include "base/csv.h"
#include "readers/vulkan/events.h"

enum {
    MAX_CELLS = 256,
    MEMORY_ROW_STEP = 1000000,
};

static const spf_diagnostic_kind times_not_recorded = {
    "vulkan_times_not_recorded", SPF_NOTE,
    "The file has no times, so its rows were laid one after another. The event log has times."};

/* Headings, in the order of the kind's attributes. */
static const struct layout {
    spf_vk_kind kind;
    const char *headings[SPF_VK_MAX_ATTRIBUTES];
} layouts[] = {
    {SPF_VK_PRESENT, {"Frame Time (ns)", "Benchmark State"}},
    {SPF_VK_CREATION, {"Pipeline", "Compile Time (ns)"}},
    {SPF_VK_EXECUTION,
     {"Pipeline", "Run Time (ns)", "Fragment Shader Invocations", "Compute Shader Invocations"}},
    {SPF_VK_MEMORY, {"Current (bytes)", "peak (bytes)"}},
};

typedef struct header {
    char separator;
    spf_vk_kind kind;
    unsigned present; /* a bit for each attribute that has a column */
    size_t columns[SPF_VK_MAX_ATTRIBUTES];
    size_t column_count;
} header;

typedef struct csv_reader {
    spf_csv csv;
    header header;
    header expected; /* the one at the top, by which rows are parsed ahead */
    bool has_header;
    int64_t now;
    int64_t rows;
    size_t shortest; /* of the last cells of the rows so far */
} csv_reader;

typedef struct parsed_row {
    spf_vk_event event;
    uint32_t line;
    uint32_t last_length;
} parsed_row;

typedef struct slot {
    spf_vk_emitter emitter;
    SPF_ARRAY(parsed_row) rows; /* the chunk's first, up to one that needs those above it */
} slot;

static bool matches(const spf_csv *names, const struct layout *layout, header *found)
{
    const spf_vk_schema *schema = &spf_vk_schemas[layout->kind];
    *found = (header){names->separator, layout->kind, .column_count = names->filled};
    for (unsigned i = 0; i < schema->count; i++) {
        found->columns[i] = spf_csv_find_column(names, layout->headings[i], 0);
        found->present |= (unsigned)(found->columns[i] != SPF_CSV_NO_COLUMN) << i;
    }
    unsigned required = (1U << schema->required) - 1;
    return (found->present & required) == required;
}

static bool is_header(void *found, const spf_csv *names)
{
    for (size_t i = 0; i < SPF_COUNT(layouts); i++) {
        header candidate;
        if (matches(names, &layouts[i], &candidate)) {
            *(header *)found = candidate;
            return true;
        }
    }
    return false;
}

/* A probe could not report a failed allocation. */
static spf_csv fixed_csv(spf_text cells[MAX_CELLS])
{
    return (spf_csv){.is_fixed = true, .cells = {.items = cells, .capacity = MAX_CELLS}};
}

static bool read_header(csv_reader *self, spf_text text)
{
    self->csv.rest = text;
    return spf_csv_take_header(&self->csv, is_header, &self->header) == SPF_CSV_ROW;
}

static bool parse_cell(spf_text cell, spf_vk_event *event, unsigned attribute)
{
    spf_text rest = cell;
    if (spf_vk_take_value(&rest, event, attribute) && !rest.length)
        return true;
    char room[SPF_NUMBER_ROOM];
    int64_t value;
    rest = spf_csv_plain_number(cell, true, room);
    if (!spf_take_scaled(&rest, 0, &value) || rest.length)
        return false;
    rest = spf_text_between(room, spf_put_int(room, value));
    return spf_vk_take_value(&rest, event, attribute) && !rest.length;
}

static bool parse_row(const header *form, const spf_csv *values, spf_vk_event *event)
{
    *event = (spf_vk_event){.kind = form->kind};
    for (unsigned i = 0; i < SPF_VK_MAX_ATTRIBUTES; i++)
        if ((form->present >> i & 1) &&
            !parse_cell(spf_trim(spf_csv_cell(values, form->columns[i])), event, i))
            return false;
    return values->filled <= form->column_count;
}

/* A row is a line, unless a quoted cell, such as a note typed into a spreadsheet, goes on. */
static spf_csv_result split_row(csv_reader *self, const spf_lines *lines, spf_text line)
{
    spf_csv *csv = &self->csv;
    csv->separator = self->header.separator;
    csv->rest = line;
    spf_csv_result result = spf_csv_take_row(csv);
    if (result != SPF_CSV_OPEN_QUOTE)
        return csv->rest.length && result == SPF_CSV_ROW ? SPF_CSV_TEXT_AFTER_QUOTE : result;
    csv->rest = spf_text_between(line.data, lines->text + lines->ends[lines->count - 1]);
    return spf_csv_take_row(csv);
}

/*
 * Editors and spreadsheets leave the last line unended, so only a number shorter than all above it
 * is in doubt. No frame is a hundredth as long as every other.
 */
static bool keeps_unended_row(const csv_reader *self, const spf_lines *lines, spf_text last,
                              const spf_vk_event *event)
{
    if (spf_vk_has_lost_digits(event) ||
        (event->kind == SPF_VK_PRESENT && last.length + 2 < self->shortest))
        return false;
    if (last.length < self->shortest && !spf_text_equals(last, SPF_TEXT("0")))
        spf_vk_report_unended(lines);
    return true;
}

static bool place_row(csv_reader *self, const spf_lines *lines, spf_vk_event *event,
                      size_t last_length)
{
    self->shortest = self->rows ? SPF_MIN(self->shortest, last_length) : last_length;
    event->ts = self->now + event->duration;
    if (event->ts >= SPF_TIME_LIMIT - MEMORY_ROW_STEP)
        return false;
    self->now = event->ts + (event->kind == SPF_VK_MEMORY ? MEMORY_ROW_STEP : 0);
    if (self->rows++ == 0 && event->kind != SPF_VK_PRESENT)
        spf_sink_report(lines->sink, &times_not_recorded, SPF_NO_DETAIL, 1, SPF_NOWHERE);
    spf_vk_emit(&((slot *)lines->state)->emitter, event, self->rows);
    return true;
}

static bool read_row(csv_reader *self, spf_lines *lines, spf_text line)
{
    spf_csv_result result = split_row(self, lines, line);
    if (result == SPF_CSV_END)
        return true;
    spf_vk_event event;
    if (result != SPF_CSV_ROW || !parse_row(&self->header, &self->csv, &event))
        return read_header(self, line);
    while (lines->text + lines->ends[lines->number - 1] + 1 < self->csv.rest.data)
        lines->number++;
    spf_text last = self->csv.cells.items[self->csv.filled - 1];
    if (spf_vk_is_unended(lines, line) && spf_text_end(last) == spf_text_end(line) &&
        !keeps_unended_row(self, lines, last, &event))
        return false;
    return place_row(self, lines, &event, last.length);
}

static void parse_ahead(void *context, spf_lines *lines)
{
    const header *form = &((const csv_reader *)context)->expected;
    slot *own = lines->state;
    spf_text cells[MAX_CELLS];
    spf_csv csv = fixed_csv(cells);
    csv.separator = form->separator;
    own->rows.count = 0;
    while (form->present && spf_next_line(lines, &csv.rest) &&
           !spf_vk_is_unended(lines, csv.rest)) {
        if (!SPF_RESERVE(own->rows, own->rows.count + 1)) {
            spf_sink_fail_memory(lines->sink);
            return;
        }
        parsed_row *row = &own->rows.items[own->rows.count];
        if (spf_csv_take_row(&csv) != SPF_CSV_ROW || csv.rest.length ||
            !parse_row(form, &csv, &row->event))
            return;
        row->line = (uint32_t)lines->number;
        row->last_length = (uint32_t)csv.cells.items[csv.filled - 1].length;
        own->rows.count++;
    }
}

static bool is_same_header(const header *a, const header *b)
{
    return a->separator == b->separator && a->kind == b->kind && a->present == b->present &&
           a->column_count == b->column_count &&
           memcmp(a->columns, b->columns, sizeof a->columns) == 0;
}

/* A row's time is the sum of all before it. */
static void read_in_order(void *context, spf_lines *lines)
{
    csv_reader *self = context;
    slot *own = lines->state;
    own->emitter.sink = lines->sink;
    lines->number = 0;
    size_t count = is_same_header(&self->header, &self->expected) ? own->rows.count : 0;
    for (size_t i = 0; i < count; i++) {
        parsed_row *row = &own->rows.items[i];
        lines->number = row->line;
        if (!place_row(self, lines, &row->event, row->last_length))
            spf_vk_report_line(lines, SPF_TEXT(""));
    }
    for (spf_text line; spf_next_line(lines, &line);) {
        if (!self->has_header)
            self->has_header = read_header(self, line);
        else if (!read_row(self, lines, line))
            spf_vk_report_line(lines, line);
    }
}

static void free_slot(void *state)
{
    slot *own = state;
    spf_vk_emitter_free(&own->emitter);
    SPF_FREE(own->rows);
}

static int probe(spf_text head)
{
    spf_text cells[MAX_CELLS];
    csv_reader self = {.csv = fixed_csv(cells)};
    if (!read_header(&self, head))
        return SPF_BID_NONE;
    return self.csv.line > 1 ? SPF_BID_PLAUSIBLE - 1 : SPF_BID_SIGNATURE;
}

static spf_status read_csv(const spf_reading *reading, spf_error *error)
{
    spf_text cells[MAX_CELLS];
    csv_reader self = {.csv = fixed_csv(cells)};
    if (reading->threads > 1 && read_header(&self, spf_peek_head(reading->input)))
        self.expected = self.header;
    self.header = (header){0};
    spf_line_decoder decoder = {&self, sizeof(slot), parse_ahead, free_slot, read_in_order};
    return spf_read_lines(reading, &decoder, error);
}

const spf_reader spf_vulkan_csv_reader = {
    .name = "vulkan-csv",
    .description = "A Vulkan performance layer's CSV: frame, compile or run time, or memory use",
    .probe = probe,
    .read = read_csv,
};
