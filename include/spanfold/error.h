#ifndef SPANFOLD_ERROR_H
#define SPANFOLD_ERROR_H

#include "spanfold/base.h"

SPF_BEGIN_PUBLIC

typedef enum spf_status {
    SPF_OK,
    SPF_ERR_IO,     /* the system refused a read or a write */
    SPF_ERR_FORMAT, /* the input is empty, or in no format that can be read */
    SPF_ERR_LIMIT,  /* the input is past a documented limit */
    SPF_ERR_MEMORY,
    SPF_ERR_USAGE,  /* an option's value makes no sense */
    SPF_ERR_CLOSED, /* whoever read the output has gone, as `head` does */
    SPF_ERR_CANCELLED,
} spf_status;

/* Filled in by any call that fails. The caller owns it. */
typedef struct spf_error {
    spf_status code;
    char message[1024]; /* one line: file and place, then the cause */
} spf_error;

/* For a callback that fails. It returns `code`. */
__attribute__((format(printf, 3, 4))) spf_status spf_set_error(spf_error *error, spf_status code,
                                                               const char *format, ...);

SPF_END_PUBLIC

#endif
