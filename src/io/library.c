#include "io/library.h"

#include <dlfcn.h>
#include <string.h>

const char *spf_library_load(const char *soname, const spf_symbol *symbols, size_t count,
                             void *pointers)
{
    /* Never closed: only the first use pays for loading, and closing would free the message. */
    void *handle = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        return dlerror();
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(handle, symbols[i].name);
        if (!address)
            return dlerror();
        memcpy((char *)pointers + symbols[i].offset, &address, sizeof address);
    }
    return NULL;
}
