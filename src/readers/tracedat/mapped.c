#include "readers/tracedat/mapped.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static void drop_if_of_file(const char *line, spf_text path)
{
    spf_text rest = spf_text_of(line);
    for (int field = 0; field < 5; field++)
        spf_take_word(&rest);
    if (!spf_text_equals(spf_trim(rest), path))
        return;
    char *dash;
    uintptr_t start = strtoull(line, &dash, 16);
    uintptr_t end = strtoull(dash + 1, NULL, 16);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives addresses as text
    madvise((void *)start, end - start, MADV_DONTNEED);
}

void spf_drop_mapped_pages(int descriptor)
{
    char link[32];
    char path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(link, path, sizeof path);
    FILE *mappings = length > 0 ? fopen("/proc/self/maps", "re") : NULL;
    if (!mappings)
        return;
    for (char line[2 * PATH_MAX]; fgets(line, sizeof line, mappings);)
        drop_if_of_file(line, (spf_text){path, (size_t)length});
    fclose(mappings);
}
