#ifndef SPF_BASE_ERROR_H
#define SPF_BASE_ERROR_H

#include "spanfold/error.h"

#define SPF_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Returns from the calling function if the call fails. */
#define SPF_TRY(call)                     \
    do {                                  \
        spf_status tried_status = (call); \
        if (tried_status != SPF_OK)       \
            return tried_status;          \
    } while (0)

/* Fills the error and yields `code`. A macro, so that analysis sees that it is never SPF_OK. */
#define SPF_FAIL(error, code, ...) (spf_set_error(error, code, __VA_ARGS__), (code))

/* "subject: the system's words for errno". */
void spf_set_system_error(spf_error *error, const char *subject);

static inline spf_status spf_fail_system(spf_error *error, const char *subject)
{
    spf_set_system_error(error, subject);
    return error->code == SPF_ERR_CLOSED ? SPF_ERR_CLOSED : SPF_ERR_IO;
}

static inline spf_status spf_fail_memory(spf_error *error)
{
    return SPF_FAIL(error, SPF_ERR_MEMORY, "out of memory");
}

#endif
