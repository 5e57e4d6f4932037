/* The CSV file of one layer. Its rows have no times, so they are laid end to end from 0. */
#include <strings.h>

#include "base/number.h"
#include "readers/vulkan/events.h"

enum {
    MAX_CELLS = 64,
    MAX_LINES_ABOVE = 200,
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

typedef struct row {
    size_t count; /* up to the last that is not empty */
    spf_text cells[MAX_CELLS];
} row;

typedef struct header {
    char separator;
    spf_vk_kind kind;
    unsigned present; /* a bit for each attribute that has a column */
    size_t columns[SPF_VK_MAX_ATTRIBUTES];
    size_t column_count;
} header;

typedef struct csv_reader {
    header header;
    bool has_header;
    int64_t now;
    int64_t rows;
    size_t shortest; /* of the last cells of the rows so far */
} csv_reader;

static void split(spf_text line, char separator, row *out)
{
    out->count = 0;
    for (size_t index = 0; line.length && index < MAX_CELLS; index++) {
        spf_vk_take_field(&line, separator, &out->cells[index]);
        out->count = out->cells[index].length ? index + 1 : out->count;
        line = spf_text_after(line, line.length > 0);
    }
}

static bool matches(const row *names, const struct layout *layout, header *found)
{
    const spf_vk_schema *schema = &spf_vk_schemas[layout->kind];
    found->kind = layout->kind;
    found->column_count = names->count;
    for (unsigned i = 0; i < schema->count; i++) {
        for (size_t column = names->count; column-- > 0;) {
            spf_text name = names->cells[column];
            if (name.length == strlen(layout->headings[i]) &&
                strncasecmp(name.data, layout->headings[i], name.length) == 0) {
                found->columns[i] = column;
                found->present |= 1U << i;
            }
        }
    }
    unsigned required = (1U << schema->required) - 1;
    return (found->present & required) == required;
}

static bool parse_header(spf_text line, header *found)
{
    if (!memchr(line.data, '(', line.length))
        return false;
    /* A lone heading has no separator, and its rows may have decimal commas. */
    for (const char *separator = ";\t|,"; *separator; separator++) {
        row names;
        split(line, *separator, &names);
        bool is_used = memchr(line.data, *separator, line.length) || *separator == ';';
        for (size_t i = 0; is_used && i < SPF_COUNT(layouts); i++) {
            header candidate = {.separator = *separator};
            if (matches(&names, &layouts[i], &candidate)) {
                *found = candidate;
                return true;
            }
        }
    }
    return false;
}

static spf_text take_digits(spf_text *text)
{
    spf_text digits = {text->data, 0};
    while (digits.length < text->length && spf_is_digit(text->data[digits.length]))
        digits.length++;
    *text = spf_text_after(*text, digits.length);
    return digits;
}

/*
 * Undoes a spreadsheet's number format. The layers write whole numbers, so a mark before three
 * digits parts thousands.
 */
static spf_text as_plain_number(spf_text cell, char room[SPF_NUMBER_ROOM])
{
    spf_text rest = cell;
    spf_text lead = take_digits(&rest);
    if (!lead.length || cell.length > SPF_NUMBER_ROOM)
        return cell;
    char *end = spf_put_text(room, lead);
    while (lead.length <= 3 && rest.length) {
        spf_text after = rest;
        if (!spf_take_prefix(&after, SPF_TEXT("\xC2\xA0")) &&
            !spf_take_prefix(&after, SPF_TEXT("\xE2\x80\xAF")))
            after = spf_text_after(rest, strchr(",.' ", rest.data[0]) != NULL);
        spf_text group = take_digits(&after);
        if (group.length != 3 || (after.length && (after.data[0] | 0x20) == 'e'))
            break;
        end = spf_put_text(end, group);
        rest = after;
    }
    if (spf_take_prefix(&rest, SPF_TEXT(",")))
        *end++ = '.';
    spf_text number = spf_text_between(room, spf_put_text(end, rest));
    int64_t value;
    if (!spf_take_scaled(&number, 0, &value) || number.length)
        return cell;
    return spf_text_between(room, spf_put_int(room, value));
}

static bool parse_cell(spf_text cell, spf_vk_event *event, unsigned attribute)
{
    spf_text rest = cell;
    if (spf_vk_take_value(&rest, event, attribute) && !rest.length)
        return true;
    char room[SPF_NUMBER_ROOM];
    rest = as_plain_number(cell, room);
    return spf_vk_take_value(&rest, event, attribute) && !rest.length;
}

static bool parse_row(const header *form, const row *values, spf_vk_event *event)
{
    *event = (spf_vk_event){.kind = form->kind};
    for (unsigned i = 0; i < SPF_VK_MAX_ATTRIBUTES; i++)
        if ((form->present >> i & 1) && (form->columns[i] >= values->count ||
                                         !parse_cell(values->cells[form->columns[i]], event, i)))
            return false;
    return values->count <= form->column_count;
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

static bool read_row(csv_reader *self, spf_lines *lines, spf_text line)
{
    row values;
    split(line, self->header.separator, &values);
    if (!values.count)
        return true;
    spf_vk_event event;
    if (!parse_row(&self->header, &values, &event))
        return parse_header(line, &self->header);
    spf_text last = values.cells[values.count - 1];
    if (spf_vk_is_unended(lines, line) && spf_text_end(last) == spf_text_end(line) &&
        !keeps_unended_row(self, lines, last, &event))
        return false;
    self->shortest = self->rows ? SPF_MIN(self->shortest, last.length) : last.length;
    event.ts = self->now + event.duration;
    if (event.ts >= SPF_TIME_LIMIT - MEMORY_ROW_STEP)
        return false;
    self->now = event.ts + (event.kind == SPF_VK_MEMORY ? MEMORY_ROW_STEP : 0);
    if (self->rows++ == 0 && event.kind != SPF_VK_PRESENT)
        spf_sink_report(lines->sink, &times_not_recorded, SPF_NO_DETAIL, 1, SPF_NOWHERE);
    spf_vk_emit(lines->state, &event, self->rows);
    return true;
}

static void decode(void *context, spf_lines *lines)
{
    csv_reader *self = context;
    spf_vk_emitter *emitter = lines->state;
    emitter->sink = lines->sink;
    for (spf_text line; spf_next_line(lines, &line);) {
        if (!self->has_header)
            self->has_header = parse_header(line, &self->header);
        else if (!read_row(self, lines, line))
            spf_vk_report_line(lines, line);
    }
}

static int probe(spf_text head)
{
    char ending = spf_line_ending(head);
    for (size_t above = 0; head.length && above <= MAX_LINES_ABOVE; above++) {
        header found;
        if (parse_header(spf_take_until(&head, ending), &found))
            return above ? SPF_BID_PLAUSIBLE - 1 : SPF_BID_SIGNATURE;
    }
    return SPF_BID_NONE;
}

static spf_status read_csv(const spf_reading *reading, spf_error *error)
{
    /* A row's time is the sum of all before it. */
    spf_reading in_order = *reading;
    in_order.threads = 1;
    csv_reader self = {0};
    spf_line_decoder decoder = {&self, sizeof(spf_vk_emitter), decode, spf_vk_emitter_free};
    return spf_read_lines(&in_order, &decoder, error);
}

const spf_reader spf_vulkan_csv_reader = {
    .name = "vulkan-csv",
    .description = "A Vulkan performance layer's CSV: frame, compile or run time, or memory use",
    .probe = probe,
    .read = read_csv,
};
