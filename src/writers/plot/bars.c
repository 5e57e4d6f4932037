#include "writers/plot/bars.h"

#include <math.h>

static const spf_colour palette[] = {SPF_BLUE, SPF_ORANGE,    SPF_GREEN, SPF_PURPLE,
                                     SPF_SKY,  SPF_VERMILION, SPF_YELLOW};

enum {
    /* Each colour, plain and striped. All smaller parts share one more entry. */
    MOST_NAMED = 2 * SPF_COUNT(palette),
    WIDEST_BAR = 140,
    MOST_SIDE_BY_SIDE = 12,
};

typedef struct bars {
    const spf_bar_chart *chart;
    const spf_figure *figure;
    size_t named[MOST_NAMED]; /* the parts that have their own entries */
    size_t named_count;
} bars;

/* A bar on the page. */
typedef struct stack {
    const spf_bar *bar;
    double left;
    double right;
    double time; /* drawn so far */
} stack;

static size_t entry_of(const bars *self, size_t part)
{
    size_t entry = 0;
    while (entry < self->named_count && self->named[entry] != part)
        entry++;
    return entry;
}

/* How many parts have more time, up to MOST_NAMED. */
static size_t rank_of(const spf_bar_chart *chart, size_t part)
{
    const spf_bar_part *parts = chart->parts.items;
    size_t rank = 0;
    for (size_t i = 0; i < chart->parts.count && rank < MOST_NAMED; i++)
        rank += i < part ? parts[i].total >= parts[part].total : parts[i].total > parts[part].total;
    return rank;
}

/* The largest get the plain colours. The legend keeps the order of the stack. */
static void name_parts(bars *self, spf_figure *figure)
{
    const spf_bar_chart *chart = self->chart;
    for (size_t part = 0; part < chart->parts.count; part++) {
        size_t rank = rank_of(chart, part);
        if (rank == MOST_NAMED)
            continue;
        self->named[self->named_count++] = part;
        spf_style style = {rank < SPF_COUNT(palette) ? SPF_SHAPE_SOLID : SPF_SHAPE_STRIPED,
                           palette[rank % SPF_COUNT(palette)]};
        spf_add_legend_entry(figure, style, chart->parts.items[part].name.text);
    }
    size_t rest = chart->parts.count - self->named_count;
    spf_label others = spf_label_printf("%zu more", rest);
    if (rest)
        spf_add_legend_entry(figure, (spf_style){SPF_SHAPE_SOLID, SPF_GREY}, others.text);
}

static void add_piece(const bars *self, const spf_panel *panel, stack *onto, size_t entry)
{
    const spf_bar_piece *pieces = self->chart->pieces.items + onto->bar->first_piece;
    double bottom = round(2 * spf_panel_y(panel, &panel->layout->left, onto->time)) / 2;
    for (size_t i = 0; i < onto->bar->piece_count; i++)
        if (entry_of(self, pieces[i].part) == entry)
            onto->time += pieces[i].time;
    double top = round(2 * spf_panel_y(panel, &panel->layout->left, onto->time)) / 2;
    if (top < bottom)
        spf_add_box(panel->canvas,
                    (spf_box){onto->left, top, onto->right - onto->left, bottom - top});
}

/* Each bar's total goes above it, if there is room. */
static void draw_stacks(const bars *self, const spf_panel *panel, stack *stacks, size_t count,
                        double slot)
{
    for (size_t entry = 0; entry < self->figure->legend_count; entry++) {
        for (size_t i = 0; i < count; i++)
            add_piece(self, panel, &stacks[i], entry);
        spf_draw_path(panel->canvas, self->figure->legend[entry].style);
    }
    if (slot < spf_text_width(panel->canvas, SPF_REMARK_TYPE, "0.00000 ms"))
        return;
    for (size_t i = 0; i < count; i++) {
        double total = stacks[i].bar->total;
        spf_label text = spf_axis_label(&panel->layout->left, total);
        spf_point above = {(stacks[i].left + stacks[i].right) / 2,
                           spf_panel_y(panel, &panel->layout->left, total) - 9};
        spf_draw_text(panel->canvas, SPF_REMARK_TYPE, text.text, above, SPF_AT_MIDDLE);
    }
}

