/* Frames per second over time, with pipeline creation times on a second axis. */
#include <math.h>

#include "writers/plot/frames.h"
#include "writers/plot/thinning.h"

/* An app that draws nothing for this long is idle, and its line breaks. */
#define IDLE_NS 1e9
#define HEADROOM 1.03

static const spf_style late_style = {SPF_SHAPE_CROSS, SPF_VERMILION};

static const struct {
    const char *name;
    spf_style style;
} creation_kinds[] = {
    [SPF_PIPELINE_GRAPHICS] = {"Graphics pipeline (right axis)", {SPF_SHAPE_DOT, SPF_GREEN}},
    [SPF_PIPELINE_COMPUTE] = {"Compute pipeline (right axis)", {SPF_SHAPE_DIAMOND, SPF_BLACK}},
    [SPF_PIPELINE_UNSTATED] = {"Pipeline (right axis)", {SPF_SHAPE_DOT, SPF_PURPLE}},
};

typedef struct timeline {
    const spf_frame_set *sets;
    double from; /* the window, from each set's start */
    double to;
    spf_style styles[SPF_CLASS_COUNT];
    bool has_class[SPF_CLASS_COUNT];
    bool has_kind[SPF_COUNT(creation_kinds)];
    bool has_late_frames;
} timeline;

/* Both frames and creations are drawn at their ends. False if that is outside the window. */
static bool find_time(const timeline *self, const spf_frame_set *set, int64_t end, double *time)
{
    *time = end > set->start ? (double)((uint64_t)end - (uint64_t)set->start) : 0;
    return *time >= self->from && *time <= self->to;
}

/* Widens the figure's ranges to hold the set, and returns how many frames it shows. */
static size_t survey_frames(timeline *self, const spf_frame_set *set, spf_figure *figure)
{
    spf_fps_cursor cursor = {.series = &set->series};
    size_t shown = 0;
    size_t most = 0;
    size_t fps;
    double time;
    double latest = 0;
    for (const spf_frame *frame; (frame = spf_next_fps(&cursor, &fps));) {
        if (!find_time(self, set, spf_frame_end(frame), &time))
            continue;
        shown++;
        most = SPF_MAX(most, fps);
        latest = time;
        self->has_class[spf_class_of(frame)] = true;
        self->has_late_frames |= frame->is_late;
    }
    find_time(self, set, set->end, &time);
    figure->x.high = fmax(figure->x.high, fmin(fmax(time, latest), self->to));
    figure->left.high = fmax(figure->left.high, (double)most * HEADROOM);
    return shown;
}

static void survey_creations(timeline *self, const spf_frame_set *set, spf_figure *figure)
{
    for (size_t i = 0; i < set->creations.count; i++) {
        const spf_pipeline_creation *creation = &set->creations.items[i];
        double time;
        if (!find_time(self, set, creation->ts + creation->dur, &time))
            continue;
        self->has_kind[creation->kind] = true;
        figure->x.high = fmax(figure->x.high, time);
        figure->right.name = "Pipeline creation time";
        figure->right.high = fmax(figure->right.high, (double)creation->dur * HEADROOM);
    }
}

static bool draw_creations(const timeline *self, const spf_panel *panel, spf_pipeline_kind kind)
{
    const spf_frame_set *set = &self->sets[panel->index];
    spf_scatter scatter;
    if (!spf_scatter_start(&scatter, panel->canvas, panel->area, creation_kinds[kind].style))
        return false;
    for (size_t i = 0; i < set->creations.count; i++) {
        const spf_pipeline_creation *creation = &set->creations.items[i];
        double time;
        if (creation->kind != kind || !find_time(self, set, creation->ts + creation->dur, &time))
            continue;
        double y = spf_panel_y(panel, &panel->layout->right, (double)creation->dur);
        spf_scatter_add(&scatter, (spf_point){spf_panel_x(panel, time), y});
    }
    spf_scatter_finish(&scatter);
    return true;
}

/* Walks the frames in the window, as points. Both axes are linear, so this spares two divisions. */
typedef struct walk {
    const timeline *timeline;
    const spf_frame_set *set;
    spf_fps_cursor cursor;
    spf_point origin;
    spf_point step; /* for a nanosecond, and for a frame per second */
} walk;

