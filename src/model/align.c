#include "model/align.h"

#include "model/machines.h"
#include "model/record.h"

/* No machine has been up for 31 years, so a later time counts from 1970. */
#define EARLIEST_WALL_TIME ((int64_t)1000000000000000000)

/* Two machines hardly boot this close together. Wall clock marks in text are cut to 1 ms. */
#define SAME_BOOT_TOLERANCE ((int64_t)10000000)

/* How many earlier sources a source is compared with, besides the reference. */
#define MAX_CANDIDATES ((size_t)64)

typedef struct link {
    const char *words; /* NULL if there is none */
    int64_t shift;     /* the anchor's time less the source's */
    bool is_same_boot;
} link;

/* How far the clock is ahead of the source's own times. */
static bool clock_lead(const spf_source *source, spf_clock clock, int64_t *lead)
{
    const spf_clock_reading *reading = spf_source_clock(source, clock, 0);
    *lead = reading ? reading->value - reading->ts : 0;
    return reading || (clock == SPF_CLOCK_REALTIME && source->first_ts >= EARLIEST_WALL_TIME);
}

static bool shift_by_clock(const spf_source *source, const spf_source *anchor, spf_clock clock,
                           int64_t *shift)
{
    int64_t own;
    int64_t theirs;
    return clock_lead(source, clock, &own) && clock_lead(anchor, clock, &theirs) &&
           !__builtin_sub_overflow(own, theirs, shift);
}

static link link_by_mark(const spf_source *source, const spf_source *anchor)
{
    for (size_t i = 0; i < source->clocks.count; i++) {
        const spf_clock_reading *own = &source->clocks.items[i];
        const spf_clock_reading *theirs = spf_source_clock(anchor, SPF_CLOCK_SYNC_MARK, own->mark);
        if (own->clock == SPF_CLOCK_SYNC_MARK && theirs)
            return (link){"a sync mark", theirs->ts - own->ts, false};
    }
    return (link){0};
}

static bool has_marks(const spf_source *source)
{
    for (size_t i = 0; i < source->clocks.count; i++)
        if (source->clocks.items[i].clock == SPF_CLOCK_SYNC_MARK)
            return true;
    return false;
}

static bool are_close(int64_t a, int64_t b)
{
    return (uint64_t)SPF_MAX(a, b) - (uint64_t)SPF_MIN(a, b) < SAME_BOOT_TOLERANCE;
}

/*
 * Other captures count from a moment of their own choice, which says nothing of the machine:
 * PyTorch's is the same all over the world for three months.
 */
static bool counts_from_boot(const spf_source *source)
{
    return source->cpu_count || spf_source_clock(source, SPF_CLOCK_MONOTONIC, 0);
}

/* Two records of the same CPUs at the same time cannot be woven into one. */
static bool record_same_cpus(const spf_source *source, const spf_source *anchor, int64_t shift)
{
    int64_t first;
    int64_t last;
    return source->cpu_count && anchor->cpu_count &&
           !__builtin_add_overflow(source->first_ts, shift, &first) &&
           !__builtin_add_overflow(source->last_ts, shift, &last) && first < anchor->last_ts &&
           last > anchor->first_ts;
}

static link link_by_clocks(const spf_source *source, const spf_source *anchor, bool on_one_machine)
{
    int64_t by_wall = 0;
    int64_t by_uptime = 0;
    bool has_wall = shift_by_clock(source, anchor, SPF_CLOCK_REALTIME, &by_wall);
    bool has_uptime = shift_by_clock(source, anchor, SPF_CLOCK_BOOTTIME, &by_uptime) ||
                      shift_by_clock(source, anchor, SPF_CLOCK_MONOTONIC, &by_uptime);
    bool is_same_boot = has_wall && counts_from_boot(source) && counts_from_boot(anchor) &&
                        (has_uptime || anchor->first_ts < EARLIEST_WALL_TIME) &&
                        are_close(by_wall, by_uptime);
    if (is_same_boot && record_same_cpus(source, anchor, by_uptime))
        return (link){"clock snapshots", by_uptime, false};
    if (is_same_boot)
        return (link){"clock snapshots, on the same machine", by_uptime, true};
    if (has_wall)
        return (link){"wall clock time", by_wall, false};
    if (on_one_machine && has_uptime)
        return (link){"clock snapshots", by_uptime, false};

    /* A recorder's sync marks are on its host's clock, and the device did not take them down. */
    if (on_one_machine && !source->cpu_count && anchor->cpu_count && has_marks(source) &&
        (source->first_ts > anchor->last_ts || source->last_ts < anchor->first_ts))
        return (link){"its end, as its sync marks have no match", anchor->last_ts - source->last_ts,
                      false};

    /* Beside a kernel capture, a program's own events are in monotonic time. */
    int64_t lead;
    if (on_one_machine && !source->cpu_count && source->first_ts < EARLIEST_WALL_TIME &&
        clock_lead(anchor, SPF_CLOCK_MONOTONIC, &lead))
        return (link){"the monotonic clock's sync mark", -lead, false};
    return (link){0};
}

