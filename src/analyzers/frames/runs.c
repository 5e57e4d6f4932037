/* Picks each app's frames, and works out their figures. */
#include <math.h>

#include "analyzers/frames/results.h"
#include "analyzers/percentiles.h"
#include "base/sized.h"
#include "model/record.h"

enum {
    DEFAULT_HITCHES = 5,
};

static const spf_diagnostic_kind none_picked = {"no_frames_picked", SPF_WARNING,
                                                "No frame is in the wanted state, or all were "
                                                "dropped from the front, so a run has no figures."};

typedef struct picking {
    const spf_frames_options *options;
    spf_frame_run *run;
    spf_map states; /* an index plus one */
    SPF_ARRAY(int64_t) durations;
    SPF_ARRAY(spf_keyed) candidates; /* for hitches */
    uint64_t missed;
    int64_t passed; /* in the wanted state, dropped or not */
    int64_t played;
} picking;

static int64_t capped_sum(int64_t a, int64_t b)
{
    return SPF_MIN(a + b, SPF_TIME_LIMIT - 1);
}

static bool count_state(picking *self, const spf_frame *frame)
{
    spf_frame_run *run = self->run;
    if (frame->state == SPF_NO_STATE)
        return true;
    uint64_t number = spf_map_get(&self->states, (uint64_t)frame->state, 0);
    if (!number) {
        number = run->states.count + 1;
        if (!SPF_PUSH(run->states, (spf_state_total){.state = frame->state}) ||
            !spf_map_set(&self->states, (uint64_t)frame->state, 0, number))
            return false;
    }
    spf_state_total *total = &run->states.items[number - 1];
    total->frames++;
    total->duration = capped_sum(total->duration, frame->dur);
    return true;
}

/* An Android app is idle between frames, and those seconds pass too. */
static int64_t time_passed(const spf_frame_series *series, const spf_frame *frame)
{
    if (series->origin == SPF_FRAMES_VULKAN || frame == series->frames.items)
        return frame->dur;
    return SPF_MIN(spf_frame_end(frame) - spf_frame_end(frame - 1), SPF_TIME_LIMIT);
}

static bool is_picked(picking *self, const spf_frame *frame, int64_t step)
{
    const spf_frames_options *options = self->options;
    if (options->has_state && frame->state != options->state)
        return false;
    self->passed = capped_sum(self->passed, step);
    if (self->passed < options->drop_front_ns ||
        (options->duration_ns && self->played > options->duration_ns))
        return false;
    self->played = capped_sum(self->played, step);
    return true;
}

static bool count_frame(picking *self, const spf_frame *frame, size_t index, size_t fps)
{
    spf_frame_run *run = self->run;
    bool is_missed = (double)frame->dur > SPF_NS_PER_SECOND / self->options->target_fps;
    self->missed += is_missed;
    run->late += frame->is_late;
    run->janky += frame->jank != 0;
    for (uint32_t causes = frame->jank; causes; causes &= causes - 1)
        run->by_cause[__builtin_ctz(causes)]++;
    run->figures.duration_ns = capped_sum(run->figures.duration_ns, frame->dur);
    run->figures.max_ns = SPF_MAX(run->figures.max_ns, frame->dur);
    spf_picked_frame kept = {spf_frame_end(frame) - run->start_ts, frame->dur, self->played,
                             frame->state, (uint32_t)fps};
    return SPF_PUSH(self->durations, frame->dur) &&
           (!self->options->keeps_frames || SPF_PUSH(run->picked, kept)) &&
           (!(is_missed || frame->is_late) ||
            SPF_PUSH(self->candidates, (spf_keyed){-frame->dur, index}));
}

static void summarise(picking *self)
{
    static const unsigned percents[] = {50, 90, 95, 99};
    spf_frames_run *figures = &self->run->figures;
    int64_t *values = self->durations.items;
    size_t count = figures->frames = self->durations.count;
    if (!count)
        return;
    spf_select_percentiles(self->durations.store, values, count, percents, SPF_COUNT(percents));
    figures->mean_ns = (figures->duration_ns + (int64_t)count / 2) / (int64_t)count;
    figures->p50_ns = spf_percentile(values, count, 50);
    figures->p90_ns = spf_percentile(values, count, 90);
    figures->p95_ns = spf_percentile(values, count, 95);
    figures->p99_ns = spf_percentile(values, count, 99);
    figures->missed_percent = 100.0 * (double)self->missed / (double)count;

    /* Selecting the 99th percentile has put these last. */
    size_t slowest = (count + 99) / 100;
    int64_t sum = 0;
    for (size_t i = count - slowest; i < count; i++)
        sum = capped_sum(sum, values[i]);
    figures->low_1_percent_fps = sum ? (double)slowest * SPF_NS_PER_SECOND / (double)sum : 0;
}

static bool measure(spf_frames *frames, const spf_frame_timeline *timeline,
                    const spf_frame_series *series, spf_frame_run *run)
{
    picking self = {.options = &frames->options,
                    .run = run,
                    .durations.store = series->frames.store,
                    .candidates.store = series->frames.store};
    run->picked.store = frames->store;
    bool ok = true;
    size_t fps;
    spf_fps_cursor cursor = {.series = series};
    for (const spf_frame *frame; ok && (frame = spf_next_fps(&cursor, &fps));)
        ok = count_state(&self, frame) && (!is_picked(&self, frame, time_passed(series, frame)) ||
                                           count_frame(&self, frame, cursor.index - 1, fps));
    ok = ok && SPF_RESERVE(self.candidates, 2 * self.candidates.count) &&
         spf_list_hitches(frames, timeline, series, self.candidates.items, self.candidates.count,
                          run);
    if (ok)
        summarise(&self);
    spf_map_free(&self.states);
    SPF_FREE(self.durations);
    SPF_FREE(self.candidates);
    return ok;
}

