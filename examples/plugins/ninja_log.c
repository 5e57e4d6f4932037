/*
 * A reader for Ninja's .ninja_log, versions 5 to 7. Each build in the log becomes a process, laid
 * after the one before, and each job a span on a free lane.
 */
#include <spanfold/plugin.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MS INT64_C(1000000)
#define CLOCK_TICK_MS 20
#define CENTURY_MS INT64_C(3155760000000)

static const spf_host *host;

static const char signature[] = "# ninja log v";
static const spf_diagnostic_kind bad_line = {"line_unreadable", SPF_DAMAGE,
                                             "A line of a Ninja log is no job. It was skipped."};

/* A line is: start and end in ms from the build's start, mtime in ns, output, command's hash. */
typedef struct job {
    int64_t start, end, mtime;
    uint64_t hash;
    char *output;
} job;

static bool take_number(const char **at, int64_t most, int64_t *number)
{
    char *end;
    *number = strtoll(*at, &end, 10);
    bool is_good = end != *at && *end == '\t' && *number >= 0 && *number <= most;
    *at += end - *at + is_good;
    return is_good;
}

/* False if memory runs out. */
static bool read_jobs(const spf_reading *reading, job **jobs, size_t *count)
{
    for (spf_text line; host->reading_line(reading, &line);) {
        const char *at = line.data;
        job next;
        if (!take_number(&at, INT32_MAX, &next.start) || !take_number(&at, INT32_MAX, &next.end) ||
            !take_number(&at, INT64_MAX, &next.mtime) || next.end < next.start ||
            !strchr(at, '\t')) {
            host->emit_diagnostic(host->reading_emitter(reading), &bad_line, spf_text_of(""));
            continue;
        }
        next.hash = strtoull(strchr(at, '\t'), NULL, 16);
        /* A job that left no file has no mtime, and is taken to be of the line before's build. */
        if (!next.mtime && *count)
            next.mtime = (*jobs)[*count - 1].mtime;
        bool is_full = (*count & (*count - 1)) == 0;
        job *grown = is_full ? realloc(*jobs, (2 * *count + 1) * sizeof next) : *jobs;
        *jobs = grown ? grown : *jobs;
        if (!grown || !(next.output = strndup(at, strcspn(at, "\t"))))
            return false;
        grown[(*count)++] = next;
    }
    return true;
}

/* The lines of a job with several outputs compare equal. */
static int compare_jobs(const job *a, const job *b)
{
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return (int)(a->start != b->start ? a->start - b->start : a->end - b->end);
}

static int by_job(const void *a, const void *b)
{
    int order = compare_jobs(a, b);
    return order ? order : strcmp(((const job *)a)->output, ((const job *)b)->output);
}

static int by_mtime(const void *a, const void *b)
{
    int64_t later = ((const job *)a)->mtime - ((const job *)b)->mtime;
    return later ? (later < 0 ? -1 : 1) : by_job(a, b);
}

/* Keeps each job under the first of its outputs' names, in order of mtime. */
static size_t sort_jobs(job *jobs, size_t count)
{
    qsort(jobs, count, sizeof *jobs, by_job);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept && compare_jobs(&jobs[kept - 1], &jobs[i]) == 0)
            free(jobs[i].output);
        else
            jobs[kept++] = jobs[i];
    qsort(jobs, kept, sizeof *jobs, by_mtime);
    return kept;
}

/*
 * The order of lines cannot part the builds, since Ninja shuffles them whenever it compacts its
 * log. But an mtime is from while its job ran, so it says roughly when that build began.
 */
static void emit_jobs(spf_emitter *out, const job *jobs, size_t count)
{
    int64_t builds = 0;
    int64_t origin = 0; /* these three are of the latest build, in ms */
    int64_t length = 0;
    int64_t began_by = 0;
    spf_key track = 0;
    for (const job *next = jobs; next < jobs + count; next++) {
        int64_t latest = next->mtime / MS - next->start;
        if (!builds || next->mtime / MS - next->end > began_by + CLOCK_TICK_MS) {
            char name[32];
            (void)snprintf(name, sizeof name, "build %" PRId64, ++builds);
            spf_key process = host->emit_process(out, builds);
            host->emit_name(out, process, spf_text_of(name));
            track = host->emit_track(out, process, spf_text_of("jobs"));
            origin = (origin + length) % CENTURY_MS; /* so that no log can make it overflow */
            length = 0;
            began_by = latest;
        }
        began_by = latest > began_by ? latest : began_by;
        length = next->end > length ? next->end : length;
        uint64_t id = (uint64_t)(next - jobs);
        host->emit_async_begin(out, track, id, spf_text_of("ninja"), spf_text_of(next->output),
                               (origin + next->start) * MS);
        host->emit_async_end(out, track, id, (origin + next->end) * MS);
    }
}

static spf_status read_log(const spf_reading *reading, spf_error *error)
{
    spf_text line;
    long version =
        host->reading_line(reading, &line) ? strtol(line.data + strlen(signature), NULL, 10) : 0;
    if (version < 5 || version > 7)
        return host->reading_fail(reading, "only versions 5 to 7 of Ninja's log are read", error);
    job *jobs = NULL;
    size_t count = 0;
    bool is_read = read_jobs(reading, &jobs, &count);
    if (is_read && count) {
        count = sort_jobs(jobs, count);
        emit_jobs(host->reading_emitter(reading), jobs, count);
    }
    while (count)
        free(jobs[--count].output);
    free(jobs);
    return is_read ? SPF_OK : host->set_error(error, SPF_ERR_MEMORY, "out of memory");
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
