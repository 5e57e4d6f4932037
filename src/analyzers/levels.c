#include "analyzers/levels.h"

#include <math.h>

typedef struct track_level {
    const spf_counter *held; /* NULL if the track has no value now */
    uint32_t group;
    bool has_group;
} track_level;

/* A long double holds every int64 exactly. */
static long double value_of(const spf_counter *sample)
{
    return sample->is_real ? (long double)sample->real : (long double)sample->integer;
}

static void end_value(spf_levels *levels, track_level *level, int64_t end)
{
    if (level->held && end > level->held->ts) {
        long double duration = (long double)end - (long double)level->held->ts;
        levels->items[level->group].duration += duration;
        levels->items[level->group].integral += duration * value_of(level->held);
    }
    level->held = NULL;
}

static void add_sample(spf_level_sums *sums, const spf_counter *sample)
{
    if (sums->count++ == 0)
        sums->first = sums->least = sums->greatest = sample;
    if (value_of(sample) < value_of(sums->least))
        sums->least = sample;
    if (value_of(sample) > value_of(sums->greatest))
        sums->greatest = sample;
    sums->last = sample;
}

static bool find_group(spf_grouping *grouping, spf_levels *levels, track_level *level,
                       uint32_t track)
{
    spf_member member = spf_member_on_track(&grouping->trace->tracks.items[track]);
    member.name = member.track;
    level->group = spf_group_of(grouping, &member);
    level->has_group = true;
    return level->group != SPF_NO_GROUP && SPF_EXTEND(*levels, (size_t)level->group + 1);
}

static bool add_samples(spf_grouping *grouping, spf_levels *levels, track_level *by_track)
{
    const spf_trace *trace = grouping->trace;
    spf_cursor cursor = {.rows = &trace->counters};
    for (const spf_counter *sample; (sample = SPF_NEXT(spf_counter, &cursor));) {
        track_level *level = &by_track[sample->track];
        end_value(levels, level, sample->ts);
        if (sample->is_real && isnan(sample->real))
            continue;
        if (!level->has_group && !find_group(grouping, levels, level, sample->track))
            return false;
        add_sample(&levels->items[level->group], sample);
        level->held = sample;
    }
    for (size_t track = 0; track < trace->tracks.count; track++) {
        spf_store_touch(trace->store);
        end_value(levels, &by_track[track], trace->end);
    }
    return true;
}

spf_status spf_measure_counters(spf_grouping *grouping, spf_levels *levels, spf_error *error)
{
    spf_store *store = levels->store = grouping->trace->store;
    track_level *by_track =
        spf_store_allocate(store, grouping->trace->tracks.count, sizeof *by_track);
    bool is_measured = by_track && add_samples(grouping, levels, by_track);
    spf_store_free(store, by_track);
    return is_measured ? SPF_OK : spf_fail_memory(error);
}
