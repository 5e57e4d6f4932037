#include "fuzz/memory_file.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/checks.h"
#include "io/destination.h"

memory_file memory_file_of(spf_text contents)
{
    memory_file file = {.descriptor = memfd_create("fuzz", MFD_CLOEXEC)};
    REQUIRE(file.descriptor >= 0 && spf_write_all(file.descriptor, contents));
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    return file;
}

void memory_file_close(const memory_file *file, spf_buffer *contents)
{
    if (contents) {
        off_t size = lseek(file->descriptor, 0, SEEK_END);
        char *room = spf_buffer_reserve(contents, (size_t)size + 1);
        REQUIRE(room && pread(file->descriptor, room, (size_t)size, 0) == size);
        spf_buffer_advance(contents, room + size);
    }
    close(file->descriptor);
}
