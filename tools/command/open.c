#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"

#define EXTENSION ".pftrace"

typedef struct settings {
    const char *ui;
    uint16_t port;
    bool has_port;
    bool keeps_browser_shut;
    bool annotates;
    spf_annotate_options findings;
} settings;

typedef struct offer {
    spf_server *server;
    int file;
    bool is_original;
    spf_annotated drawn;
} offer;

static spf_status fail_system(job *self, const char *subject)
{
    return fail(self, SPF_ERR_IO, "%s: %s", subject, strerror(errno));
}

static bool copy_all(int from, int to)
{
    char piece[65536];
    ssize_t length;
    while ((length = read(from, piece, sizeof piece)) > 0)
        for (ssize_t done = 0, step; done < length; done += step)
            if ((step = write(to, piece + done, (size_t)(length - done))) < 0)
                return false;
    return length == 0;
}

/* Makes standard input a file, which can be read twice and served. */
static spf_status spool_standard_input(job *self)
{
    int spool;
    TRY(spf_temporary_file(&spool, &self->error));
    bool is_spooled = copy_all(STDIN_FILENO, spool) && lseek(spool, 0, SEEK_SET) == 0 &&
                      dup2(spool, STDIN_FILENO) >= 0;
    spf_status status = is_spooled ? SPF_OK : fail_system(self, "keeping standard input");
    close(spool);
    return status;
}

static bool wants_whole_file(const job *self)
{
    return self->input_count == 1 && !self->load.offsets_ns && spf_load_keeps_all(&self->load);
}

/* A conversion would lose the events that we do not model, so a Perfetto file has none. */
static spf_status take_perfetto(job *self, offer *work, spf_perfetto_form *form)
{
    const char *path = self->inputs[0];
    bool is_piped = strcmp(path, "-") == 0;
    struct stat facts;
    if (is_piped)
        TRY(spool_standard_input(self));
    else if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return SPF_OK;
    TRY(spf_unwrap_perfetto(path, self->load.registry, self->target, form, &self->error));
    if (is_piped && lseek(STDIN_FILENO, 0, SEEK_SET) != 0)
        return fail_system(self, "standard input");
    if (*form != SPF_PLAIN_PERFETTO)
        return SPF_OK;
    close(work->file);
    work->file =
        is_piped ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    work->is_original = !is_piped;
    return work->file < 0 ? fail_system(self, path) : SPF_OK;
}

static spf_status write_capture(job *self, const settings *chosen, offer *work)
{
    if (chosen->annotates || chosen->findings.rules || chosen->findings.marks)
        return annotate_inputs(self, chosen->findings, &work->drawn);
    spf_perfetto_form form = SPF_NOT_PERFETTO;
    if (wants_whole_file(self))
        TRY(take_perfetto(self, work, &form));
    if (form != SPF_NOT_PERFETTO)
        return self->is_strict ? load_whole_spans(self, 0) : SPF_OK;
    TRY(load_whole_spans(self, spf_target_needs(self->target)));
    return spf_write_trace(self->target, self->trace, &self->error);
}

static spf_status prepare_file(job *self, const settings *chosen, offer *work)
{
    char path[32];
    TRY(spf_temporary_file(&work->file, &self->error));
    snprintf(path, sizeof path, "/proc/self/fd/%d", work->file);
    self->output_path = path;
    self->format = "perfetto";
    spf_status status = open_output(self, SPF_CONTENT_TRACE);
    self->output_path = NULL;
    TRY(status);
    TRY(write_capture(self, chosen, work));
    return commit_output(self);
}

static const char *name_file(const job *self, const offer *work)
{
    const char *input = strcmp(self->inputs[0], "-") == 0 ? "trace" : basename(self->inputs[0]);
    const char *extension = strrchr(input, '.');
    bool is_named = work->is_original || (extension && strcmp(extension, EXTENSION) == 0);
    char name[NAME_MAX + sizeof EXTENSION];
    snprintf(name, sizeof name, "%s%s", input, is_named ? "" : EXTENSION);
    return spf_server_name_file(work->server, name);
}

