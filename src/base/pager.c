#include "base/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/temporary.h"
#include "base/text.h"

/* Past this, the mappings would pass the kernel's limit on their number. */
#define MAX_FILE_SIZE ((uint64_t)1 << 40)
#define PERCENT_OF_FREE_SPACE 90

static spf_status fail_in_folder(spf_error *error)
{
    int cause = errno;
    char subject[PATH_MAX];
    snprintf(subject, sizeof subject, "temporary file in %s", spf_temporary_folder());
    errno = cause;
    return spf_fail_system(error, subject);
}

static spf_status open_file(spf_pager *pager, spf_error *error)
{
    struct statvfs disk;
    pager->file = spf_open_temporary_file();
    if (pager->file < 0)
        return fail_in_folder(error);
    pager->is_open = true;
    pager->usage = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (fstatvfs(pager->file, &disk) != 0)
        return fail_in_folder(error);
    uint64_t share = (uint64_t)disk.f_bavail * disk.f_frsize / 100 * PERCENT_OF_FREE_SPACE;
    /* A file system with no size of its own gives 0 for both. */
    pager->room = disk.f_blocks ? SPF_MIN(share, MAX_FILE_SIZE) : MAX_FILE_SIZE;
    return SPF_OK;
}

void spf_pager_close(spf_pager *pager)
{
    if (!pager->is_open)
        return;
    close(pager->file);
    if (pager->usage >= 0)
        close(pager->usage);
}

void spf_pager_add(spf_pager *pager, spf_extent *extent)
{
    extent->offset = pager->length;
    pager->length += (int64_t)extent->size;
    extent->previous = NULL;
    extent->next = pager->extents;
    if (extent->next)
        extent->next->previous = extent;
    pager->extents = extent;
}

void spf_pager_remove(spf_pager *pager, spf_extent *extent)
{
    *(extent->previous ? &extent->previous->next : &pager->extents) = extent->next;
    if (extent->next)
        extent->next->previous = extent->previous;
    if (fallocate(pager->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, extent->offset,
                  (off_t)extent->size) == 0)
        pager->room += extent->size;
}

spf_status spf_pager_claim(spf_pager *pager, size_t size, spf_error *error)
{
    if (!pager->is_open)
        SPF_TRY(open_file(pager, error));
    if (size > pager->room)
        return SPF_FAIL(error, SPF_ERR_LIMIT,
                        "temporary file in %s: it would pass its limit, %d%% of the free space "
                        "there or 1 TiB; set TMPDIR to a folder with more room, or raise --memory",
                        spf_temporary_folder(), PERCENT_OF_FREE_SPACE);
    pager->room -= size;
    return SPF_OK;
}

#ifdef __SANITIZE_THREAD__
/* ThreadSanitizer takes mmap for a write, but threads that read meanwhile see the same bytes. */
#include <sys/syscall.h>
#define mmap(...) ((void *)syscall(SYS_mmap, __VA_ARGS__))
#endif

static spf_status map_over(const spf_pager *pager, char *start, size_t size, int64_t offset,
                           spf_error *error)
{
    void *mapped =
        mmap(start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, pager->file, offset);
    return mapped == MAP_FAILED ? fail_in_folder(error) : SPF_OK;
}

spf_status spf_pager_move_out(const spf_pager *pager, char *start, size_t size, int64_t offset,
                              spf_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(pager->file, start + done, size - done, offset + (off_t)done);
        if (written < 0)
            return fail_in_folder(error);
        done += (size_t)written;
    }
    return map_over(pager, start, size, offset, error);
}

spf_status spf_pager_map_blank(const spf_pager *pager, const spf_extent *extent, spf_error *error)
{
    /* With the space taken now, a full disk is an error here, not a signal at a later store. */
    if ((errno = posix_fallocate(pager->file, extent->offset, (off_t)extent->size)) != 0)
        return fail_in_folder(error);
    SPF_TRY(map_over(pager, extent->start, extent->size, extent->offset, error));
    /* Reading ahead would make large folios, each of which one access maps whole. */
    madvise(extent->start, extent->size, MADV_RANDOM);
    return SPF_OK;
}

/* The process's resident bytes that belong to any file: the third number, in pages. */
static bool measure_mapped(const spf_pager *pager, uint64_t *mapped)
{
    char text[128] = "";
    if (pread(pager->usage, text, sizeof text - 1, 0) <= 0)
        return false;
    char *at = text;
    for (int field = 0; field < 3; field++)
        *mapped = strtoull(at, &at, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
    return true;
}

static void drop_pages(const spf_extent *extent)
{
    if (!extent->is_paged) {
        madvise(extent->start, extent->size, MADV_DONTNEED);
        return;
    }
    size_t count = extent->size / SPF_SEGMENT_SIZE;
    for (size_t first = 0; first < count; first++) {
        size_t end = first;
        while (end < count && extent->is_paged[end])
            end++;
        if (end > first)
            madvise(extent->start + first * SPF_SEGMENT_SIZE, (end - first) * SPF_SEGMENT_SIZE,
                    MADV_DONTNEED);
        first = end;
    }
}

void spf_pager_sweep(spf_pager *pager, uint64_t allowance)
{
    uint64_t mapped;
    if (!measure_mapped(pager, &mapped))
        return;
    /* What is left after a sweep is the program's code, or belongs to another part of it. */
    if (!pager->mapped_after_sweep || mapped < pager->mapped_after_sweep)
        pager->mapped_after_sweep = mapped;
    if (mapped - pager->mapped_after_sweep <= allowance)
        return;
    uint64_t floor = pager->mapped_after_sweep;
    for (const spf_extent *extent = pager->extents; extent; extent = extent->next)
        drop_pages(extent);
    /* Other threads have been bringing pages in meanwhile, so the floor rises only by a little. */
    if (measure_mapped(pager, &mapped))
        pager->mapped_after_sweep = SPF_MIN(mapped, floor + allowance / 8);
}
