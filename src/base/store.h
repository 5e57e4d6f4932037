/*
 * The memory of a trace, in segments of one size. Past the budget, a full segment is written to a
 * temporary file, which is then mapped at the same address. So data leaves memory while every
 * pointer to it stays good. Any thread may call these functions.
 */
#ifndef SPF_BASE_STORE_H
#define SPF_BASE_STORE_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define SPF_SEGMENT_SIZE ((size_t)256 * 1024)

typedef struct spf_store spf_store;

typedef struct spf_segment {
    char *data;
    struct spf_segment *next_free;
    int64_t file_offset; /* -1 while it is in memory */
    uint32_t users;      /* for an owner that shares the segment out */
} spf_segment;

/* A budget of 0 is the lesser of 1 GB and half of the machine's memory. NULL on failure. */
spf_store *spf_store_create(uint64_t budget);
void spf_store_destroy(spf_store *store);

/* The contents are undefined. NULL on failure. */
spf_segment *spf_store_take(spf_store *store);
void spf_store_give_back(spf_store *store, spf_segment *segment);

/* Says that the segment is full and may leave memory. No other thread may be writing to it. */
void spf_store_seal(spf_store *store, spf_segment *segment);

/* Call it after reading about a segment's worth, so that what was paged in is let go. */
void spf_store_relieve(spf_store *store);

/* A block larger than a segment, which lasts as long as the store. NULL on failure. */
char *spf_store_take_large(spf_store *store, size_t size);

/*
 * The first failure sticks. So hot code may skip a row that it cannot store, and check here once.
 * spf_store_fail_memory adds the failure of any other allocation for the trace.
 */
spf_status spf_store_status(spf_store *store, spf_error *error);
void spf_store_fail_memory(spf_store *store);

/* Hands out bytes that last as long as the store. One thread uses an arena at a time. */
typedef struct spf_arena {
    spf_store *store;
    spf_segment *segment;
    char *next;
    size_t room;
} spf_arena;

char *spf_arena_refill(spf_arena *arena, size_t size);

/* Not aligned, unless every size is. Fill the bytes before the next call. NULL on failure. */
static inline char *spf_arena_take(spf_arena *arena, size_t size)
{
    if (size >= arena->room)
        return spf_arena_refill(arena, size);
    char *taken = arena->next;
    arena->next += size;
    arena->room -= size;
    return taken;
}

#endif
