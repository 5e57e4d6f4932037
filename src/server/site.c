#include "server/site.h"

#include <stdio.h>
#include <strings.h>

#include "base/number.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define NAME_CHARACTERS LETTERS_AND_DIGITS "._-"
#define PATH_CHARACTERS NAME_CHARACTERS "/~%+,=@:"

enum {
    HTTP_PORT = 80,
    HTTPS_PORT = 443,
};

static size_t host_length(const char *text)
{
    if (*text != '[')
        return strspn(text, NAME_CHARACTERS);
    size_t inside = strspn(text + 1, "0123456789abcdefABCDEF:");
    return inside && text[1 + inside] == ']' ? inside + 2 : 0;
}

/* Takes any ":PORT", and leaves `port` alone if there is none. */
static bool take_port(spf_text *text, uint64_t *port)
{
    return !spf_take_prefix(text, SPF_TEXT(":")) ||
           (spf_take_uint(text, port) && *port <= UINT16_MAX);
}

static spf_status fail_ui(const char *ui, spf_error *error)
{
    return SPF_FAIL(error, SPF_ERR_USAGE,
                    "the UI needs an address such as http://localhost:10000, with no user, query "
                    "or fragment, not '%s'",
                    ui);
}

spf_status spf_site_set_ui(spf_site *site, const char *ui, spf_error *error)
{
    bool is_secure = strncasecmp(ui, "https://", strlen("https://")) == 0;
    if ((!is_secure && strncasecmp(ui, "http://", strlen("http://")) != 0) ||
        strlen(ui) > SPF_LONGEST_UI)
        return fail_ui(ui, error);
    const char *host = ui + strlen("http://") + is_secure;
    const char *host_end = host + host_length(host);
    spf_text path = spf_text_of(host_end);
    uint64_t usual_port = is_secure ? HTTPS_PORT : HTTP_PORT;
    uint64_t port = usual_port;
    if (host_end == host || !take_port(&path, &port) || (path.length && path.data[0] != '/') ||
        strspn(path.data, PATH_CHARACTERS) != path.length)
        return fail_ui(ui, error);

    snprintf(site->ui, sizeof site->ui, "%s%s", ui, path.length ? "" : "/");
    char *at = site->origin;
    for (const char *from = ui; from < host_end; from++)
        *at++ = (char)(*from >= 'A' && *from <= 'Z' ? *from - 'A' + 'a' : *from);
    *at = '\0';
    if (port != usual_port)
        snprintf(at, sizeof site->origin - (size_t)(at - site->origin), ":%u", (unsigned)port);
    return SPF_OK;
}

void spf_site_name_file(spf_site *site, const char *name)
{
    /* The end is kept, for the extension. */
    size_t length = strlen(name);
    name += length - SPF_MIN(length, SPF_LONGEST_FILE_NAME);
    snprintf(site->path, sizeof site->path, "/%s", *name ? name : "trace");
    for (char *at = site->path + 1; *at; at++)
        if (!strchr(NAME_CHARACTERS, *at) || (*at == '.' && (at[-1] == '/' || at[1] == '.')))
            *at = '_';
    snprintf(site->address, sizeof site->address, "%s#!/?url=http://127.0.0.1:%u%s", site->ui,
             site->port, site->path);
}

/* Any other name may be one that a hostile page has pointed at this machine. */
static bool is_our_host(const spf_site *site, const char *host)
{
    spf_text rest = spf_text_of(host ? host : "");
    uint64_t port = HTTP_PORT;
    return (spf_take_prefix(&rest, SPF_TEXT("127.0.0.1")) ||
            spf_take_prefix(&rest, SPF_TEXT("localhost"))) &&
           take_port(&rest, &port) && rest.length == 0 && port == site->port;
}

/*
 * The UI's fetch always has an Origin. A page's images, scripts and links have none, but the
 * browser marks them in other ways, as it does not mark a typed address, and as curl does not.
 */
static bool is_welcome(const spf_site *site, const spf_request *request)
{
    if (request->origin)
        return strcmp(request->origin, site->origin) == 0;
    return !request->referrer && (!request->fetch_site || strcmp(request->fetch_site, "none") == 0);
}

spf_verdict spf_site_judge(const spf_site *site, const spf_request *request)
{
    if (!is_our_host(site, request->host) || !is_welcome(site, request))
        return SPF_HTTP_FORBIDDEN;
    if (strcmp(request->path, site->path) != 0)
        return SPF_HTTP_NOT_FOUND;
    if (strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0)
        return SPF_HTTP_FILE;
    return strcmp(request->method, "OPTIONS") == 0 ? SPF_HTTP_PREFLIGHT : SPF_HTTP_WRONG_METHOD;
}
