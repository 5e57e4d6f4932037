/* Heavy libraries are loaded on first use, so that a small job starts fast. */
#ifndef SPF_IO_LIBRARY_H
#define SPF_IO_LIBRARY_H

#include <stddef.h>

/* A function, and where its pointer is in the caller's struct. */
typedef struct spf_symbol {
    const char *name;
    size_t offset;
} spf_symbol;

/* Fills in `pointers`, which stay good until the program ends. Returns NULL, or why it failed. */
const char *spf_library_load(const char *soname, const spf_symbol *symbols, size_t count,
                             void *pointers);

#endif
