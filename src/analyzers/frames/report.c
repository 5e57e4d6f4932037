/* The tables as one report, narrow enough to read. */
#include "analyzers/frames/results.h"

/* Some of another table's columns. */
typedef struct narrowed {
    spf_table table;
    spf_table *whole;
    size_t sources[SPF_MAX_COLUMNS];
} narrowed;

static bool read_row(const spf_table *table, size_t row, spf_cell *cells)
{
    const narrowed *self = (const narrowed *)table;
    spf_cell all[SPF_MAX_COLUMNS];
    self->whole->read_row(self->whole, row, all);
    for (size_t i = 0; i < table->column_count; i++)
        cells[i] = all[self->sources[i]];
    return true;
}

static void release(spf_table *table)
{
    spf_table_free(((narrowed *)table)->whole);
}

static bool has_several_files(const spf_frames *frames)
{
    for (size_t i = 1; i < frames->runs.count; i++)
        if (frames->runs.items[i].figures.file != frames->runs.items[0].figures.file)
            return true;
    return false;
}

/* Such frames lack the render thread's work, which the reader should know. */
static bool has_inferred_frames(const spf_frames *frames)
{
    for (size_t i = 0; i < frames->runs.count; i++)
        if (frames->runs.items[i].origin == SPF_FRAMES_CHOREOGRAPHER)
            return true;
    return false;
}

static bool is_named(const spf_column *column, const char *name)
{
    return strcmp(column->name, name) == 0;
}

static bool is_label(const spf_column *column)
{
    return is_named(column, "dataset") || is_named(column, "file") || is_named(column, "process") ||
           is_named(column, "pid");
}

/* Labels go first. A column with no value goes, and so does one that tells no rows apart. */
static void choose_columns(narrowed *self, const spf_frames *frames)
{
    const spf_table *whole = self->whole;
    bool is_wanted[SPF_MAX_COLUMNS] = {0};
    for (size_t row = 0; row < whole->row_count; row++) {
        spf_cell cells[SPF_MAX_COLUMNS];
        whole->read_row(whole, row, cells);
        for (size_t i = 0; i < whole->column_count; i++)
            is_wanted[i] |= cells[i].kind != SPF_CELL_EMPTY;
    }
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < whole->column_count; i++) {
            const spf_column *column = &whole->columns[i];
            if (!is_wanted[i] || is_label(column) != (pass == 0) ||
                (is_named(column, "file") && !has_several_files(frames)) ||
                (is_named(column, "source") && !has_inferred_frames(frames)))
                continue;
            self->sources[self->table.column_count] = i;
            spf_table_add_columns(&self->table, column, 1);
        }
    }
}

spf_status spf_describe_frames(const spf_frames *frames, spf_report *report, spf_error *error)
{
    for (spf_frames_view view = 0; view < SPF_FRAMES_SECONDS; view++) {
        spf_table *whole;
        SPF_TRY(spf_make_frames_table(frames, view, true, &whole, error));
        narrowed *self = calloc(1, sizeof *self);
        if (!self || !SPF_PUSH(*report, (spf_section){.name = spf_frames_view_name(view),
                                                      .table = &self->table})) {
            spf_table_free(whole);
            free(self);
            return spf_fail_memory(error);
        }
        self->whole = whole;
        self->table.row_count = whole->row_count;
        self->table.read_row = read_row;
        self->table.release = release;
        choose_columns(self, frames);
    }
    return SPF_OK;
}
