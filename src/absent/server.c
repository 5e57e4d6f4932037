#include "absent/absent.h"
#include "spanfold/serve.h"

static spf_status fail(spf_error *error)
{
    return spf_fail_absent(error, "open", "the web server", "SERVER");
}

spf_status spf_server_open(const char *ui, uint16_t port, spf_server **server, spf_error *error)
{
    (void)ui, (void)port, (void)server;
    return fail(error);
}

void spf_server_free(spf_server *server)
{
    (void)server;
}

const char *spf_server_name_file(spf_server *server, const char *name)
{
    (void)server, (void)name;
    return "";
}

spf_status spf_server_deliver(spf_server *server, int file, spf_error *error)
{
    (void)server, (void)file;
    return fail(error);
}
