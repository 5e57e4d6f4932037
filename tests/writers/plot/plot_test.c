#include <math.h>

#include "writers/plot/canvas.h"
#include "writers/plot/picture.h"

#define MS 1000000LL
#define SMALL "--size 600x300 --scale 2 "

enum {
    BELOW_LEGEND = 2 * 66
};

typedef struct game {
    long frames; /* of 20 ms, so 50 a second */
    long loading_frames;
    long slow_frame; /* from 1 */
    long long slow_time;
    bool flickers; /* the state changes with every frame */
} game;

static void write_game(const char *name, game played)
{
    spf_buffer log = {0};
    long long now = 1700000000000 * MS;
    for (long frame = 1; frame <= played.frames; frame++) {
        long long time = frame == played.slow_frame ? played.slow_time : 20 * MS;
        now += time;
        if (frame == played.slow_frame)
            spf_buffer_printf(&log,
                              "create_graphics_pipelines,timestamp:%lld,hashes:\"[0x1,0x2]\","
                              "duration:%lld\n",
                              now, time);
        spf_buffer_printf(&log, "frame_present,timestamp:%lld,frame_time:%lld,started:%d\n", now,
                          time, played.flickers ? frame % 2 == 0 : frame > played.loading_frames);
    }
    write_scratch(name, spf_buffer_text(&log));
    spf_buffer_free(&log);
}

static const char *plot(const char *arguments)
{
    shell_result result = run_shell("spanfold plot %s", arguments);
    cr_assert_eq(result.status, 0, "%s", result.err);
    return result.err;
}

static picture draw(const char *arguments)
{
    plot(format("-o drawn.png %s", arguments));
    return read_picture("drawn.png");
}

/* The grid's box. Text has a few pixels of its colour, so this looks for long lines. */
static patch find_panel(const picture *image)
{
    patch panel = {.top = SIZE_MAX};
    for (size_t y = BELOW_LEGEND; y < image->height; y++) {
        picture row = {image->width, y + 1, image->rows};
        patch axis = find_colour(&row, SPF_DARK_GREY, 0, y);
        if (axis.count > image->width / 2)
            panel.bottom = y;
        patch grid = find_colour(&row, SPF_LIGHT_GREY, 0, y);
        if (grid.count > image->width / 2)
            panel.top = SPF_MIN(panel.top, y);
    }
    picture row = {image->width, panel.bottom + 1, image->rows};
    size_t x = image->width / 2;
    for (panel.left = x; pixel_at(&row, panel.left - 1, panel.bottom) != SPF_WHITE;)
        panel.left--;
    for (panel.right = x; pixel_at(&row, panel.right + 1, panel.bottom) != SPF_WHITE;)
        panel.right++;
    return panel;
}

static double share_up(patch panel, size_t y)
{
    return ((double)panel.bottom - (double)y) / (double)(panel.bottom - panel.top);
}

static double share_across(patch panel, size_t x)
{
    return ((double)x - (double)panel.left) / (double)(panel.right - panel.left);
}

#define expect_near(actual, expected) \
    cr_expect(fabs((actual) - (expected)) < 0.025, "%g is not %g", actual, (double)(expected))

Test(plot, one_slow_frame_among_many_shows_at_its_place_and_depth)
{
    write_game("a.log", (game){200000, 20000, .slow_frame = 150000, .slow_time = 600 * MS});
    picture image = draw(SMALL "a.log");
    patch panel = find_panel(&image);
    /* That second has 21 frames and the others 50, on an axis up to 60. */
    patch line = find_colour(&image, SPF_BLUE, 0, BELOW_LEGEND);
    expect_near(share_up(panel, line.top), 50 / 60.0);
    expect_near(share_up(panel, line.bottom), 21 / 60.0);
    patch spike = find_colour(&image, SPF_BLUE, 0, line.top + 20);
    expect_near(share_across(panel, spike.left), 0.75);
    cr_expect_lt(spike.right - spike.left, 8);

    expect_near(share_across(panel, find_colour(&image, SPF_ORANGE, 0, BELOW_LEGEND).right), 0.1);
    expect_near(share_across(panel, line.left), 0.1);
    expect_near(share_across(panel, find_colour(&image, SPF_GREEN, 0, BELOW_LEGEND).left), 0.75);
}