/* In a session of its own and with no stream of ours, so that it outlives Ctrl-C and any pipe. */
static bool launch(const char *program, const char *address)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t signals;
    sigfillset(&signals);
    int fault = posix_spawn_file_actions_init(&files) | posix_spawnattr_init(&attributes);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO && !fault; stream++)
        fault = posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    char *words[] = {(char *)program, (char *)address, NULL};
    pid_t child;
    bool is_launched =
        !fault && posix_spawnattr_setsigdefault(&attributes, &signals) == 0 &&
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF) == 0 &&
        posix_spawnp(&child, program, &files, &attributes, words, environ) == 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return is_launched;
}

static bool launch_browser(const char *address)
{
    const char *preferred = getenv("BROWSER");
    return (preferred && *preferred && launch(preferred, address)) || launch("xdg-open", address);
}

static spf_status serve(job *self, const settings *chosen, offer *work)
{
    uint16_t port = chosen->has_port ? chosen->port : SPF_UI_PORT;
    TRY(spf_server_open(chosen->ui, port, &work->server, &self->error));
    TRY(prepare_file(self, chosen, work));
    const char *address = name_file(self, work);
    if (puts(address) < 0 || fflush(stdout) != 0)
        return fail_system(self, "standard output");
    TRY(release_trace(self));
    report_findings(self, &work->drawn);

    if (strncmp(address, SPF_HOSTED_UI "/", strlen(SPF_HOSTED_UI "/")) == 0 &&
        port != SPF_UI_PORT && !self->is_quiet)
        say("warning: the hosted UI may only fetch from port %d, so it will not load this; leave "
            "--port out, or name a UI of your own with --ui",
            SPF_UI_PORT);
    if (!chosen->keeps_browser_shut && !launch_browser(address))
        say("no browser could be started, by $BROWSER or xdg-open; open the address yourself");
    if (!self->is_quiet)
        say("waiting for the UI at that address to fetch the capture; Ctrl-C gives up");
    return spf_server_deliver(work->server, work->file, &self->error);
}

static spf_status run(job *self, const void *given)
{
    offer work = {.file = -1};
    spf_status status = serve(self, given, &work);
    spf_server_free(work.server);
    if (work.file >= 0)
        close(work.file);
    return status;
}

static const char *parse_port(const char *text, void *field)
{
    settings *chosen = field;
    unsigned port = 0;
    if (strcmp(text, "0") != 0 && (parse_count(text, &port) || port > UINT16_MAX))
        return "a number up to 65535";
    chosen->port = (uint16_t)port;
    chosen->has_port = true;
    return NULL;
}

static const option_spec options[] = {
    {"port", "N", "Serve on this port rather than 9001; 0 takes any free one", parse_port, 0, 0},
    {"ui", "URL", "A self-hosted Perfetto UI, such as http://localhost:10000", parse_text,
     offsetof(settings, ui), 0},
    {"no-browser", NULL, "Only print the address", parse_flag,
     offsetof(settings, keeps_browser_shut), 0},
    {"annotate", NULL, "Add tracks of findings, as annotate does", parse_flag,
     offsetof(settings, annotates), 0},
    {"rules", "FILE-OR-PACK", "Annotate by a rules file, a pack's name, or nnapi", parse_text,
     offsetof(settings, findings.rules), 0},
    {"marks", "FILE", "Annotate with your own notes, from a CSV", parse_text,
     offsetof(settings, findings.marks), 0},
    {0},
};

static const example examples[] = {
    {"open trace.html", "See a capture in the Perfetto UI"},
    {"open trace.json --rules pytorch", "See it with its runs and phases drawn"},
    {"open big.json.gz --start 2s --end 3s --no-browser", "Get an address for one second of it"},
    {0},
};

const command open_command = {
    .name = "open",
    .arguments = "IN...",
    .summary = "Show a capture in the Perfetto UI",
    .description =
        "Converts the capture if it needs that, prints the UI's address for it, and starts a "
        "browser there. The file is served on 127.0.0.1, where no page but the UI may read it, "
        "until it has been fetched once. Nothing is uploaded.",
    .options = options,
    .examples = examples,
    .max_inputs = ANY_NUMBER,
    .has_no_output = true,
    .settings_size = sizeof(settings),
    .run = run,
};