/* A game's pid changes from run to run, but on Android it is all that tells nameless apps apart. */
static bool join_group(spf_frames *frames, spf_frame_run *run)
{
    uint64_t dataset = spf_intern(&frames->names, spf_text_of(run->figures.dataset));
    uint64_t process = spf_intern(&frames->names, spf_text_of(run->figures.process));
    bool needs_pid = !process && run->origin != SPF_FRAMES_VULKAN;
    uint64_t names = dataset << 32 | process;
    uint64_t rest = (needs_pid ? (uint64_t)run->pid << 2 : 0) | run->origin;
    run->group = spf_map_get(&frames->groups, names, rest);
    if (run->group)
        return true;
    run->group = frames->groups.count + 1;
    return spf_map_set(&frames->groups, names, rest, run->group);
}

static spf_status add_runs(spf_frames *frames, spf_trace *trace, const spf_frame_timeline *timeline,
                           spf_frames_run labels, spf_error *error)
{
    if (!timeline->series.count)
        return SPF_FAIL(error, SPF_ERR_FORMAT,
                        "%s: no frames, or none that the filters keep. They come from the Vulkan "
                        "frame time layer, Android's frame timeline, or its `view` trace category",
                        labels.file);
    for (size_t i = 0; i < timeline->series.count; i++) {
        const spf_frame_series *series = &timeline->series.items[i];
        const spf_process *process = &trace->processes.items[series->process];
        labels.process = spf_frames_keep(frames, spf_trace_text(trace, process->name));
        spf_frame_run run = {.figures = labels,
                             .origin = series->origin,
                             .pid = spf_pid_of(trace, series->process),
                             .start_ts = trace->start};
        if (!join_group(frames, &run) || !SPF_PUSH(frames->runs, run) ||
            !measure(frames, timeline, series, &SPF_LAST(frames->runs)))
            return spf_fail_memory(error);
        const spf_frames_run *figures = &SPF_LAST(frames->runs).figures;
        if (figures->duration_ns == SPF_TIME_LIMIT - 1)
            return SPF_FAIL(error, SPF_ERR_LIMIT, "%s: the frames add up to more than 146 years",
                            labels.file);
        if (!figures->frames)
            spf_trace_report(trace, &none_picked, spf_text_of(labels.file), 1, SPF_NOWHERE);
    }
    return spf_store_status(frames->store, error);
}

spf_status spf_frames_add(spf_frames *frames, spf_trace *trace, const char *dataset,
                          const char *file, spf_error *error)
{
    spf_frame_timeline timeline;
    spf_store_follow(frames->store, trace->store);
    SPF_TRY(spf_find_frames(trace, trace->store, &timeline, error));
    spf_frames_run labels = {
        .dataset = spf_frames_keep(frames, spf_text_of(dataset ? dataset : "")),
        .file = spf_frames_keep(frames, spf_text_of(file)),
    };
    spf_status status = add_runs(frames, trace, &timeline, labels, error);
    spf_frame_timeline_free(&timeline);
    return status;
}

spf_status spf_frames_create(const spf_frames_options *options, spf_frames **frames,
                             spf_error *error)
{
    spf_frames_options own;
    SPF_TRY(SPF_ADOPT(&own, options, error));
    options = &own;
    if (!isfinite(options->target_fps) || options->target_fps < 0 || options->drop_front_ns < 0 ||
        options->duration_ns < 0)
        return SPF_FAIL(error, SPF_ERR_USAGE, "the target rate and the times must not be negative");
    spf_frames *self = calloc(1, sizeof *self);
    if (self)
        self->store = spf_store_create(0);
    if (self && self->store)
        self->strings = spf_pool_create(self->store, true);
    if (!self || !self->strings) {
        spf_frames_free(self);
        return spf_fail_memory(error);
    }
    spf_interner_start(&self->names, self->strings);
    self->options = *options;
    self->options.target_fps =
        options->target_fps > 0 ? options->target_fps : SPF_DEFAULT_TARGET_FPS;
    self->options.hitches = options->hitches ? options->hitches : DEFAULT_HITCHES;
    *frames = self;
    return SPF_OK;
}

void spf_frames_free(spf_frames *frames)
{
    if (!frames)
        return;
    for (size_t i = 0; i < frames->runs.count; i++) {
        spf_frame_run *run = &frames->runs.items[i];
        SPF_FREE(run->compilations);
        SPF_FREE(run->hitches);
        SPF_FREE(run->states);
        SPF_FREE(run->picked);
    }
    SPF_FREE(frames->runs);
    spf_map_free(&frames->groups);
    spf_pool_destroy(frames->strings);
    spf_store_destroy(frames->store);
    free(frames);
}

const spf_frames_run *spf_frames_run_at(const spf_frames *frames, size_t index)
{
    return index < frames->runs.count ? &frames->runs.items[index].figures : NULL;
}

const spf_state_total *spf_state_total_of(const spf_frame_run *run, int32_t state)
{
    for (size_t i = 0; i < run->states.count; i++)
        if (run->states.items[i].state == state)
            return &run->states.items[i];
    return NULL;
}
