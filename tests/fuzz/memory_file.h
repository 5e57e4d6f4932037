/* A path for the calls that take one, with no disk behind it. */
#ifndef TESTS_FUZZ_MEMORY_FILE_H
#define TESTS_FUZZ_MEMORY_FILE_H

#include "base/buffer.h"

typedef struct memory_file {
    int descriptor;
    char path[32];
} memory_file;

memory_file memory_file_of(spf_text contents);

/* Adds what the file holds to `contents`, unless that is NULL. */
void memory_file_close(const memory_file *file, spf_buffer *contents);

#endif
