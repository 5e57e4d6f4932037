#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command/captures.h"

/* No test starts a real browser, and nothing is sent to this address. */
#define UI "http://127.0.0.1:1"
#define FROM_UI "Origin: " UI "\r\n"
#define QUIETLY "--no-browser --ui " UI " "

TestSuite(open_command, .timeout = 60);

typedef struct serving {
    FILE *output;
    pid_t pid;
    int port;
    char address[300];
    const char *path;
} serving;

static serving start(const char *environment, const char *arguments)
{
    const char *line = format("cd %s && mkdir -p tmp && echo $$ && exec timeout 50 env TMPDIR=tmp "
                              "%s %s open --port 0 %s 2>err",
                              scratch_path(""), environment, COMMAND_PATH, arguments);
    serving server = {.output = popen(line, "r")}; // NOLINT(cert-env33-c): it is a shell line
    cr_assert(fgets(server.address, sizeof server.address, server.output));
    server.pid = (pid_t)strtol(server.address, NULL, 10);
    cr_assert(fgets(server.address, sizeof server.address, server.output), "%s",
              read_file(scratch_path("err")).data);
    server.address[strcspn(server.address, "\n")] = '\0';
    char *path;
    server.port = (int)strtol(strrchr(server.address, ':') + 1, &path, 10);
    server.path = format("%s", path);
    return server;
}

/* -1 if it has ended. */
static int connect_to(const serving *server)
{
    struct sockaddr_in place = {.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)server->port),
                                .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int client = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(client, (struct sockaddr *)&place, sizeof place) == 0)
        return client;
    close(client);
    return -1;
}

static int send_request(const serving *server, const char *request)
{
    int client = connect_to(server);
    cr_assert(client >= 0, "it has ended");
    cr_assert(write(client, request, strlen(request)) > 0);
    return client;
}

static spf_text exchange(const serving *server, const char *request)
{
    static char reply[65536];
    int client = send_request(server, request);
    ssize_t length = recv(client, reply, sizeof reply - 1, MSG_WAITALL);
    close(client);
    cr_assert(length > 0);
    reply[length] = '\0';
    return (spf_text){reply, (size_t)length};
}

static const char *request(const serving *server, const char *method, const char *path,
                           const char *headers)
{
    return format("%s %s HTTP/1.1\r\nHost: 127.0.0.1:%d\r\n%s\r\n", method, path, server->port,
                  headers);
}

static const char *ask(const serving *server, const char *method, const char *headers)
{
    return exchange(server, request(server, method, server->path, headers)).data;
}

/* Saves the file as "got", and sees that the command then ends well and leaves nothing. */
static void download(const serving *server, const char *headers)
{
    spf_text reply = exchange(server, request(server, "GET", server->path, headers));
    expect_contains(reply.data, "200 OK");
    expect_contains(reply.data, "Access-Control-Allow-Origin: ");
    write_scratch("got", spf_text_between(strstr(reply.data, "\r\n\r\n") + 4, spf_text_end(reply)));
    cr_expect_eq(pclose(server->output), 0);
    expect_text(output_of("ls -A tmp"), "");
}

Test(open_command, converts_and_serves_once)
{
    write_events("my trace.json", SPAN("a", 0, 1));
    serving server = start("", QUIETLY "'my trace.json'");
    expect_text(server.address,
                format(UI "/#!/?url=http://127.0.0.1:%d/my_trace.json.pftrace", server.port));
    download(&server, FROM_UI);
    output_of("spanfold convert 'my trace.json' --to perfetto | cmp - got");
}

Test(open_command, serves_a_perfetto_file_as_it_is_unless_filtered)
{
    write_events("in", SPAN("a", 0, 1) "," SPAN("b", 2, 1));
    /* The added packet has a field that a conversion would drop. */
    output_of("spanfold convert in -o p --to perfetto && printf '\\12\\3\\370\\177\\1' >> p && "
              "gzip -k p");
    static const char *const ways[] = {"p", "p.gz", "- < p", "- < p.gz"};
    for (size_t i = 0; i < SPF_COUNT(ways); i++) {
        serving server = start("", format(QUIETLY "%s", ways[i]));
        download(&server, "");
        output_of("cmp p got");
    }
    serving server = start("", QUIETLY "p --name b");
    download(&server, "");
    expect_text(output_of("spanfold stats got --to csv | cut -d, -f1"), "name\nb\n");
}

Test(open_command, a_file_that_shrinks_while_it_waits_is_an_error)
{
    write_events("in", SPAN("a", 0, 1));
    output_of("spanfold convert in -o p --to perfetto");
    serving server = start("", QUIETLY "p");
    expect_contains(ask(&server, "HEAD", ""), "200 OK");
    cr_assert_eq(truncate(scratch_path("p"), 10), 0);
    /* It may have noticed already, and a refused connection is then no fault. */
    int client = connect_to(&server);
    int status = pclose(server.output);
    close(client);
    cr_expect_eq(WEXITSTATUS(status), 1);
    expect_contains(read_file(scratch_path("err")).data, "the file shrank");
}