static stack stack_at(const spf_bar *bar, double middle, double slot)
{
    double width = slot < 4 ? slot : fmin(0.75 * slot, WIDEST_BAR);
    double left = round(middle - width / 2);
    return (stack){bar, left, fmax(round(middle + width / 2), left + 1), 0};
}

static bool draw_side_by_side(const void *context, const spf_panel *panel)
{
    const bars *self = context;
    const spf_bar_chart *chart = self->chart;
    double slot = panel->area.width / (double)chart->sets.count;
    stack stacks[MOST_SIDE_BY_SIDE];
    size_t count = 0;
    for (size_t i = 0; i < chart->sets.count; i++) {
        const spf_bar_set *set = &chart->sets.items[i];
        double middle = panel->area.x + ((double)i + 0.5) * slot;
        spf_label name = spf_fit_text(panel->canvas, SPF_BODY_TYPE, &set->name, slot - 8);
        spf_label_place(panel, middle, name.text);
        if (set->bar_count)
            stacks[count++] = stack_at(&chart->bars.items[set->first_bar], middle, slot);
    }
    draw_stacks(self, panel, stacks, count, slot);
    return true;
}

/* Where runs share a column of pixels, the longest stands for them. */
static bool draw_runs(const void *context, const spf_panel *panel)
{
    const bars *self = context;
    const spf_bar_set *set = &self->chart->sets.items[panel->index];
    double slot = panel->area.width / (panel->layout->x.high - panel->layout->x.low);
    SPF_ARRAY(stack) stacks = {0};
    bool is_good = true;
    for (size_t i = 0; is_good && i < set->bar_count; i++) {
        const spf_bar *bar = &self->chart->bars.items[set->first_bar + i];
        stack next = stack_at(bar, spf_panel_x(panel, (double)bar->run), slot);
        if (!stacks.count || next.left > SPF_LAST(stacks).left)
            is_good = SPF_PUSH(stacks, next);
        else if (bar->total > SPF_LAST(stacks).bar->total)
            SPF_LAST(stacks) = next;
    }
    draw_stacks(self, panel, stacks.items, stacks.count, slot);
    SPF_FREE(stacks);
    return is_good;
}

/* A few sets of one run each are easier to compare in one panel. */
static bool fits_side_by_side(const spf_bar_chart *chart)
{
    for (size_t i = 0; i < chart->sets.count; i++)
        if (chart->sets.items[i].bar_count > 1)
            return false;
    return chart->sets.count <= MOST_SIDE_BY_SIDE;
}

static void plan_runs(const spf_bar_chart *chart, spf_figure *figure)
{
    spf_range *runs = &figure->x;
    *runs = (spf_range){.low = chart->bars.count ? INFINITY : 0, .is_exact = true};
    for (size_t i = 0; i < chart->bars.count; i++) {
        runs->low = fmin(runs->low, (double)chart->bars.items[i].run - 0.5);
        runs->high = fmax(runs->high, (double)chart->bars.items[i].run + 0.5);
    }
    runs->name = runs->low < 0 && runs->high > 1 ? "Run (0 is the time outside runs)" : "Run";
    figure->panel_count = chart->sets.count;
    figure->draw = draw_runs;
    for (size_t i = 0; i < chart->sets.count; i++) {
        const spf_bar_set *set = &chart->sets.items[i];
        figure->panels[i].heading = set->name;
        figure->panels[i].is_empty = set->bar_count == 0;
    }
}

spf_status spf_plot_bars(const spf_bar_chart *chart, const spf_easel *easel, spf_error *error)
{
    spf_figure figure = {
        .title = "Time by layer and phase",
        .panels = {{.is_empty = chart->bars.count == 0}},
        .panel_count = 1,
        .left = {.name = "Self time", .is_time = true},
        .draw = draw_side_by_side,
    };
    bars self = {.chart = chart, .figure = &figure};
    figure.context = &self;
    name_parts(&self, &figure);
    for (size_t i = 0; i < chart->bars.count; i++)
        figure.left.high = fmax(figure.left.high, 1.08 * chart->bars.items[i].total);
    if (!fits_side_by_side(chart))
        plan_runs(chart, &figure);
    for (size_t i = 0; i < figure.panel_count; i++)
        if (figure.panels[i].is_empty)
            figure.panels[i].remark = spf_label_of(SPF_TEXT("No span matches a rule"));
    return spf_write_figure(&figure, easel, error);
}