static bool try_anchor(spf_trace *trace, const spf_load_options *options, spf_source *source,
                       const spf_source *anchor)
{
    const spf_source *root = spf_machine_root(source);
    bool is_known_neighbour = root == spf_machine_root(anchor);
    if (options->alignment == SPF_ALIGN_START && !is_known_neighbour)
        return false;
    link found = link_by_mark(source, anchor);
    if (!found.words)
        found = link_by_clocks(source, anchor, is_known_neighbour || options->one_machine);
    if (!found.words || __builtin_add_overflow(anchor->offset, found.shift, &source->offset)) {
        source->offset = 0;
        return false;
    }
    source->aligned_by = found.words;
    if (found.is_same_boot && !is_known_neighbour)
        trace->sources.items[root->index]->same_machine_as = spf_machine_root(anchor);
    return true;
}

/* The first input's first, and each input's kernel captures before its other parts. */
static int by_precedence(const void *left, const void *right)
{
    const spf_source *a = *(spf_source *const *)left;
    const spf_source *b = *(spf_source *const *)right;
    if (a->input != b->input)
        return a->input < b->input ? -1 : 1;
    if (!a->cpu_count != !b->cpu_count)
        return a->cpu_count ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static void link_sources(spf_trace *trace, const spf_load_options *options, spf_source **ordered,
                         size_t count)
{
    for (size_t i = 1; i < count; i++) {
        spf_source *source = ordered[i];
        source->aligned_by = "nothing: its times are as recorded";
        if (options->alignment == SPF_ALIGN_NONE)
            continue;
        bool is_linked = try_anchor(trace, options, source, ordered[0]);
        for (size_t k = i > MAX_CANDIDATES ? i - MAX_CANDIDATES : 1; k < i && !is_linked; k++)
            is_linked = try_anchor(trace, options, source, ordered[k]);
    }
}

/* The parts of one report move together, by the start of the first of them. */
static spf_status align_starts(const spf_trace *trace, spf_source **ordered, size_t count,
                               spf_error *error)
{
    const spf_source **leaders = calloc(trace->sources.count, sizeof(spf_source *));
    if (!leaders)
        return spf_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        const spf_source **leader = &leaders[spf_machine_root(ordered[i])->index];
        *leader = *leader ? *leader : ordered[i];
        if (*leader == ordered[0])
            continue;
        uint64_t shift = (uint64_t)ordered[0]->first_ts - (uint64_t)(*leader)->first_ts;
        ordered[i]->offset = (int64_t)((uint64_t)ordered[i]->offset + shift);
        ordered[i]->aligned_by = "its start";
    }
    free(leaders);
    return SPF_OK;
}

static spf_status apply_offset(spf_trace *trace, spf_source *source, int64_t given,
                               spf_error *error)
{
    if (given)
        source->aligned_by =
            source->offset ? "its clocks or start, and the given offset" : "the given offset";
    int64_t first;
    int64_t last;
    if (__builtin_add_overflow(source->offset, given, &source->offset) ||
        source->offset <= -SPF_TIME_LIMIT || source->offset >= SPF_TIME_LIMIT ||
        (first = source->first_ts + source->offset) <= -SPF_TIME_LIMIT ||
        (last = source->last_ts + source->offset) >= SPF_TIME_LIMIT)
        return SPF_FAIL(error, SPF_ERR_LIMIT, "%s: once aligned, its times are beyond 146 years",
                        source->name);
    trace->start = SPF_MIN(trace->start, first);
    trace->end = SPF_MAX(trace->end, last);
    return SPF_OK;
}

spf_status spf_align_sources(spf_trace *trace, const spf_load_options *options, spf_error *error)
{
    spf_source **ordered = calloc(trace->sources.count + 1, sizeof(spf_source *));
    if (!ordered)
        return spf_fail_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < trace->sources.count; i++)
        if (spf_source_has_events(trace->sources.items[i]))
            ordered[count++] = trace->sources.items[i];
    qsort(ordered, count, sizeof(spf_source *), by_precedence);

    link_sources(trace, options, ordered, count);
    spf_status status = SPF_OK;
    if (count && options->alignment == SPF_ALIGN_START)
        status = align_starts(trace, ordered, count, error);
    trace->start = count ? INT64_MAX : 0;
    trace->end = count ? INT64_MIN : 0;
    for (size_t i = 0; i < count && status == SPF_OK; i++) {
        int64_t given = options->offsets_ns ? options->offsets_ns[ordered[i]->input] : 0;
        status = apply_offset(trace, ordered[i], given, error);
    }
    free(ordered);
    return status;
}
