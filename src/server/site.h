/* The addresses of the UI and of the file, and who may read the file. */
#ifndef SPF_SERVER_SITE_H
#define SPF_SERVER_SITE_H

#include "base/error.h"
#include "base/text.h"

#define SPF_LONGEST_UI 1000
#define SPF_LONGEST_FILE_NAME 100

typedef struct spf_site {
    uint16_t port;
    char ui[SPF_LONGEST_UI + 2];
    char origin[SPF_LONGEST_UI + 1]; /* the UI's, as a browser writes it */
    char path[SPF_LONGEST_FILE_NAME + 2];
    char address[SPF_LONGEST_UI + SPF_LONGEST_FILE_NAME + 40];
} spf_site;

spf_status spf_site_set_ui(spf_site *site, const char *ui, spf_error *error);

/* Sets the path and the address. */
void spf_site_name_file(spf_site *site, const char *name);

/* A header that is absent is NULL. */
typedef struct spf_request {
    const char *method;
    const char *path;
    const char *host;
    const char *origin;
    const char *fetch_site;
    const char *referrer;
} spf_request;

typedef enum spf_verdict {
    SPF_HTTP_FILE = 200,
    SPF_HTTP_PREFLIGHT = 204,
    SPF_HTTP_FORBIDDEN = 403,
    SPF_HTTP_NOT_FOUND = 404,
    SPF_HTTP_WRONG_METHOD = 405,
} spf_verdict;

spf_verdict spf_site_judge(const spf_site *site, const spf_request *request);

#endif
