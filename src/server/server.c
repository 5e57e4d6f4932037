/* The socket, and HTTP through libmicrohttpd, which runs on the caller's thread. */
#include <errno.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/library.h"
#include "server/receipt.h"
#include "server/site.h"
#include "spanfold/serve.h"

#define HTTP_FUNCTIONS(X)          \
    X(start_daemon)                \
    X(stop_daemon)                 \
    X(run_wait)                    \
    X(lookup_connection_value)     \
    X(get_connection_info)         \
    X(create_response_from_buffer) \
    X(create_response_from_fd64)   \
    X(add_response_header)         \
    X(queue_response)              \
    X(destroy_response)

#define IDLE_SECONDS 60U

typedef struct http_library {
#define AS_POINTER(name) __typeof__(MHD_##name) *(name);
    HTTP_FUNCTIONS(AS_POINTER)
#undef AS_POINTER
} http_library;

struct spf_server {
    http_library http;
    spf_site site;
    int listener;

    int file; /* these three while delivering */
    uint64_t size;
    spf_receipts receipts;
};

static spf_status load_library(http_library *http, spf_error *error)
{
    static const spf_symbol symbols[] = {
#define AS_ROW(name) {"MHD_" #name, offsetof(http_library, name)},
        HTTP_FUNCTIONS(AS_ROW)
#undef AS_ROW
    };
    const char *fault = spf_library_load("libmicrohttpd.so.12", symbols, SPF_COUNT(symbols), http);
    if (fault)
        return SPF_FAIL(error, SPF_ERR_IO, "serving a file needs libmicrohttpd: %s", fault);
    return SPF_OK;
}

