#include "base/buffer.h"

#include <stdarg.h>

#include "base/plain.h"

bool spf_array_grow(spf_store *store, void *items, size_t *capacity, size_t wanted,
                    size_t item_size)
{
    size_t larger = SPF_MAX(wanted, SPF_MAX(*capacity * 2, (size_t)4));
    void *memory;
    memcpy(&memory, items, sizeof memory);
    memory = spf_store_reallocate(store, memory, larger, item_size);
    if (!memory)
        return false;
    memcpy(items, &memory, sizeof memory);
    *capacity = larger;
    return true;
}

bool spf_array_extend(spf_store *store, void *items, size_t *count, size_t *capacity, size_t wanted,
                      size_t item_size)
{
    if (wanted > *capacity && !spf_array_grow(store, items, capacity, wanted, item_size))
        return false;
    char *memory;
    memcpy(&memory, items, sizeof memory);
    spf_store_clear(store, memory + *count * item_size, (wanted - *count) * item_size);
    *count = wanted;
    return true;
}

char *spf_buffer_grow(spf_buffer *buffer, size_t extra)
{
    if (extra >= SIZE_MAX - buffer->length ||
        !spf_array_grow(buffer->store, &buffer->data, &buffer->capacity, buffer->length + extra + 1,
                        1)) {
        buffer->failed = true;
        return NULL;
    }
    return buffer->data + buffer->length;
}

void spf_buffer_free(spf_buffer *buffer)
{
    spf_store_free(buffer->store, buffer->data);
    *buffer = (spf_buffer){.store = buffer->store};
}

void spf_buffer_printf(spf_buffer *buffer, const char *format, ...)
{
    size_t wanted = 256;
    char *at;
    while ((at = spf_buffer_reserve(buffer, wanted))) {
        va_list arguments;
        va_start(arguments, format);
        int length = spf_vsnprintf(at, wanted + 1, format, arguments);
        va_end(arguments);
        if (length < 0) {
            buffer->failed = true;
            return;
        }
        if ((size_t)length <= wanted) {
            buffer->length += (size_t)length;
            return;
        }
        wanted = (size_t)length;
    }
}
