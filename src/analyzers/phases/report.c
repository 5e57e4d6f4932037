#include "analyzers/phases/tables.h"
#include "base/utf8.h"
#include "spanfold/text.h"

#define MOST_RUNS_SHOWN 4
#define UNCLAIMED_SHOWN 8
#define MEDIAN_RUN SIZE_MAX

typedef struct reporting {
    const spf_phases *phases;
    const spf_ledger *ledger;
    spf_cell_summaries summaries;
    spf_report *report;
    spf_error *error;
} reporting;

/* Uses up the title. The trace keeps its text. */
static spf_status add_section(reporting *self, spf_buffer *title, spf_table *table)
{
    spf_trace *trace = self->phases->trace;
    spf_buffer_add_char(title, '\0');
    spf_section section = {.table = table, .cuts_last_column = true};
    if (!title->failed) {
        spf_make_printable(title->data);
        section.name =
            spf_trace_string(trace, spf_intern(&trace->names, spf_text_of(title->data)))->data;
    }
    spf_buffer_free(title);
    if (section.name && SPF_PUSH(*self->report, section))
        return SPF_OK;
    spf_table_free(table);
    return spf_fail_memory(self->error);
}

/* -1 if the run has no such cell. */
static int64_t self_time(const reporting *self, const spf_cell_summary *summary, size_t run)
{
    if (run == MEDIAN_RUN)
        return summary->spread[SPF_SPREAD_MEDIAN] ? summary->spread[SPF_SPREAD_MEDIAN] : -1;
    const spf_ledger_cell *cell =
        spf_ledger_cell_at(self->ledger, run, summary->layer, summary->phase);
    return cell->count ? cell->self : -1;
}

static void add_to_cell(spf_cell *cell, int64_t time)
{
    cell->kind = SPF_CELL_INTEGER;
    spf_ledger_add(&cell->integer, time);
}

/* Layers are few, so they go across. Medians do not add up, so they get no sums. */
static spf_status make_grid(const reporting *self, size_t run, spf_table **table)
{
    const spf_ledger_shape *shape = &self->ledger->shape;
    spf_column columns[SPF_MAX_LAYERS + 2] = {{"phase", SPF_COLUMN_TEXT}};
    size_t column_of[SPF_MAX_LAYERS] = {0};
    size_t count = 1;
    for (size_t i = 0; i < self->summaries.count; i++) {
        size_t layer = self->summaries.items[i].layer;
        if (!column_of[layer])
            columns[column_of[layer] = count++] =
                (spf_column){shape->layers[layer], SPF_COLUMN_DURATION};
    }
    bool has_sums = run != MEDIAN_RUN;
    columns[count] = (spf_column){"all", SPF_COLUMN_DURATION};
    spf_table_builder builder = {.columns = columns,
                                 .column_count = count + (has_sums && count > 2)};
    spf_cell sums[SPF_COUNT(columns)] = {spf_string_cell("all")};
    for (size_t phase = 0; phase < shape->phase_count; phase++) {
        spf_cell cells[SPF_COUNT(columns)] = {spf_string_cell(shape->phases[phase])};
        for (size_t i = 0; i < self->summaries.count; i++) {
            const spf_cell_summary *summary = &self->summaries.items[i];
            int64_t time = summary->phase == phase ? self_time(self, summary, run) : -1;
            size_t column = column_of[summary->layer];
            spf_cell *targets[] = {&cells[column], &cells[count], &sums[column], &sums[count]};
            for (size_t j = 0; time >= 0 && j < SPF_COUNT(targets); j++)
                add_to_cell(targets[j], time);
        }
        if (cells[count].kind != SPF_CELL_EMPTY)
            spf_table_add_row(&builder, cells);
    }
    if (has_sums && sums[count].kind != SPF_CELL_EMPTY)
        spf_table_add_row(&builder, sums);
    return spf_table_finish(&builder, table, self->error);
}

static spf_status add_run(reporting *self, size_t index, const char *remark)
{
    spf_table *table;
    SPF_TRY(make_grid(self, index, &table));
    const spf_ledger_run *run = &self->ledger->runs.items[index];
    spf_buffer title = {0};
    if (self->ledger->runs.count == 1)
        spf_buffer_printf(&title, "self time");
    else if (index == 0)
        spf_buffer_printf(&title, "self time in run 0, before the first");
    else
        spf_buffer_printf(&title, "self time in run %zu%s (%.80s, %s%s)", index, remark,
                          spf_trace_string(self->phases->trace, run->name)->data,
                          spf_format_duration(spf_run_length(run)).text,
                          run->is_incomplete ? ", incomplete" : "");
    return add_section(self, &title, table);
}

