/*
 * A reader for Ninja's .ninja_log, versions 5 to 7. Each build in the log becomes a process, laid
 * after the one before, and each job a span on a free lane.
 */
#include <spanfold/plugin.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MS INT64_C(1000000)

static const spf_host *host;

static const char signature[] = "# ninja log v";
static const spf_diagnostic_kind bad_line = {"line_unreadable", SPF_DAMAGE,
                                             "A line of a Ninja log is no job. It was skipped."};

/* A line is: start and end in ms from the build's start, mtime, output, the command's hash. */
typedef struct job {
    int64_t start, end;
    int64_t mtime;
    spf_text output;
    uint64_t hash;
} job;

static bool take_number(const char **at, int64_t most, int64_t *number)
{
    char *end;
    *number = strtoll(*at, &end, 10);
    bool is_good = end != *at && *end == '\t' && *number >= 0 && *number <= most;
    *at = end + is_good;
    return is_good;
}

static bool parse(const char *at, job *out)
{
    if (!take_number(&at, INT32_MAX, &out->start) || !take_number(&at, INT32_MAX, &out->end) ||
        !take_number(&at, INT64_MAX, &out->mtime) || out->end < out->start || !strchr(at, '\t'))
        return false;
    out->output = (spf_text){at, strcspn(at, "\t")};
    out->hash = strtoull(at + out->output.length + 1, NULL, 16);
    return true;
}

/* Jobs are logged as they end. From version 6, an mtime is from while its job ran. */
static bool starts_build(const job *next, const job *last, long version)
{
    int64_t earliest_origin = next->mtime / MS - next->end;
    int64_t latest_origin = last->mtime / MS - last->start;
    return next->end < last->end ||
           (version >= 6 && last->mtime && earliest_origin > latest_origin + 1000);
}

static spf_key add_build(spf_emitter *out, int64_t number)
{
    char name[32];
    (void)snprintf(name, sizeof name, "build %" PRId64, number);
    spf_key process = host->emit_process(out, number);
    host->emit_name(out, process, spf_text_of(name));
    return host->emit_track(out, process, spf_text_of("jobs"));
}

static spf_status read_log(const spf_reading *reading, spf_error *error)
{
    spf_emitter *out = host->reading_emitter(reading);
    spf_text line;
    long version =
        host->reading_line(reading, &line) ? strtol(line.data + strlen(signature), NULL, 10) : 0;
    if (version < 5 || version > 7)
        return host->reading_fail(reading, "only versions 5 to 7 of Ninja's log are read", error);

    int64_t builds = 0, origin = 0;
    uint64_t id = 0;
    spf_key track = 0;
    job last = {0}, next;
    while (host->reading_line(reading, &line)) {
        if (!parse(line.data, &next)) {
            host->emit_diagnostic(out, &bad_line, spf_text_of(""));
            continue;
        }
        /* A job has a line for each of its outputs, and is named by the first. */
        if (builds && next.start == last.start && next.end == last.end && next.hash == last.hash)
            continue;
        if (!builds || starts_build(&next, &last, version)) {
            origin += last.end;
            if (origin > INT64_MAX / 2 / MS)
                return host->reading_fail(reading, "the builds add up to centuries", error);
            track = add_build(out, ++builds);
        }
        host->emit_async_begin(out, track, ++id, spf_text_of("ninja"), next.output,
                               (origin + next.start) * MS);
        host->emit_async_end(out, track, id, (origin + next.end) * MS);
        last = next;
    }
    return SPF_OK;
}

static int probe(spf_text head)
{
    size_t length = strlen(signature);
    bool is_log = head.length > length && memcmp(head.data, signature, length) == 0;
    return is_log ? SPF_BID_SIGNATURE : SPF_BID_NONE;
}

const spf_plugin *spanfold_plugin(const spf_host *given)
{
    static const spf_reader reader = {.size = sizeof reader,
                                      .name = "ninja",
                                      .description = "Ninja's .ninja_log, versions 5 to 7",
                                      .probe = probe,
                                      .read = read_log};
    static const spf_reader *const readers[] = {&reader, NULL};
    static const spf_plugin plugin = {SPF_PLUGIN_VERSION, .readers = readers};
    host = given;
    return &plugin;
}
