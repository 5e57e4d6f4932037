#include "readers/tracedat/libtracecmd.h"

#include "base/text.h"
#include "io/library.h"

#define AS_ROW(name) {#name, offsetof(spf_libtracecmd, name)},
static const spf_symbol symbols[] = {SPF_LIBTRACECMD_FUNCTIONS(AS_ROW)};

spf_status spf_libtracecmd_load(spf_libtracecmd *library, const char *subject, spf_error *error)
{
    const char *fault = spf_library_load("libtracecmd.so.1", symbols, SPF_COUNT(symbols), library);
    return fault ? SPF_FAIL(error, SPF_ERR_IO, "%s: reading a trace.dat needs libtracecmd: %s",
                            subject, fault)
                 : SPF_OK;
}
