#include "progress_line.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "command.h"

/* Any less says little about the rest. */
#define SECONDS_FOR_A_RATE 0.15
#define LONGEST_SECONDS (999 * 3600.0)

static PRINTF(2) void add(progress_line *line, const char *format, ...)
{
    size_t used = strlen(line->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line->text + used, sizeof line->text - used, format, arguments);
    va_end(arguments);
}

static void add_bytes(progress_line *line, double bytes, const char *suffix)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < COUNT(units); unit++)
        bytes /= 1000;
    add(line, "  %.*f %s%s", unit && bytes < 99.95, bytes, units[unit], suffix);
}

static void add_time(progress_line *line, double seconds, const char *suffix)
{
    unsigned whole = (unsigned)(seconds < LONGEST_SECONDS ? seconds : LONGEST_SECONDS);
    if (whole >= 3600)
        add(line, "  %u:%02u:%02u%s", whole / 3600, whole / 60 % 60, whole % 60, suffix);
    else
        add(line, "  %u:%02u%s", whole / 60, whole % 60, suffix);
}

progress_line describe_progress(const progress_state *state, double elapsed)
{
    progress_line line = {"spanfold: "};
    bool has_rate = elapsed >= SECONDS_FOR_A_RATE;
    if (state->total)
        add(&line, "%" PRIu64 " of %" PRIu64 " ", state->done, state->total);
    add(&line, "%s", state->activity);
    if (state->share >= 0)
        add(&line, "  %d%%", (int)(100 * state->share));
    if (state->done && !state->total)
        add_bytes(&line, (double)state->done, "");
    if (state->done && has_rate && state->total)
        add(&line, "  %.1f/s", (double)state->done / elapsed);
    else if (state->done && has_rate)
        add_bytes(&line, (double)state->done / elapsed, "/s");
    if (has_rate && state->share > 0 && state->share < 1)
        add_time(&line, elapsed * (1 - state->share) / state->share + 1, " left");
    else if (has_rate)
        add_time(&line, elapsed, " so far");
    return line;
}
