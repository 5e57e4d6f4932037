/* Copies what bars need out of an analysis, which does not outlast its trace. */
#include "analyzers/phases/phases.h"
#include "writers/plot/bars.h"

/* A layer and phase that has time in some run. */
typedef struct cell {
    size_t layer;
    size_t phase;
    size_t part;
} cell;

typedef SPF_ARRAY(cell) cell_list;

static double self_time(const spf_phases *phases, size_t run, cell where)
{
    if (!spf_phases_has_cell(phases, run, where.layer, where.phase))
        return 0;
    int64_t time =
        spf_ledger_cell_at(spf_phases_ledger(phases), run, where.layer, where.phase)->self;
    return time > 0 ? (double)time : 0;
}

static bool has_time(const spf_phases *phases, cell where)
{
    if (spf_phases_is_repeat(phases, where.phase))
        return false;
    for (size_t run = 0; run < spf_phases_ledger(phases)->runs.count; run++)
        if (self_time(phases, run, where) > 0)
            return true;
    return false;
}

static bool find_part(spf_bar_chart *chart, const spf_ledger_shape *shape, cell *where)
{
    spf_label layer = spf_label_of(spf_text_of(shape->layers[where->layer]));
    spf_label phase = spf_label_of(spf_text_of(shape->phases[where->phase]));
    spf_label name = spf_label_printf("%s / %s", layer.text, phase.text);
    for (where->part = 0; where->part < chart->parts.count; where->part++)
        if (strcmp(chart->parts.items[where->part].name.text, name.text) == 0)
            return true;
    return SPF_PUSH(chart->parts, (spf_bar_part){.name = name});
}

static bool find_cells(spf_bar_chart *chart, const spf_phases *phases, cell_list *cells)
{
    const spf_ledger_shape *shape = &spf_phases_ledger(phases)->shape;
    for (size_t layer = 0; layer < shape->layer_count; layer++) {
        for (size_t phase = 0; phase < shape->phase_count; phase++) {
            cell where = {.layer = layer, .phase = phase};
            if (has_time(phases, where) &&
                !(find_part(chart, shape, &where) && SPF_PUSH(*cells, where)))
                return false;
        }
    }
    return true;
}

static bool add_bar(spf_bar_chart *chart, const spf_phases *phases, size_t run,
                    const cell_list *cells)
{
    spf_bar bar = {.run = spf_phases_run_number(phases, run), .first_piece = chart->pieces.count};
    for (size_t i = 0; i < cells->count; i++) {
        spf_bar_piece piece = {cells->items[i].part, self_time(phases, run, cells->items[i])};
        if (piece.time <= 0)
            continue;
        if (!SPF_PUSH(chart->pieces, piece))
            return false;
        chart->parts.items[piece.part].total += piece.time;
        bar.total += piece.time;
        bar.piece_count++;
    }
    return bar.piece_count == 0 || SPF_PUSH(chart->bars, bar);
}

bool spf_bar_chart_add(spf_bar_chart *chart, spf_label name, const spf_phases *phases)
{
    spf_bar_set set = {.name = name, .first_bar = chart->bars.count};
    cell_list cells = {0};
    bool is_good = find_cells(chart, phases, &cells);
    for (size_t run = 0; is_good && run < spf_phases_ledger(phases)->runs.count; run++)
        is_good = add_bar(chart, phases, run, &cells);
    SPF_FREE(cells);
    set.bar_count = chart->bars.count - set.first_bar;
    return is_good && SPF_PUSH(chart->sets, set);
}

void spf_bar_chart_free(spf_bar_chart *chart)
{
    SPF_FREE(chart->parts);
    SPF_FREE(chart->pieces);
    SPF_FREE(chart->bars);
    SPF_FREE(chart->sets);
}