Test(plot, panels_share_their_scales)
{
    write_game("long.log", (game){1000, .loading_frames = 1000});
    write_game("short.log", (game){250});
    picture image = draw(SMALL "-d A long.log --dataset B short.log");
    patch first = find_colour(&image, SPF_ORANGE, 0, BELOW_LEGEND);
    patch second = find_colour(&image, SPF_BLUE, 0, BELOW_LEGEND);
    cr_expect_gt(second.top, first.bottom);
    expect_near(share_across(first, second.right), 0.25);
}

Test(plot, a_window_counts_the_frames_before_it)
{
    write_game("a.log", (game){1000, .slow_frame = 900, .slow_time = 500 * MS});
    picture image = draw(SMALL "a.log --start 5s --end 10s");
    patch line = find_colour(&image, SPF_BLUE, 0, BELOW_LEGEND);
    cr_expect_lt(line.bottom - line.top, 4);
    expect_near(share_across(find_panel(&image), line.left), 0);
    expect_near(share_across(find_panel(&image), line.right), 1);
    cr_expect_eq(find_colour(&image, SPF_GREEN, 0, 0).count, 0);
}

Test(plot, a_histogram_shows_one_slow_frame)
{
    write_game("a.log", (game){50000, .slow_frame = 7, .slow_time = 75 * MS});
    picture image = draw(SMALL "--kind histogram a.log");
    patch slow = find_colour(&image, SPF_BLUE, image.width / 2, BELOW_LEGEND);
    patch panel = find_panel(&image);
    expect_near(share_across(panel, slow.left), 75 / 80.0);
    cr_expect_gt(panel.bottom - slow.top, 10);
}

/* Runs of 3 ms of Work under 1 ms of Wait. In the slow one, Work takes 7 ms. */
static void write_steps(int runs, int slow_run)
{
    write_scratch("r.ini", SPF_TEXT("layers = L\nrun = step\n[L/Work]\nname = step\n"
                                    "[L/Wait]\nname = wait\n"));
    spf_buffer json = {0};
    for (int run = 1; run <= runs; run++)
        spf_buffer_printf(&json,
                          "%c{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"name\":\"step\",\"ts\":%d0000,"
                          "\"dur\":%d000},{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"name\":\"wait\","
                          "\"ts\":%d0100,\"dur\":1000}%s\n",
                          run == 1 ? '[' : ',', run, run == slow_run ? 8 : 4, run,
                          run == runs ? "]" : "");
    write_scratch("steps.json", spf_buffer_text(&json));
    spf_buffer_free(&json);
}

Test(plot, bars_stack_self_times)
{
    write_steps(1, 0);
    picture image = draw(SMALL "--kind phases --rules r.ini steps.json");
    patch work = find_colour(&image, SPF_BLUE, 0, BELOW_LEGEND);
    patch wait = find_colour(&image, SPF_ORANGE, 0, BELOW_LEGEND);
    cr_expect_eq(wait.bottom + 1, work.top);
    expect_near((double)wait.count / (double)work.count, 1 / 3.0);
}

Test(plot, one_long_run_among_many_shows)
{
    write_steps(10000, 2501);
    picture image = draw(SMALL "--rules r.ini steps.json");
    patch panel = find_panel(&image);
    patch wait = find_colour(&image, SPF_ORANGE, 0, BELOW_LEGEND);
    expect_near(share_up(panel, wait.top), 0.8);
    expect_near(share_up(panel, wait.bottom), 0.3);
}

Test(plot, vector_files_do_not_grow_with_the_log)
{
    write_game("a.log", (game){200000, .flickers = true});
    plot("a.log -o a.svg");
    plot("a.log -o a.pdf");
    cr_expect_lt(read_file(scratch_path("a.svg")).length, 200000);
    cr_expect_lt(read_file(scratch_path("a.pdf")).length, 50000);
}

Test(plot, every_run_gives_the_same_bytes)
{
    write_game("a.log", (game){3000, 500, 700, 90 * MS});
    shell_result result = run_shell("for kind in png svg pdf; do"
                                    "  spanfold plot a.log -o a.$kind --threads 1 &&"
                                    "  spanfold plot a.log -o - --to $kind --threads 4 >b &&"
                                    "  cmp a.$kind b || exit; done");
    cr_expect_eq(result.status, 0, "%s%s", result.out, result.err);
    spf_text pdf = read_file(scratch_path("a.pdf"));
    cr_expect(spf_starts_with(pdf, SPF_TEXT("%PDF-")));
    cr_expect(!spf_contains(pdf, SPF_TEXT("CreationDate")));
    expect_contains(read_file(scratch_path("a.svg")).data, "<svg ");
}

