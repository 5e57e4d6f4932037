#include "io/libarchive.h"

#include "base/text.h"
#include "io/library.h"

spf_status spf_libarchive_load(spf_libarchive *library, const char *subject, spf_error *error)
{
    static const spf_symbol symbols[] = {
#define AS_ROW(name) {"archive_" #name, offsetof(spf_libarchive, name)},
        SPF_LIBARCHIVE_FUNCTIONS(AS_ROW)
#undef AS_ROW
            {"archive_errno", offsetof(spf_libarchive, error_number)},
    };
    const char *fault = spf_library_load("libarchive.so.13", symbols, SPF_COUNT(symbols), library);
    if (fault)
        return SPF_FAIL(error, SPF_ERR_IO, "%s: reading an archive needs libarchive: %s", subject,
                        fault);
    return SPF_OK;
}
