/* Hands one file to the Perfetto UI, over HTTP on 127.0.0.1. */
#ifndef SPANFOLD_SERVE_H
#define SPANFOLD_SERVE_H

#include "spanfold/output.h"

SPF_BEGIN_PUBLIC

#define SPF_HOSTED_UI "https://ui.perfetto.dev"
#define SPF_UI_PORT                                                               \
    9001 /* the only one that the UI's content security policy lets it fetch from \
          */

typedef struct spf_server spf_server;

/* Takes the port (any free one for 0) but answers nothing yet. `ui` is NULL for the hosted UI. */
spf_status spf_server_open(const char *ui, uint16_t port, spf_server **server, spf_error *error);
void spf_server_free(spf_server *server);

/*
 * Names the file, and returns the address that makes the UI fetch it, which the server owns. What
 * is not harmless in a URL is left out of the name.
 */
const char *spf_server_name_file(spf_server *server, const char *name);

/*
 * Answers requests until one has received all of the file, an open and regular one that stays the
 * caller's. The caller must ignore SIGPIPE.
 */
spf_status spf_server_deliver(spf_server *server, int file, spf_error *error);

/* A file in TMPDIR that has no name, so that nothing is left however the process ends. */
spf_status spf_temporary_file(int *file, spf_error *error);

typedef enum spf_perfetto_form {
    SPF_NOT_PERFETTO, /* another format, or an archive */
    SPF_PLAIN_PERFETTO,
    SPF_UNWRAPPED_PERFETTO, /* it was compressed, and its bytes have been written to the target */
} spf_perfetto_form;

/* Finds out whether a file, which must be no pipe, needs converting. `registry` may be NULL. */
spf_status spf_unwrap_perfetto(const char *path, const spf_registry *registry, spf_target *target,
                               spf_perfetto_form *form, spf_error *error);

SPF_END_PUBLIC

#endif
