/* The table. Scripts read it by position, so every byte is where AOSP's parser puts it. */
#include <inttypes.h>

#include "base/number.h"
#include "writers/nnapi/report.h"

#define LABEL_WIDTH 11

typedef struct field {
    uint8_t column;
    uint8_t gap; /* a star after the field before takes the first of these spaces */
    uint8_t width;
    bool stars_total;
} field;

typedef struct layout {
    size_t width;
    size_t title_gap;
    const char *headings;
    const char *footnote;
    const field *fields;
    size_t field_count;
} layout;

static const field phase_fields[] = {
    {SPF_NN_INITIALIZATION, 8, 9, true}, {SPF_NN_PREPARATION, 5, 9, true},
    {SPF_NN_COMPILATION, 5, 9, true},    {SPF_NN_IO, 3, 11, true},
    {SPF_NN_COMPUTE, 3, 11, true},       {SPF_NN_RESULTS, 4, 9, true},
    {SPF_NN_EXECUTION, 5, 9, true},      {SPF_NN_TERMINATION, 5, 9, true},
    {SPF_NN_OVERALL, 4, 9, true},
};

static const field execution_fields[] = {
    {SPF_NN_IO, 3, 11, true},          {SPF_NN_COMPUTE, 3, 11, true},
    {SPF_NN_RESULTS, 4, 9, true},      {SPF_NN_EXECUTION, 5, 9, false},
    {SPF_NN_PERCENTAGE, 2, 11, false},
};

#define FOOTNOTE "* This total ignores missing (n/a) values and thus is not necessarily consistent"

static const layout all_phases = {
    .width = 139,
    .title_gap = 54,
    .headings = "                                                           "
                "----------------------------------------------------\n"
                "              Initialization   Preparation   Compilation           I/O"
                "       Compute      Results     Ex. total   Termination        Total\n"
                "              --------------   -----------   -----------   -----------"
                "  ------------  -----------   -----------   -----------   ----------\n",
    .footnote = FOOTNOTE " with the rest of the numbers\n",
    .fields = phase_fields,
    .field_count = SPF_COUNT(phase_fields),
};

static const layout execution_only = {
    .width = 80,
    .title_gap = 23,
    .headings =
        "              ------------------------------------------------------------------\n"
        "                      I/O       Compute      Results         Total    Percentage\n"
        "              -----------  ------------  -----------   -----------   -----------\n",
    .footnote = FOOTNOTE "\n  with the rest of the numbers\n",
    .fields = execution_fields,
    .field_count = SPF_COUNT(execution_fields),
};

/* More than a table takes with every figure at its longest. */
#define TABLE_ROOM 4096

static char *put_repeated(char *at, char c, size_t count)
{
    memset(at, c, count);
    return at + count;
}

static char *put_rule(char *at, const layout *form)
{
    return spf_put_text(put_repeated(at, '=', form->width), SPF_TEXT("\n"));
}

static char *put_value(char *at, int64_t millionths, bool is_percentage)
{
    if (millionths == SPF_LEDGER_UNKNOWN) {
        at = spf_put_text(at, SPF_TEXT("n/a"));
    } else {
        uint64_t hundredths = ((uint64_t)millionths + 5000) / 10000;
        if (hundredths == 0)
            return spf_put_text(at, SPF_TEXT("-"));
        at = spf_put_uint(at, hundredths / 100);
        *at++ = '.';
        at = spf_put_padded(at, (uint32_t)(hundredths % 100), 2);
    }
    return is_percentage ? spf_put_text(at, SPF_TEXT("%")) : at;
}

