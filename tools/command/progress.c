/* A thread of its own draws the line, so that it moves while a pipe stalls or an analysis runs. */
#include "progress.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "progress_line.h"

#define ERASE "\r\033[K"

enum {
    FIRST_DRAW_MS = 700,
    REDRAW_MS = 200,
    USUAL_WIDTH = 80,
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    pthread_t painter;
    bool is_running;
    atomic_bool is_drawn;
    progress_state state;
    double since; /* when the activity began */
} display = {.lock = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER};

static const char reading[] = "reading";

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Asked each time, as Ctrl-Z, bg and fg move a job. A terminal that is not ours has no jobs. */
static bool is_in_foreground(void)
{
    pid_t group = tcgetpgrp(STDERR_FILENO);
    return group < 0 || group == getpgrp();
}

static void put(const char *text)
{
    ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written;
}

static void erase(void)
{
    if (atomic_exchange(&display.is_drawn, false) && is_in_foreground())
        put(ERASE);
}

static void draw(void)
{
    if (!display.state.activity || !is_in_foreground())
        return;
    struct winsize window;
    bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col;
    /* A line that wraps cannot be erased, and the terminal may add ^C to it. */
    int width = (is_known ? window.ws_col : USUAL_WIDTH) - (int)sizeof "^C";
    progress_line line = describe_progress(&display.state, seconds_now() - display.since);
    char text[sizeof line.text + sizeof ERASE];
    (void)snprintf(text, sizeof text, "\r%.*s\033[K", width > 0 ? width : 0, line.text);
    display.is_drawn = true;
    put(text);
}

static void *paint(void *unused)
{
    pthread_mutex_lock(&display.lock);
    for (long wait_ms = FIRST_DRAW_MS; display.is_running; wait_ms = REDRAW_MS) {
        struct timespec due;
        clock_gettime(CLOCK_MONOTONIC, &due);
        long nanoseconds = due.tv_nsec + wait_ms * 1000000;
        due = (struct timespec){due.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
        if (pthread_cond_clockwait(&display.ended, &display.lock, CLOCK_MONOTONIC, &due) &&
            display.is_running)
            draw();
    }
    pthread_mutex_unlock(&display.lock);
    return unused;
}

/* The signal then does what it would have done. Only one that stops the job comes back here. */
static void erase_on_signal(int number)
{
    int saved_errno = errno;
    erase();
    struct sigaction own;
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &own);
    (void)raise(number);
    sigaction(number, &own, NULL);
    errno = saved_errno;
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGQUIT, SIGTSTP};
    struct sigaction ours = {.sa_handler = erase_on_signal, .sa_flags = SA_RESTART | SA_NODEFER};
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        struct sigaction earlier;
        if (sigaction(numbers[i], NULL, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
            sigaction(numbers[i], &ours, NULL);
    }
}

/* With the lock held. */
static void set_state(progress_state state)
{
    if (state.activity != display.state.activity || state.done < display.state.done)
        display.since = seconds_now();
    display.state = state;
}

static void show(progress_state state)
{
    pthread_mutex_lock(&display.lock);
    set_state(state);
    pthread_mutex_unlock(&display.lock);
}

static void watch(void *context, spf_stage stage, uint64_t bytes, double share)
{
    static const char *const verbs[] = {[SPF_STAGE_READING] = reading,
                                        [SPF_STAGE_RESOLVING] = "resolving",
                                        [SPF_STAGE_WRITING] = "writing"};
    (void)context;
    pthread_mutex_lock(&display.lock);
    /* Annotating copies a capture while it reads it, and only the reading has a known end. */
    if (stage != SPF_STAGE_WRITING || display.state.activity != reading || !display.state.done)
        set_state((progress_state){.activity = verbs[stage], .done = bytes, .share = share});
    pthread_mutex_unlock(&display.lock);
}

spf_watcher start_progress(void)
{
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return (spf_watcher){0};
    show_activity(reading);
    /* Signals are for the other threads, one of which may be waiting for them. */
    sigset_t all;
    sigset_t earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    pthread_mutex_lock(&display.lock);
    display.is_running = pthread_create(&display.painter, NULL, paint, NULL) == 0;
    pthread_mutex_unlock(&display.lock);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    catch_signals();
    return (spf_watcher){watch, NULL};
}

void end_progress(void)
{
    pthread_mutex_lock(&display.lock);
    bool was_running = display.is_running;
    display.is_running = false;
    erase();
    pthread_cond_signal(&display.ended);
    pthread_mutex_unlock(&display.lock);
    if (was_running)
        pthread_join(display.painter, NULL);
}

void show_activity(const char *verb)
{
    show((progress_state){.activity = verb, .share = -1});
}

void show_count(const char *noun, size_t done, size_t total)
{
    double share = total ? (double)done / (double)total : -1;
    show((progress_state){.activity = noun, .done = done, .total = total, .share = share});
}

void print_above_progress(const char *message)
{
    pthread_mutex_lock(&display.lock);
    erase();
    (void)fprintf(stderr, "spanfold: %s\n", message);
    pthread_mutex_unlock(&display.lock);
}

bool may_reach_terminal(const char *output_path)
{
    struct stat file;
    struct stat nowhere;
    bool is_standard = strcmp(output_path, "-") == 0;
    if ((is_standard ? fstat(STDOUT_FILENO, &file) : stat(output_path, &file)) != 0)
        return false;
    bool is_null = S_ISCHR(file.st_mode) && stat("/dev/null", &nowhere) == 0 &&
                   nowhere.st_rdev == file.st_rdev;
    return !S_ISREG(file.st_mode) && !is_null;
}

void end_progress_at_output(void *context, spf_stage stage, uint64_t bytes, double share)
{
    (void)context;
    (void)stage;
    (void)bytes;
    (void)share;
    end_progress();
}