static walk start_walk(const timeline *self, const spf_panel *panel)
{
    const spf_frame_set *set = &self->sets[panel->index];
    const spf_layout *layout = panel->layout;
    spf_box area = panel->area;
    return (walk){self,
                  set,
                  {.series = &set->series},
                  {area.x, area.y + area.height},
                  {area.width / (layout->x.high - layout->x.low), area.height / layout->left.high}};
}

static inline const spf_frame *next_point(walk *self, spf_point *point)
{
    size_t fps;
    for (const spf_frame *frame; (frame = spf_next_fps(&self->cursor, &fps));) {
        double time;
        if (find_time(self->timeline, self->set, spf_frame_end(frame), &time)) {
            point->x = self->origin.x + (time - self->timeline->from) * self->step.x;
            point->y = self->origin.y - (double)fps * self->step.y;
            return frame;
        }
    }
    return NULL;
}

/* The stretch of line that leads up to a frame has that frame's colour. */
static bool draw_rate(const timeline *self, const spf_panel *panel)
{
    spf_thin_line lines[SPF_CLASS_COUNT] = {0};
    walk frames = start_walk(self, panel);
    const spf_frame *previous = NULL;
    spf_point previous_point = {0};
    spf_point point;
    for (const spf_frame *frame; (frame = next_point(&frames, &point));) {
        spf_thin_line *line = &lines[spf_class_of(frame)];
        bool is_joined = previous && (double)frame->ts - (double)spf_frame_end(previous) < IDLE_NS;
        if (is_joined && previous->state != frame->state)
            spf_extend_line(line, previous_point, false);
        spf_extend_line(line, point, is_joined);
        previous = frame;
        previous_point = point;
    }
    bool failed = false;
    for (size_t i = 0; i < SPF_CLASS_COUNT; i++) {
        spf_draw_thin_line(panel->canvas, &lines[i], self->styles[i]);
        failed |= lines[i].failed;
        SPF_FREE(lines[i].columns);
    }
    return !failed;
}

static bool draw_late_frames(const timeline *self, const spf_panel *panel)
{
    spf_scatter scatter;
    if (!spf_scatter_start(&scatter, panel->canvas, panel->area, late_style))
        return false;
    walk frames = start_walk(self, panel);
    spf_point point;
    for (const spf_frame *frame; (frame = next_point(&frames, &point));)
        if (frame->is_late)
            spf_scatter_add(&scatter, point);
    spf_scatter_finish(&scatter);
    return true;
}

/* Markers go on top, as a thick band of line would hide them. */
static bool draw_panel(const void *context, const spf_panel *panel)
{
    const timeline *self = context;
    if (!draw_rate(self, panel))
        return false;
    for (size_t kind = 0; kind < SPF_COUNT(creation_kinds); kind++)
        if (self->has_kind[kind] && !draw_creations(self, panel, (spf_pipeline_kind)kind))
            return false;
    return !self->has_late_frames || draw_late_frames(self, panel);
}

spf_status spf_plot_timeline(const spf_frame_set *sets, size_t count, const spf_easel *easel,
                             spf_error *error)
{
    const spf_plot_options *options = easel->options;
    timeline self = {.sets = sets,
                     .from = (double)options->start_ns,
                     .to = options->end_ns ? (double)options->end_ns : INFINITY};
    spf_figure figure = {
        .title = "Frame rate",
        .panel_count = count,
        .x = {.name = "Time since start", .low = self.from, .is_time = true, .is_exact = true},
        .left = {.name = "Frames per second", .high = 4},
        .right = {.is_time = true},
        .context = &self,
        .draw = draw_panel,
    };
    for (size_t i = 0; i < count; i++) {
        size_t shown = survey_frames(&self, &sets[i], &figure);
        survey_creations(&self, &sets[i], &figure);
        figure.panels[i] = (spf_panel_text){sets[i].name, spf_label_frame_count(shown),
                                            !shown && !sets[i].creations.count};
    }
    spf_style_classes(&figure, self.has_class, SPF_SHAPE_LINE, self.styles);
    if (self.has_late_frames)
        spf_add_legend_entry(&figure, late_style, "Late frame");
    for (size_t kind = 0; kind < SPF_COUNT(creation_kinds); kind++)
        if (self.has_kind[kind])
            spf_add_legend_entry(&figure, creation_kinds[kind].style, creation_kinds[kind].name);
    return spf_write_figure(&figure, easel, error);
}