static int64_t claimed_in(const reporting *self, size_t run)
{
    int64_t sum = 0;
    for (size_t i = 0; i < self->summaries.count; i++)
        spf_ledger_add(&sum, SPF_MAX(self_time(self, &self->summaries.items[i], run), 0));
    return sum;
}

static spf_status add_runs(reporting *self, bool shows_every_run)
{
    size_t count = self->ledger->runs.count;
    if (shows_every_run || count - 1 <= MOST_RUNS_SHOWN) {
        for (size_t run = 0; run < count; run++)
            SPF_TRY(add_run(self, run, ""));
        return SPF_OK;
    }
    spf_table *table;
    SPF_TRY(make_grid(self, MEDIAN_RUN, &table));
    spf_buffer title = {0};
    spf_buffer_printf(&title, "median self time of %zu runs (--all-runs shows each)", count - 1);
    SPF_TRY(add_section(self, &title, table));
    size_t busiest = 1;
    int64_t most = 0;
    for (size_t run = 1; run < count; run++) {
        int64_t time = claimed_in(self, run);
        busiest = time > most ? run : busiest;
        most = SPF_MAX(most, time);
    }
    return add_run(self, busiest, ", the busiest");
}

static spf_status add_titled(reporting *self, const char *name, spf_table *table)
{
    spf_buffer title = {0};
    spf_buffer_add(&title, spf_text_of(name));
    return add_section(self, &title, table);
}

static spf_status add_summary(reporting *self, const char *name, unsigned parts)
{
    spf_table *table;
    SPF_TRY(spf_cell_summary_table(self->phases, &self->summaries, parts, &table, self->error));
    return add_titled(self, name, table);
}

static spf_status add_overview(reporting *self)
{
    static const spf_column columns[] = {
        {"rules", SPF_COLUMN_TEXT},
        {"runs", SPF_COLUMN_INTEGER},
        {"claimed", SPF_COLUMN_DURATION},
        {"unclaimed", SPF_COLUMN_DURATION},
        {"unclaimed share", SPF_COLUMN_PERCENT},
    };
    const spf_phases *phases = self->phases;
    spf_cell cells[] = {
        spf_string_cell(phases->set->name),
        spf_integer_cell_unless((int64_t)self->ledger->runs.count - 1,
                                phases->set->rules.items[SPF_RULE_RUN].keys ? -1 : 0),
        spf_integer_cell(phases->coverage.claimed_ns),
        spf_integer_cell(phases->coverage.unclaimed_ns),
        spf_share_cell(phases, phases->coverage.unclaimed_ns),
    };
    spf_table_builder builder = {.columns = columns, .column_count = SPF_COUNT(columns)};
    spf_table_add_row(&builder, cells);
    return spf_report_add(self->report, "phases", SPF_SECTION_RECORD, &builder, self->error);
}

static spf_status add_all(reporting *self, bool shows_every_run)
{
    SPF_TRY(spf_summarize_cells(self->phases, &self->summaries, self->error));
    SPF_TRY(add_overview(self));
    SPF_TRY(add_runs(self, shows_every_run));
    if (self->ledger->runs.count > 2)
        SPF_TRY(add_summary(self, "self time across runs", SPF_SHOWS_SPREAD));
    SPF_TRY(add_summary(self, "in all",
                        SPF_SHOWS_SUMS | (self->ledger->shape.keeps_splits ? SPF_SHOWS_SPLIT : 0)));
    spf_table *table;
    SPF_TRY(spf_unclaimed_table(self->phases, UNCLAIMED_SHOWN, &table, self->error));
    SPF_TRY(add_titled(self, "largest unclaimed", table));
    return spf_store_status(self->phases->trace->store, self->error);
}

spf_status spf_report_phases(const spf_phases *phases, bool shows_every_run, spf_report *report,
                             spf_error *error)
{
    reporting self = {
        .phases = phases, .ledger = &phases->ledger, .report = report, .error = error};
    spf_status status = add_all(&self, shows_every_run);
    SPF_FREE(self.summaries);
    return status;
}
