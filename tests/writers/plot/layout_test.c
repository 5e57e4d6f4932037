#include "support/support.h"
#include "writers/plot/figure.h"

Test(plot_label, hostile_text_becomes_one_short_valid_line)
{
    spf_label label = spf_label_of(SPF_TEXT("a\0b\n\t\x1b\xff|\xef\xbf\xbf|\xf0\x9f\xbf\xbe|é"));
    expect_text(label.text, "a?b????|???|????|é");
    expect_text(spf_label_shortened(SPF_TEXT("éééééz"), 6).text, "é…éz");
    label = spf_label_printf("start%0700dend", 0);
    cr_expect(strlen(label.text) < SPF_LABEL_ROOM && strstr(label.text, "…"));
    cr_expect(spf_ends_with(spf_text_of(label.text), SPF_TEXT("0end")));
}

static bool overlap(spf_box a, spf_box b)
{
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
           b.y < a.y + a.height;
}

static void check_parts(const spf_figure *figure, const spf_layout *layout)
{
    spf_box panels = layout->first_panel;
    panels.height += layout->panel_pitch * (double)(figure->panel_count - 1);
    cr_assert(panels.x > 0 && panels.x + panels.width < layout->page.width);
    cr_assert(panels.y + panels.height + SPF_TICK_ROW_HEIGHT < layout->page.height);
    for (size_t i = 0; i < figure->legend_count; i++) {
        spf_box entry = layout->legend[i];
        cr_assert(entry.x >= 0 && entry.x + entry.width <= layout->page.width);
        cr_assert(entry.y + entry.height <= panels.y - SPF_HEADING_HEIGHT);
        for (size_t other = 0; other < i; other++)
            cr_assert(!overlap(entry, layout->legend[other]));
    }
}

static void check_ticks(spf_canvas *canvas, const spf_layout *layout)
{
    double taken = 0;
    for (size_t i = 0; i < layout->x.tick_count; i++) {
        const spf_tick *tick = &layout->x.ticks[i];
        double half = spf_text_width(canvas, SPF_BODY_TYPE, tick->label.text) / 2;
        double x = layout->first_panel.x +
                   spf_axis_share(&layout->x, tick->value) * layout->first_panel.width;
        cr_assert(x - half > taken, "%s collides", tick->label.text);
        taken = x + half;
    }
    cr_assert(taken < layout->page.width);
    cr_assert_eq(layout->left.tick_count, layout->right.tick_count);
}

Test(plot_layout, parts_stay_apart_and_on_the_page)
{
    spf_canvas canvas = {0};
    spf_error error;
    cr_assert_eq(spf_canvas_open(&canvas, &error), SPF_OK, "%s", error.message);
    uint64_t seed = 2;
    int laid_out = 0;
    for (int i = 0; i < 200; i++) {
        double start = (double)random_below(&seed, 5) * 3e12;
        spf_figure figure = {
            .panel_count = 1 + random_below(&seed, 5),
            .x = {"T", start, start + (double)(1000000ULL << random_below(&seed, 24)),
                  .is_time = true, .is_exact = true},
            .left = {"L", 0, (double)(1 << random_below(&seed, 24))},
            .right = {"R", 0, (double)random_below(&seed, 1 << 30), .is_time = true},
        };
        for (uint64_t left = random_below(&seed, SPF_MAX_LEGEND_ENTRIES + 1); left > 0; left--)
            spf_add_legend_entry(&figure, (spf_style){0},
                                 format("%0*d", (int)random_below(&seed, 120), 0));
        spf_plot_options options = {.width = 400 + (unsigned)random_below(&seed, 1600),
                                    .height = i % 2 ? 0 : (unsigned)random_below(&seed, 1200)};
        spf_layout layout;
        spf_status status = spf_lay_out(&figure, &(spf_easel){&canvas, &options}, &layout, &error);
        if (status != SPF_OK) {
            cr_assert(status == SPF_ERR_USAGE && options.height, "%s", error.message);
            continue;
        }
        check_parts(&figure, &layout);
        check_ticks(&canvas, &layout);
        laid_out++;
    }
    cr_expect_gt(laid_out, 140);
    spf_canvas_close(&canvas);
}
