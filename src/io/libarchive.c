#include "io/libarchive.h"

#include <dlfcn.h>
#include <stddef.h>

#include "base/text.h"

static const struct {
    const char *name;
    size_t offset;
} functions[] = {
#define AS_ROW(name) {"archive_" #name, offsetof(spf_libarchive, name)},
    SPF_LIBARCHIVE_FUNCTIONS(AS_ROW)
#undef AS_ROW
};

static bool find_functions(spf_libarchive *library)
{
    for (size_t i = 0; i < SPF_COUNT(functions); i++) {
        void *address = dlsym(library->handle, functions[i].name);
        if (!address)
            return false;
        memcpy((char *)library + functions[i].offset, &address, sizeof address);
    }
    return true;
}

spf_status spf_libarchive_load(spf_libarchive *library, const char *subject, spf_error *error)
{
    /* It stays mapped, so only a job's first archive pays for the loading. */
    library->handle = dlopen("libarchive.so.13", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!library->handle || !find_functions(library))
        return SPF_FAIL(error, SPF_ERR_IO, "%s: reading an archive needs libarchive: %s", subject,
                        dlerror());
    return SPF_OK;
}

void spf_libarchive_unload(spf_libarchive *library)
{
    if (library->handle)
        dlclose(library->handle);
}
