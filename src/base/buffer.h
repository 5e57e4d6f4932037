/* Growing bytes and arrays. */
#ifndef SPF_BASE_BUFFER_H
#define SPF_BASE_BUFFER_H

#include <stdint.h>
#include <stdlib.h>

#include "base/allocation.h"
#include "base/text.h"

/* Starts as all zero. A failed allocation sets `failed` for good, so one check at the end does. */
typedef struct spf_buffer {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
    spf_store *store; /* if it grows with a capture */
} spf_buffer;

char *spf_buffer_grow(spf_buffer *buffer, size_t extra);
void spf_buffer_free(spf_buffer *buffer);
SPF_PRINTF(2) void spf_buffer_printf(spf_buffer *buffer, const char *format, ...);

/* Room for `extra` bytes at the end, or NULL. Say how much was used with spf_buffer_advance. */
static inline char *spf_buffer_reserve(spf_buffer *buffer, size_t extra)
{
    if (buffer->capacity - buffer->length > extra)
        return buffer->data + buffer->length;
    return spf_buffer_grow(buffer, extra);
}

static inline void spf_buffer_advance(spf_buffer *buffer, const char *end)
{
    buffer->length = (size_t)(end - buffer->data);
}

static inline char *spf_put_text(char *at, spf_text text)
{
    memcpy(at, text.data, text.length);
    return at + text.length;
}

static inline void spf_buffer_add(spf_buffer *buffer, spf_text text)
{
    char *at = spf_buffer_reserve(buffer, text.length);
    if (at)
        spf_buffer_advance(buffer, spf_put_text(at, text));
}

static inline void spf_buffer_add_char(spf_buffer *buffer, char c)
{
    spf_buffer_add(buffer, (spf_text){&c, 1});
}

static inline spf_text spf_buffer_text(const spf_buffer *buffer)
{
    return (spf_text){buffer->data ? buffer->data : "", buffer->length};
}

/* A typed array. It starts as all zero, or as {.store = store} if it grows with a capture. */
#define SPF_ARRAY(type)   \
    struct {              \
        type *items;      \
        size_t count;     \
        size_t capacity;  \
        spf_store *store; \
    }

/* `items` is the address of the array's pointer. */
bool spf_array_grow(spf_store *store, void *items, size_t *capacity, size_t wanted,
                    size_t item_size);
bool spf_array_extend(spf_store *store, void *items, size_t *count, size_t *capacity, size_t wanted,
                      size_t item_size);

/* These three yield false when memory runs out, and leave the array as it was. */
#define SPF_RESERVE(array, wanted)                                            \
    ((wanted) <= (array).capacity ||                                          \
     spf_array_grow((array).store, &(array).items, &(array).capacity, wanted, \
                    sizeof((array).items[0])))

#define SPF_PUSH(array, ...)                  \
    (SPF_RESERVE(array, (array).count + 1) && \
     ((array).items[(array).count] = (__VA_ARGS__), ++(array).count))

/* Lengthens the array to at least `wanted` items, the new ones all zero. */
#define SPF_EXTEND(array, wanted)                                                               \
    ((wanted) <= (array).count ||                                                               \
     spf_array_extend((array).store, &(array).items, &(array).count, &(array).capacity, wanted, \
                      sizeof((array).items[0])))

/* For an array that starts as all zero inside another, and shares its store. */
#define SPF_PUSH_IN(in_store, array, ...) ((array).store = (in_store), SPF_PUSH(array, __VA_ARGS__))

#define SPF_FREE(array) spf_store_free((array).store, (void *)(array).items)

/* For a loop over an array in a store that touches nothing else of the store's. */
#define SPF_AT(array, index) (spf_store_touch((array).store), &(array).items[index])

#define SPF_LAST(array) ((array).items[(array).count - 1])

#endif
