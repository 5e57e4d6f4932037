#include "base/error.h"

#include <errno.h>
#include <stdarg.h>

#include "base/plain.h"
#include "base/utf8.h"

spf_status spf_set_error(spf_error *error, spf_status code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    spf_vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    spf_make_printable(error->message);
    error->code = code;
    return code;
}

void spf_set_system_error(spf_error *error, const char *subject)
{
    int cause = errno;
    char words[128];
    spf_set_error(error, cause == EPIPE ? SPF_ERR_CLOSED : SPF_ERR_IO, "%s: %s", subject,
                  strerror_r(cause, words, sizeof words));
}
