/* Tables as JSON objects, one for each row. */
#include "writers/table/json.h"

#include "base/number.h"
#include "model/json_text.h"
#include "writers/table/rows.h"
#include "writers/writer.h"

/* What goes around the rows. */
typedef struct punctuation {
    const char *opening;
    const char *before_first;
    const char *before_others;
    const char *row_end;
    const char *closing;
} punctuation;

typedef struct layout {
    spf_text before_first;
    spf_text before_others;
    spf_text row_end;
    size_t first_row;
    spf_buffer keys; /* `{"a":` and then `,"b":` and so on */
    size_t key_starts[SPF_MAX_COLUMNS + 1];
} layout;

static inline char *put_cell(char *at, const spf_cell *cell, spf_column_type type)
{
    if (cell->kind == SPF_CELL_INTEGER)
        return spf_put_int(at, cell->integer);
    if (cell->kind == SPF_CELL_REAL)
        return spf_put_json_real(at, cell->real);
    if (cell->kind == SPF_CELL_EMPTY)
        return spf_put_text(at, SPF_TEXT("null"));
    return type == SPF_COLUMN_JSON ? spf_put_text(at, cell->text)
                                   : spf_put_json_string(at, cell->text, cell->traits);
}

static void format_row(spf_row *row, spf_buffer *out)
{
    const layout *self = row->context;
    const spf_table *table = row->table;
    spf_buffer_add(out, row->index == self->first_row ? self->before_first : self->before_others);
    for (size_t i = 0; i < table->column_count; i++) {
        const spf_cell *cell = &row->cells[i];
        spf_text key = spf_text_between(self->keys.data + self->key_starts[i],
                                        self->keys.data + self->key_starts[i + 1]);
        size_t room = cell->kind == SPF_CELL_TEXT ? spf_json_string_room(cell->text, cell->traits)
                                                  : SPF_NUMBER_ROOM;
        char *at = spf_buffer_reserve(out, key.length + room);
        if (!at)
            return;
        at = spf_put_text(at, key);
        if (cell->kind == SPF_CELL_ARGS) {
            spf_buffer_advance(out, at);
            spf_json_add_args(out, cell->args, table->strings);
        } else {
            spf_buffer_advance(out, put_cell(at, cell, table->columns[i].type));
        }
    }
    spf_buffer_add(out, self->row_end);
}

static void lay_out_keys(layout *self, const spf_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        spf_text name = spf_text_of(table->columns[i].name);
        spf_buffer_add_char(&self->keys, i ? ',' : '{');
        spf_json_add_string(&self->keys, name, spf_traits_of(name));
        spf_buffer_add_char(&self->keys, ':');
        self->key_starts[i + 1] = self->keys.length;
    }
}

static spf_status write_objects(const spf_table *table, punctuation marks, spf_output *output,
                                spf_error *error)
{
    SPF_TRY(spf_output_write(output, spf_text_of(marks.opening), error));
    layout self = {.before_first = spf_text_of(marks.before_first),
                   .before_others = spf_text_of(marks.before_others),
                   .row_end = spf_text_of(marks.row_end)};
    spf_cell cells[SPF_MAX_COLUMNS];
    while (self.first_row < table->row_count && !table->read_row(table, self.first_row, cells))
        self.first_row++;
    lay_out_keys(&self, table);
    spf_status status = self.keys.failed ? spf_fail_memory(error)
                                         : spf_write_rows(table, format_row, &self, output, error);
    spf_buffer_free(&self.keys);
    SPF_TRY(status);
    return spf_output_write(output, spf_text_of(marks.closing), error);
}

static spf_status write_array(const spf_table *table, spf_output *output, spf_error *error)
{
    return write_objects(table, (punctuation){"[", "\n", ",\n", "}", "\n]\n"}, output, error);
}

static spf_status write_lines(const spf_table *table, spf_output *output, spf_error *error)
{
    return write_objects(table, (punctuation){"", "", "", "}\n", ""}, output, error);
}

spf_status spf_write_json_report(const spf_report *report, spf_output *output, spf_error *error)
{
    static const punctuation record = {"", "", "", "}", ""};
    static const punctuation array = {"[", "\n    ", ",\n    ", "}", "\n  ]"};
    SPF_TRY(spf_output_write(output, SPF_TEXT("{"), error));
    for (size_t i = 0; i < report->count; i++) {
        const spf_section *section = &report->items[i];
        spf_buffer key = {0};
        spf_buffer_printf(&key, "%s\n  \"%s\": ", i ? "," : "", section->name);
        SPF_TRY(spf_write_and_free(&key, output, error));
        SPF_TRY(write_objects(
            section->table, section->layout == SPF_SECTION_RECORD ? record : array, output, error));
    }
    return spf_output_write(output, SPF_TEXT("\n}\n"), error);
}

const spf_writer spf_json_writer = {
    .name = "json",
    .description = "One JSON array, with an object for each row",
    .extensions = ".json",
    .write_table = write_array,
};

const spf_writer spf_jsonl_writer = {
    .name = "jsonl",
    .description = "JSON Lines: an object on a line for each row",
    .extensions = ".jsonl .ndjson",
    .write_table = write_lines,
};