Test(plot, the_default_name_and_size)
{
    write_game("a.log", (game){2});
    expect_text(plot("-d A a.log"), "spanfold: writing timeline.png\n");
    cr_expect_eq(read_picture("timeline.png").width, 2400);
    expect_contains(plot("a.log --kind histogram --to svg"), "histogram.svg");
    picture sized = draw("a.log --size 640x480");
    cr_expect(sized.width == 640 && sized.height == 480);
}

/* A band of this width has 16,777 rows. */
Test(plot, a_huge_picture_has_no_seam_between_its_bands)
{
    write_game("a.log", (game){100});
    picture image = draw("a.log --size 1000x17000");
    cr_assert(image.width == 1000 && image.height == 17000);
    size_t drawn = 0;
    for (size_t x = 0; x < image.width; x++) {
        cr_assert_eq(pixel_at(&image, x, 16777), pixel_at(&image, x, 16776));
        drawn += pixel_at(&image, x, 16777) != 0xFFFFFF;
    }
    cr_expect(drawn > 0 && drawn < image.width);
    cr_expect_gt(find_colour(&image, 0xFFFFFF, 0, 16999).count, 999);
}

Test(plot, logs_with_one_frame_or_none)
{
    write_game("one.log", (game){1});
    picture image = draw(SMALL "one.log");
    cr_expect_gt(find_colour(&image, SPF_BLUE, 0, BELOW_LEGEND).count, 10);
    write_scratch("none.log", SPF_TEXT("frame_time_layer_init,timestamp:1700000000000000000\n"));
    expect_contains(plot("none.log"), "none.log: no frames");
    expect_contains(plot("none.log one.log --kind histogram"), "none.log: no frames");
    expect_contains(plot("none.log --rules vulkan"), "none.log: no span matches a rule");
}

Test(plot, hostile_names_are_only_drawn)
{
    write_game("a.log", (game){100});
    const char *names = format("--title '</svg><script>%0900d' -d '\x1b[2J\xff\xef\xbf\xbf%%n)\\' "
                               "a.log ",
                               0);
    plot(format("%s -o a.svg", names));
    plot(format("%s -o a.pdf", names));
    cr_expect_null(strstr(read_file(scratch_path("a.svg")).data, "script"));
    picture image = draw(format(SMALL "%s", names));
    cr_expect_lt(find_colour(&image, SPF_BLACK, 0, 0).right, image.width - 20);
}

Test(plot, android_frames_and_their_late_ones)
{
    const char *path = shared_path("corpus/perfetto/android13-frame-timeline.pftrace");
    expect_contains(plot(format("--size 600 '%s'", path)), "only the 4 apps with most frames");
    picture image = draw(format(SMALL "--pid 9305 '%s'", path));
    cr_expect_gt(find_colour(&image, SPF_VERMILION, 0, BELOW_LEGEND).count, 50);
    cr_expect_gt(find_colour(&image, SPF_BLUE, 0, BELOW_LEGEND).count, 1000);
}

Test(plot, mistakes_are_named_and_write_nothing)
{
    write_game("a.log", (game){10});
    write_scratch("fonts.conf", SPF_TEXT("<fontconfig></fontconfig>"));
    const struct {
        const char *line;
        int status;
        const char *message;
    } cases[] = {
        {"spanfold plot a.log -o timeline.jpg", 2, "png, svg, pdf"},
        {"spanfold plot a.log --size 100x100", 2, "too little room for 1 panel"},
        {"spanfold plot a.log --size 40000x300", 2, "too large"},
        {"spanfold plot a.log --size 800x", 2, "such as 1600x900"},
        {"spanfold plot a.log --kind histogam", 2, "histogram"},
        {"spanfold plot a.log --kind timeline --rules vulkan", 2, "only with --kind phases"},
        {"spanfold plot a.log absent.log", 1, "absent.log"},
        {"export FONTCONFIG_FILE=$PWD/fonts.conf; spanfold plot a.log", 1, "needs a font"},
        {"echo >libcairo.so.2; export LD_LIBRARY_PATH=.; spanfold plot a.log", 1, "needs cairo"},
    };
    for (size_t i = 0; i < SPF_COUNT(cases); i++) {
        shell_result result = run_shell("%s", cases[i].line);
        cr_expect_eq(result.status, cases[i].status, "%s", cases[i].line);
        expect_contains(result.err, cases[i].message);
    }
    cr_expect_null(strstr(run_shell("ls -A").out, "timeline"));
}