static char *put_row(char *at, const layout *form, const spf_nn_figures *figures, unsigned row,
                     spf_text label)
{
    at = put_repeated(spf_put_text(at, label), ' ', LABEL_WIDTH - label.length);
    bool starred = false;
    for (const field *cell = form->fields; cell < form->fields + form->field_count; cell++) {
        char value[2 * SPF_NUMBER_ROOM];
        bool is_percentage = cell->column == SPF_NN_PERCENTAGE;
        spf_text text =
            is_percentage && row == SPF_NN_TOTAL_ROW
                ? SPF_TEXT("100%")
                : spf_text_between(
                      value, put_value(value, figures->shown[cell->column][row], is_percentage));
        size_t width = SPF_MAX((size_t)cell->width + is_percentage, text.length);
        at = spf_put_text(put_repeated(at, ' ', cell->gap - starred + width - text.length), text);
        starred = row == SPF_NN_TOTAL_ROW
                      ? cell->stars_total
                      : row == SPF_NN_APPLICATION && cell->column == SPF_NN_OVERALL;
        if (starred)
            *at++ = '*';
    }
    *at++ = '\n';
    return at;
}

static char *put_table(char *at, const spf_nn_report *report, const spf_nn_figures *figures)
{
    const layout *form = report->style.per_execution ? &execution_only : &all_phases;
    bool is_benchmark = report->style.per_execution && figures->has_stages;
    at = spf_put_text(put_rule(at, form), SPF_TEXT("NNAPI timing summary ("));
    at = spf_put_text(at, spf_text_of(report->style.total_times ? "total time" : "self-times"));
    at = put_repeated(spf_put_text(at, SPF_TEXT(", ms wall-clock)")), ' ', form->title_gap);
    at = spf_put_text(at, spf_text_of(is_benchmark ? "Benchmark\n" : "Execution\n"));
    at = spf_put_text(at, spf_text_of(form->headings));
    for (unsigned row = 0; row < SPF_NN_LAYERS; row++)
        if (row != SPF_NN_CPU || figures->uses_cpu)
            at = put_row(at, form, figures, row,
                         spf_text_of(report->nnapi->ledger.shape.layers[row]));
    *at++ = '\n';
    at = put_row(at, form, figures, SPF_NN_TOTAL_ROW, SPF_TEXT("Total"));
    return spf_put_text(put_rule(at, form), spf_text_of(form->footnote));
}

static void add_gaps(spf_buffer *out, const spf_nnapi *nnapi, uint32_t first)
{
    static const char *const problems[] = {
        [SPF_NN_NO_END] = " is still open",
        [SPF_NN_NO_BEGIN] = "a span ends that has no begin",
        [SPF_NN_NO_WAIT] = " is never waited for",
        [SPF_NN_NO_CALLBACK] = " never calls back",
    };
    spf_buffer_add(out, SPF_TEXT("Incomplete run:\n"));
    for (uint32_t index = first; index; index = nnapi->gaps.items[index].next) {
        const spf_nn_gap *gap = &nnapi->gaps.items[index];
        char time[SPF_NUMBER_ROOM];
        spf_text seconds = spf_text_between(time, spf_put_scaled(time, gap->ts, 9));
        spf_buffer_printf(out, "  thread %" PRId64 " at %.*s s: %s%s\n",
                          nnapi->trace->threads.items[gap->thread].tid, SPF_TEXT_ARGS(seconds),
                          spf_trace_string(nnapi->trace, gap->name)->data, problems[gap->kind]);
    }
}

void spf_nn_add_text(spf_buffer *out, const spf_nn_report *report, size_t run)
{
    spf_nn_figures figures;
    spf_nn_gather_figures(report, run, &figures);
    size_t start = out->length;
    spf_nn_add_heading(out, report, run);
    spf_nn_disarm(out, start);
    char *at = spf_buffer_reserve(out, TABLE_ROOM);
    if (at)
        spf_buffer_advance(out, put_table(spf_put_text(at, SPF_TEXT("\n\n")), report, &figures));
    uint32_t first_gap = report->nnapi->runs.items[run].first_gap;
    if (first_gap)
        add_gaps(out, report->nnapi, first_gap);
    if (report->style.print_detail)
        spf_nn_add_detail(out, report, run);
}
