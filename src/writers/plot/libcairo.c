#include "writers/plot/libcairo.h"

#include "base/poison.h"
#include "base/text.h"
#include "io/library.h"

spf_status spf_libcairo_load(spf_libcairo *library, spf_error *error)
{
    static const spf_symbol symbols[] = {
#define AS_ROW(name) {"cairo_" #name, offsetof(spf_libcairo, name)},
        SPF_CAIRO_FUNCTIONS(AS_ROW)
#undef AS_ROW
    };
    const char *fault = spf_library_load("libcairo.so.2", symbols, SPF_COUNT(symbols), library);
    if (fault)
        return SPF_FAIL(error, SPF_ERR_IO,
                        "drawing needs cairo 1.16 or later (Debian's package is libcairo2): %s",
                        fault);
    return SPF_OK;
}

#ifdef SPF_HAS_ASAN
#include <sanitizer/lsan_interface.h>

/* fontconfig links its cached fonts by offsets, which the leak checker cannot follow. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig.so";
}

__attribute__((visibility("default"))) const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#endif
