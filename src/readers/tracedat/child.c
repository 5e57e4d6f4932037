#include "readers/tracedat/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/destination.h"
#include "readers/tracedat/mapped.h"
#include "readers/tracedat/merge.h"
#include "readers/tracedat/render.h"

enum {
    PIPE_SIZE = 1024 * 1024,
    WRITE_SIZE = 128 * 1024,
    RECORDS_PER_DROP = 64 * 1024,
    /* The processor time allowed: many times what a sound file of any compression takes. */
    LEAST_SECONDS = 20,
    SECONDS_PER_MB = 2,
};

typedef struct child {
    pid_t pid;
    int pipe_ends[2];
    spf_child_outcome *shared;
    spf_child_outcome *outcome;
    const spf_survey *survey;
    spf_libtracecmd library;
} child;

static bool send_text(const child *self, spf_buffer *text)
{
    self->shared->lacked_memory = text->failed;
    bool is_sent = !text->failed && spf_write_all(self->pipe_ends[1], spf_buffer_text(text));
    text->length = 0;
    return is_sent;
}

/* Only the child sets these, and it reads one file. */
static const child *dying_child;
static const spf_buffer *unsent_text;

/* What was rendered before the library crashed is good, but for a line that was under way. */
static void send_last_lines(int signal_number)
{
    const char *last =
        unsent_text->length ? memrchr(unsent_text->data, '\n', unsent_text->length) : NULL;
    if (last)
        spf_write_all(dying_child->pipe_ends[1], spf_text_between(unsent_text->data, last + 1));
    _exit(128 + signal_number);
}

static void prepare_for_crash(const child *self, const spf_buffer *text)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE};
    dying_child = self;
    unsent_text = text;
    for (size_t i = 0; i < SPF_COUNT(crashes); i++)
        sigaction(crashes[i],
                  &(struct sigaction){.sa_handler = send_last_lines, .sa_flags = (int)SA_RESETHAND},
                  NULL);
}

static bool render_file(const child *self, struct tracecmd_input *file, int descriptor)
{
    const spf_libtracecmd *library = &self->library;
    spf_renderer renderer = {.library = library,
                             .tep = library->tracecmd_get_tep(file),
                             .counts_ticks = self->survey->counts_ticks};
    spf_renderer_start(&renderer);
    prepare_for_crash(self, &renderer.out);
    spf_cpu_merge events = {.library = library};
    for (int i = -1; i < library->tracecmd_buffer_instances(file); i++) {
        struct tracecmd_input *buffer =
            i < 0 ? file : library->tracecmd_buffer_instance_handle(file, i);
        self->shared->met_bad_page |= !buffer;
        renderer.out.failed |=
            buffer && !spf_cpu_merge_add(&events, buffer, self->survey->cpu_count);
    }
    for (size_t count = 1; spf_cpu_merge_first(&events); spf_cpu_merge_advance(&events), count++) {
        if (count % RECORDS_PER_DROP == 0)
            spf_drop_mapped_pages(descriptor);
        if (!spf_render_record(&renderer, spf_cpu_merge_first(&events)))
            self->shared->unknown_records++;
        if (renderer.out.length >= WRITE_SIZE && !send_text(self, &renderer.out))
            return false;
    }
    for (unsigned cpu = 0; cpu < self->survey->cpu_count; cpu++)
        if (self->survey->ends_early[cpu])
            spf_buffer_printf(&renderer.out, "CPU:%u [LOST EVENTS]\n", cpu);
    return send_text(self, &renderer.out);
}

/* Moves the descriptor clear of the standard ones, which the caller may have had closed. */
static int keep(int descriptor)
{
    return fcntl(descriptor, F_DUPFD, STDERR_FILENO + 1);
}

static void confine(const spf_survey *survey)
{
    /* The caller's handlers are for its own process. What it ignores, as under nohup, stays so. */
    for (int number = 1; number < NSIG; number++) {
        struct sigaction old;
        if (sigaction(number, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    }
    rlim_t seconds = LEAST_SECONDS + SECONDS_PER_MB * (survey->size >> 20);
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static _Noreturn void run(child *self, int descriptor)
{
    confine(self->survey);
    close(self->pipe_ends[0]);
    self->pipe_ends[1] = keep(self->pipe_ends[1]);
    descriptor = keep(descriptor);
    /* A bad page ends its CPU's events, and a printed warning is the only sign of that. */
    int printed = memfd_create("printed", 0);
    if (dup2(printed, STDOUT_FILENO) < 0 || dup2(printed, STDERR_FILENO) < 0 ||
        lseek(descriptor, 0, SEEK_SET) != 0)
        _exit(1);
    self->library.tep_set_loglevel(TEP_LOG_NONE);
    struct tracecmd_input *file =
        self->library.tracecmd_open_fd(descriptor, TRACECMD_FL_LOAD_NO_PLUGINS);
    if (!file)
        _exit(1);
    self->shared->has_opened = true;
    self->library.tracecmd_set_loglevel(TEP_LOG_WARNING);
    off_t before = lseek(printed, 0, SEEK_CUR);
    self->shared->has_finished = render_file(self, file, descriptor);
    self->shared->met_bad_page |= lseek(printed, 0, SEEK_CUR) != before;
    _exit(0);
}

static spf_status read_text(void *context, char *out, size_t capacity, size_t *length,
                            spf_error *error)
{
    const child *self = context;
    ssize_t count = TEMP_FAILURE_RETRY(read(self->pipe_ends[0], out, capacity));
    *length = (size_t)SPF_MAX(count, 0);
    return count < 0 ? spf_fail_system(error, "the pipe from libtracecmd") : SPF_OK;
}

/* A child that is still at work ends at its next write. */
static void finish(void *context)
{
    child *self = context;
    close(self->pipe_ends[0]);
    if (self->pid > 0)
        TEMP_FAILURE_RETRY(waitpid(self->pid, NULL, 0));
    if (self->shared != MAP_FAILED) {
        *self->outcome = *self->shared;
        munmap(self->shared, sizeof *self->shared);
    }
    free(self);
}

spf_status spf_start_tracedat_child(int descriptor, const char *name, const spf_survey *survey,
                                    spf_child_outcome *outcome, spf_input **text, spf_error *error)
{
    spf_libtracecmd library;
    SPF_TRY(spf_libtracecmd_load(&library, name, error));
    child *self = malloc(sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    *self = (child){-1, {-1, -1}, NULL, outcome, survey, library};
    self->shared =
        mmap(NULL, sizeof *self->shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (self->shared != MAP_FAILED && pipe2(self->pipe_ends, O_CLOEXEC) == 0) {
        fcntl(self->pipe_ends[0], F_SETPIPE_SZ, PIPE_SIZE);
        self->pid = fork();
    }
    if (self->pid == 0)
        run(self, descriptor);
    spf_status status = SPF_OK;
    if (self->pid < 0)
        status = errno == ENOMEM ? spf_fail_memory(error) : spf_fail_system(error, name);
    close(self->pipe_ends[1]);
    if (status == SPF_OK)
        return spf_input_create(name, (spf_byte_source){self, read_text, finish}, text, error);
    finish(self);
    return status;
}