static spf_status listen_on(spf_server *self, uint16_t port, spf_error *error)
{
    struct sockaddr_in place = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof place;
    self->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* Without reuse, the last delivery's closed connection would hold the port for a minute. */
    if (self->listener >= 0 &&
        setsockopt(self->listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(self->listener, (struct sockaddr *)&place, length) == 0 &&
        listen(self->listener, SOMAXCONN) == 0 &&
        getsockname(self->listener, (struct sockaddr *)&place, &length) == 0) {
        self->site.port = ntohs(place.sin_port);
        return SPF_OK;
    }
    if (errno == EADDRINUSE)
        return SPF_FAIL(error, SPF_ERR_IO,
                        "port %u is busy: it is in use by another program, such as an earlier "
                        "`spanfold open` or `trace_processor --httpd`; end that, or give --port",
                        port);
    return SPF_FAIL(error, SPF_ERR_IO, "cannot listen on port %u: %s", port, strerror(errno));
}

static spf_status set_up(spf_server *self, const char *ui, uint16_t port, spf_error *error)
{
    SPF_TRY(spf_site_set_ui(&self->site, ui ? ui : SPF_HOSTED_UI, error));
    SPF_TRY(load_library(&self->http, error));
    return listen_on(self, port, error);
}

spf_status spf_server_open(const char *ui, uint16_t port, spf_server **server, spf_error *error)
{
    spf_server *self = calloc(1, sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    self->listener = -1;
    spf_status status = set_up(self, ui, port, error);
    if (status == SPF_OK)
        *server = self;
    else
        spf_server_free(self);
    return status;
}

void spf_server_free(spf_server *server)
{
    if (server && server->listener >= 0)
        close(server->listener);
    free(server);
}

const char *spf_server_name_file(spf_server *server, const char *name)
{
    spf_site_name_file(&server->site, name);
    return server->site.address;
}

static struct MHD_Response *create_body(const spf_server *self, spf_verdict verdict)
{
    if (verdict != SPF_HTTP_FILE)
        return self->http.create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT);
    int copy = fcntl(self->file, F_DUPFD_CLOEXEC, 0);
    struct MHD_Response *body =
        copy < 0 ? NULL : self->http.create_response_from_fd64(self->size, copy);
    if (!body && copy >= 0)
        close(copy);
    return body;
}

static bool add_headers(const spf_server *self, struct MHD_Response *response, spf_verdict verdict)
{
    const struct {
        const char *name;
        const char *value;
        bool is_due;
    } headers[] = {
        {"Connection", "close", true},
        {"Cache-Control", "no-store", true},
        {"Content-Type", "application/octet-stream", verdict == SPF_HTTP_FILE},
        {"X-Content-Type-Options", "nosniff", true},
        {"Cross-Origin-Resource-Policy", "same-origin", true},
        {"Allow", "GET, HEAD, OPTIONS", verdict == SPF_HTTP_WRONG_METHOD},
        {"Access-Control-Allow-Origin", self->site.origin, verdict != SPF_HTTP_FORBIDDEN},
        {"Access-Control-Allow-Methods", "GET, HEAD", verdict == SPF_HTTP_PREFLIGHT},
        {"Access-Control-Allow-Headers", "*", verdict == SPF_HTTP_PREFLIGHT},
        {"Access-Control-Allow-Private-Network", "true", verdict == SPF_HTTP_PREFLIGHT},
    };
    for (size_t i = 0; i < SPF_COUNT(headers); i++)
        if (headers[i].is_due &&
            self->http.add_response_header(response, headers[i].name, headers[i].value) != MHD_YES)
            return false;
    return true;
}

static enum MHD_Result respond(const spf_server *self, struct MHD_Connection *connection,
                               spf_verdict verdict)
{
    struct MHD_Response *response = create_body(self, verdict);
    if (!response)
        return MHD_NO;
    enum MHD_Result result = add_headers(self, response, verdict)
                                 ? self->http.queue_response(connection, verdict, response)
                                 : MHD_NO;
    self->http.destroy_response(response);
    return result;
}

static const char *header_of(const spf_server *self, struct MHD_Connection *connection,
                             const char *name)
{
    return self->http.lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* It is called after the headers, for each piece of any body, and at the request's end. */
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *body,
                              size_t *body_left, void **download)
{
    (void)version;
    (void)body;
    spf_server *self = context;
    spf_request request = {.method = method,
                           .path = path,
                           .host = header_of(self, connection, "Host"),
                           .origin = header_of(self, connection, "Origin"),
                           .fetch_site = header_of(self, connection, "Sec-Fetch-Site"),
                           .referrer = header_of(self, connection, "Referer")};
    spf_verdict verdict = spf_site_judge(&self->site, &request);
    if (verdict == SPF_HTTP_FILE && strcmp(method, "GET") == 0 && (!*download || *body_left)) {
        *download = self;
        *body_left = 0;
        return MHD_YES;
    }
    return respond(self, connection, verdict);
}

/* If the socket cannot be watched, the download does not count, and the server goes on. */
static void note_ending(void *context, struct MHD_Connection *connection, void **download,
                        enum MHD_RequestTerminationCode ending)
{
    spf_server *self = context;
    if (!*download || ending != MHD_REQUEST_TERMINATED_COMPLETED_OK)
        return;
    const union MHD_ConnectionInfo *facts =
        self->http.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    if (facts)
        spf_receipts_await(&self->receipts, facts->connect_fd);
}

/* No download could then be whole, so it would wait for ever. */
static bool has_shrunk(const spf_server *self)
{
    struct stat facts;
    return fstat(self->file, &facts) == 0 && (uint64_t)facts.st_size < self->size;
}

spf_status spf_server_deliver(spf_server *server, int file, spf_error *error)
{
    struct stat facts;
    if (fstat(file, &facts) != 0)
        return spf_fail_system(error, "the file to serve");
    server->file = file;
    server->size = (uint64_t)facts.st_size;
    struct MHD_Daemon *daemon = server->http.start_daemon(
        MHD_USE_EPOLL, 0, NULL, NULL, answer, server, MHD_OPTION_LISTEN_SOCKET, server->listener,
        MHD_OPTION_NOTIFY_COMPLETED, note_ending, server, MHD_OPTION_CONNECTION_TIMEOUT,
        IDLE_SECONDS, MHD_OPTION_END);
    if (!daemon)
        return SPF_FAIL(error, SPF_ERR_IO, "the web server could not start");
    server->listener = -1; /* the daemon closes it */

    bool is_running = true;
    bool is_cut = false;
    while (is_running && !is_cut && !spf_receipts_check(&server->receipts)) {
        is_running = server->http.run_wait(daemon, server->receipts.count ? SPF_RECEIPT_INTERVAL_MS
                                                                          : -1) == MHD_YES;
        is_cut = !server->receipts.count && has_shrunk(server);
    }
    server->http.stop_daemon(daemon);
    spf_receipts_free(&server->receipts);
    server->receipts = (spf_receipts){0};
    if (is_cut)
        return SPF_FAIL(error, SPF_ERR_IO, "the file shrank while it was being served");
    return is_running ? SPF_OK : SPF_FAIL(error, SPF_ERR_IO, "the web server failed");
}
