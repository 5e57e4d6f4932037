#include "api/each/shares.h"

#include <math.h>

#include "io/files.h"

#define WORKER_MEMORY \
    ((uint64_t)16 << 20)   /* a load's buffers take some of this, whatever the file */
#define SET_UP_BYTES 100e3 /* starting a load takes as long as reading these */
#define EQUAL_PART 0.5     /* of the memory, since a small file may be a compressed large one */

unsigned spf_count_workers(spf_share whole, size_t file_count)
{
    uint64_t most = SPF_MIN(whole.memory / WORKER_MEMORY, file_count);
    return (unsigned)SPF_MAX(SPF_MIN(most, whole.threads), 1);
}

static double weight_of(const spf_files *files, size_t index)
{
    return (double)spf_listed_at(files, index)->file.bytes + SET_UP_BYTES;
}

/* Its part of the heaviest `length` files in a row that include it. */
static double part_of(const spf_files *files, size_t index, size_t length)
{
    size_t first = index + 1 > length ? index + 1 - length : 0;
    size_t end = SPF_MIN(index + length, spf_files_count(files));
    double sum = 0;
    double heaviest = 0;
    for (size_t i = first; i < end; i++) {
        sum += weight_of(files, i) - (i >= first + length ? weight_of(files, i - length) : 0);
        heaviest = SPF_MAX(heaviest, sum);
    }
    return weight_of(files, index) / heaviest;
}

spf_share spf_share_of(spf_share whole, const spf_files *files, size_t index, size_t at_once)
{
    at_once = SPF_MIN(at_once, spf_files_count(files));
    if (at_once == 1)
        return whole;
    double part = part_of(files, index, at_once);
    double memory_part = EQUAL_PART / (double)at_once + (1 - EQUAL_PART) * part;
    /* A part that is a little over one thread's is not worth a second. */
    unsigned threads = (unsigned)ceil(part * whole.threads - 0.25);
    return (spf_share){SPF_MAX(threads, 1), (uint64_t)(memory_part * (double)whole.memory)};
}