Test(open_command, annotates_if_asked)
{
    write_events("in", SPAN("a", 0, 1));
    write_scratch("marks", SPF_TEXT("ts_ns,dur_ns,name\n0,10,my note\n"));
    serving server = start("", QUIETLY "- --marks marks < in");
    download(&server, FROM_UI);
    expect_contains(output_of("spanfold convert got --to chrome"), "my note");
}

Test(open_command, refuses_strangers_and_goes_on)
{
    write_events("in", SPAN("a", 0, 1));
    serving server = start("", QUIETLY "in");
    static const char *const strangers[] = {"Origin: " UI "0\r\n", "Origin: null\r\n",
                                            "Sec-Fetch-Site: same-site\r\n",
                                            "Referer: http://127.0.0.1:2/\r\n"};
    for (size_t i = 0; i < SPF_COUNT(strangers); i++) {
        const char *reply = ask(&server, "GET", strangers[i]);
        expect_contains(reply, " 403 ");
        cr_expect_null(strstr(reply, "Access-Control"));
    }
    expect_contains(ask(&server, "OPTIONS", strangers[0]), " 403 ");
    const char *hosts[] = {format("Host: 127.0.0.1.test:%d\r\n", server.port),
                           "Host: 127.0.0.1:1\r\n", ""};
    for (size_t i = 0; i < SPF_COUNT(hosts); i++)
        expect_contains(
            exchange(&server, format("GET %s HTTP/1.0\r\n%s\r\n", server.path, hosts[i])).data,
            " 403 ");
    static const char *const paths[] = {"/", "/in", "/status", "/../in.pftrace", "/in.pftrace/"};
    for (size_t i = 0; i < SPF_COUNT(paths); i++)
        expect_contains(exchange(&server, request(&server, "GET", paths[i], FROM_UI)).data,
                        " 404 ");
    expect_contains(ask(&server, "POST", FROM_UI), " 405 ");
    download(&server, FROM_UI);
}

Test(open_command, only_a_whole_download_ends_it)
{
    write_events("in", SPAN("a", 0, 1));
    serving server = start("", QUIETLY "in");
    expect_contains(ask(&server, "OPTIONS", FROM_UI), "Allow-Private-Network: true");
    expect_contains(ask(&server, "HEAD", FROM_UI), "200 OK");
    int silent = send_request(&server, "GET /");
    int quitter = send_request(&server, request(&server, "GET", server.path, FROM_UI));
    cr_assert_eq(poll(&(struct pollfd){.fd = quitter, .events = POLLRDHUP}, 1, -1), 1);
    close(quitter);
    close(send_request(&server, request(&server, "GET", server.path, FROM_UI)));
    cr_expect_eq(poll(&(struct pollfd){.fd = fileno(server.output)}, 1, 200), 0);
    download(&server, FROM_UI);
    close(silent);
}

Test(open_command, a_busy_port_is_found_first_and_an_interrupt_leaves_nothing)
{
    write_events("in", SPAN("a", 0, 1));
    serving server = start("", QUIETLY "in");
    expect_failure(format("spanfold open absent " QUIETLY "--port %d", server.port), 1,
                   format("port %d is busy", server.port));
    expect_failure("spanfold open absent " QUIETLY "--port 0", 1, "absent");
    kill(server.pid, SIGINT);
    cr_expect_neq(pclose(server.output), 0);
    expect_text(output_of("ls -A tmp"), "");
}

Test(open_command, says_that_the_hosted_ui_needs_its_own_port)
{
    write_events("in", SPAN("a", 0, 1));
    serving server = start("", "--no-browser in");
    expect_text(server.address, format("https://ui.perfetto.dev/#!/?url=http://127.0.0.1:%d%s",
                                       server.port, "/in.pftrace"));
    download(&server, "Origin: https://ui.perfetto.dev\r\n");
    expect_contains(output_of("cat err"), "only fetch from port 9001");
}

Test(open_command, gives_the_browser_the_address_as_one_argument)
{
    write_events("in", SPAN("a", 0, 1));
    write_scratch("a browser", SPF_TEXT("#!/bin/sh\necho \"$# $1\" > told\n"));
    output_of("chmod +x 'a browser' && mkfifo told");
    serving server = start("PATH=/nowhere BROWSER='./a browser'", "--ui " UI " in");
    expect_text(output_of("cat told"), format("1 %s\n", server.address));
    download(&server, FROM_UI);
}

Test(open_command, says_when_there_is_no_browser)
{
    pid_t child;
    if (posix_spawn(&child, "/nowhere", NULL, NULL, (char *[]){"nowhere", NULL}, environ) == 0)
        cr_skip_test("posix_spawn cannot report a missing program here, as under qemu-user");
    write_events("in", SPAN("a", 0, 1));
    serving server = start("PATH=/nowhere BROWSER=", "--ui " UI " in");
    download(&server, FROM_UI);
    expect_contains(output_of("cat err"), "no browser could be started");
}
