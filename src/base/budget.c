#include "base/budget.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

#define MEGABYTE ((uint64_t)1 << 20)
#define MOST_BY_DEFAULT ((uint64_t)1000000000)
#define PROGRAM_WITH_TWO_THREADS (24 * MEGABYTE)
#define BUFFERS_OF_A_THREAD (4 * MEGABYTE)
#define THREADS_SHARE 8 /* one part in so many */

/* "max", which stands for no limit, does not parse. */
static uint64_t limit_in(const char *mount, spf_text group, const char *leaf)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%.*s/%s", mount, SPF_TEXT_ARGS(group), leaf);
    FILE *file = fopen(path, "re");
    if (!file)
        return UINT64_MAX;
    char text[32];
    char *end = text;
    uint64_t limit = fgets(text, sizeof text, file) ? strtoull(text, &end, 10) : 0;
    fclose(file);
    return end > text ? limit : UINT64_MAX;
}

/* In a container the group's own folder is the mount's root, so the walk upwards finds that too. */
static uint64_t limit_along(const char *mount, spf_text group, const char *leaf)
{
    uint64_t limit = UINT64_MAX;
    for (const char *cut = spf_text_end(group); cut; cut = memrchr(group.data, '/', group.length)) {
        group = spf_text_between(group.data, cut);
        uint64_t own = limit_in(mount, group, leaf);
        limit = SPF_MIN(limit, own);
    }
    return limit;
}

/* A line is "ID:CONTROLLERS:PATH". Version 2's has no controllers. */
static uint64_t limit_of_line(spf_text line, const char *mount)
{
    spf_take_until(&line, ':');
    spf_text controllers = spf_take_until(&line, ':');
    spf_text group = spf_trim(line);
    if (controllers.length == 0) {
        uint64_t killed_at = limit_along(mount, group, "memory.max");
        uint64_t throttled_at = limit_along(mount, group, "memory.high");
        return SPF_MIN(killed_at, throttled_at);
    }
    if (!spf_text_equals(controllers, SPF_TEXT("memory")))
        return UINT64_MAX;
    char own_mount[PATH_MAX / 2];
    snprintf(own_mount, sizeof own_mount, "%s/memory", mount);
    return limit_along(own_mount, group, "memory.limit_in_bytes");
}

uint64_t spf_cgroup_memory_limit(const char *membership, const char *mount)
{
    uint64_t limit = UINT64_MAX;
    FILE *groups = fopen(membership, "re");
    if (!groups)
        return limit;
    for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
        uint64_t own = limit_of_line(spf_text_of(line), mount);
        limit = SPF_MIN(limit, own);
    }
    fclose(groups);
    return limit;
}

uint64_t spf_memory_budget(uint64_t requested)
{
    if (requested)
        return requested;
    uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t group = spf_cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup");
    return SPF_MIN(SPF_MIN(machine, group) / 2, MOST_BY_DEFAULT);
}

uint64_t spf_budget_for_store(uint64_t budget)
{
    return budget - SPF_MIN(PROGRAM_WITH_TWO_THREADS + budget / THREADS_SHARE, budget / 4 * 3);
}

unsigned spf_budget_threads(uint64_t budget)
{
    return 2 + (unsigned)SPF_MIN(budget / THREADS_SHARE / BUFFERS_OF_A_THREAD, (uint64_t)INT_MAX);
}
