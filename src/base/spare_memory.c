#include "base/spare_memory.h"

#include <sys/mman.h>

static void *take(spf_spare_memory *spare, size_t size)
{
    pthread_mutex_lock(&spare->lock);
    void *mapping = spare->size == size ? spare->newest : NULL;
    if (mapping)
        spare->newest = *(void **)mapping;
    pthread_mutex_unlock(&spare->lock);
    return mapping;
}

void *spf_spare_map(spf_spare_memory *spare, size_t size)
{
    void *mapping = spare ? take(spare, size) : NULL;
    if (!mapping)
        mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return mapping == MAP_FAILED ? NULL : mapping;
}

void spf_spare_unmap(spf_spare_memory *spare, void *mapping, size_t size)
{
    if (spare) {
        pthread_mutex_lock(&spare->lock);
        if (!spare->newest || spare->size == size) {
            *(void **)mapping = spare->newest;
            spare->newest = mapping;
            spare->size = size;
            mapping = NULL;
        }
        pthread_mutex_unlock(&spare->lock);
    }
    if (mapping)
        munmap(mapping, size);
}

void spf_spare_free(spf_spare_memory *spare)
{
    for (void *mapping; (mapping = take(spare, spare->size));)
        munmap(mapping, spare->size);
}
