#include "base/pipeline.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/text.h"

enum {
    /* Waking a sleeping thread takes about as long as an item does, so first wait awake. */
    YIELDS_BEFORE_SLEEP = 400,
};

typedef struct item {
    unsigned slot;
    bool is_worked;
    spf_status status;
} item;

typedef struct run {
    const spf_pipeline *pipeline;
    spf_pipeline_step *scan;
    spf_error *errors; /* by slot */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint changes;

    item items[SPF_MAX_SLOTS]; /* a ring, by item number */
    unsigned free_slots[SPF_MAX_SLOTS];
    unsigned free_count;
    uint64_t taken;
    uint64_t scanned; /* it stops at an item that fails */
    uint64_t finished;
    bool is_taking;
    bool is_finishing;
    bool is_exhausted;
    const spf_error *failure;

    pthread_t helpers[SPF_MAX_THREADS];
    unsigned helper_count;
} run;

static void *serve(void *argument);

static void announce_change(run *self)
{
    atomic_fetch_add_explicit(&self->changes, 1, memory_order_relaxed);
    pthread_cond_broadcast(&self->changed);
}

static void await_change(run *self)
{
    unsigned seen = self->changes;
    pthread_mutex_unlock(&self->lock);
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && self->changes == seen; i++)
        sched_yield();
    pthread_mutex_lock(&self->lock);
    while (self->changes == seen)
        pthread_cond_wait(&self->changed, &self->lock);
}

/*
 * In a virtual machine, Linux takes an idle processor for a busy one, and has a new thread take
 * turns with its maker for some milliseconds. That is most of a job of a few megabytes.
 */
static void move_off_this_processor(pthread_t thread)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR((size_t)sched_getcpu(), &others);
    if (pthread_setaffinity_np(thread, sizeof others, &others) == 0)
        pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

/* If a thread cannot be had, the others do its share. It cannot end while the lock is held. */
static void add_helper(run *self)
{
    if (self->helper_count + 1 < self->pipeline->threads &&
        pthread_create(&self->helpers[self->helper_count], NULL, serve, self) == 0)
        move_off_this_processor(self->helpers[self->helper_count++]);
}

static spf_status scan_in_turn(run *self, uint64_t number, unsigned slot)
{
    while (self->scanned < number && !self->failure)
        await_change(self);
    if (self->failure)
        return self->failure->code;
    pthread_mutex_unlock(&self->lock);
    spf_status status = self->scan(self->pipeline->context, slot, &self->errors[slot]);
    pthread_mutex_lock(&self->lock);
    self->scanned += status == SPF_OK;
    announce_change(self);
    return status;
}

static void take_and_work(run *self)
{
    const spf_pipeline *pipeline = self->pipeline;
    unsigned slot = self->free_slots[--self->free_count];
    uint64_t number = self->taken++;
    item *next = &self->items[number % SPF_MAX_SLOTS];
    *next = (item){.slot = slot};
    self->is_taking = true;
    pthread_mutex_unlock(&self->lock);

    bool is_last = false;
    spf_status status = pipeline->take(pipeline->context, slot, &is_last, &self->errors[slot]);

    pthread_mutex_lock(&self->lock);
    self->is_taking = false;
    self->is_exhausted |= is_last || status != SPF_OK;
    if (!self->is_exhausted)
        add_helper(self);
    announce_change(self);
    if (status == SPF_OK && self->scan)
        status = scan_in_turn(self, number, slot);
    if (status == SPF_OK && pipeline->work) {
        pthread_mutex_unlock(&self->lock);
        status = pipeline->work(pipeline->context, slot, &self->errors[slot]);
        pthread_mutex_lock(&self->lock);
    }
    next->status = status;
    next->is_worked = true;
}

static void finish_oldest(run *self)
{
    const spf_pipeline *pipeline = self->pipeline;
    item oldest = self->items[self->finished % SPF_MAX_SLOTS];
    if (oldest.status == SPF_OK && pipeline->finish) {
        self->is_finishing = true;
        pthread_mutex_unlock(&self->lock);
        oldest.status =
            pipeline->finish(pipeline->context, oldest.slot, &self->errors[oldest.slot]);
        pthread_mutex_lock(&self->lock);
        self->is_finishing = false;
    }
    if (oldest.status != SPF_OK) {
        self->failure = &self->errors[oldest.slot];
        self->is_exhausted = true;
    }
    self->finished++;
    /* Last in, first out: a thread tends to get back the slot that is warm in its cache. */
    self->free_slots[self->free_count++] = oldest.slot;
    announce_change(self);
}

static void *serve(void *argument)
{
    run *self = argument;
    pthread_mutex_lock(&self->lock);
    while (!self->failure && !(self->is_exhausted && self->finished == self->taken)) {
        bool oldest_is_ready =
            self->finished < self->taken && self->items[self->finished % SPF_MAX_SLOTS].is_worked;
        if (oldest_is_ready && !self->is_finishing)
            finish_oldest(self);
        else if (!self->is_exhausted && !self->is_taking && self->free_count > 0)
            take_and_work(self);
        else
            await_change(self);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

spf_status spf_pipeline_run_scanning(const spf_pipeline *pipeline, spf_pipeline_step *scan,
                                     spf_error *error)
{
    unsigned slots = spf_pipeline_slots(pipeline->threads);
    run self = {
        .pipeline = pipeline,
        .scan = scan,
        .errors = malloc(slots * sizeof *self.errors),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .free_count = slots,
    };
    if (!self.errors)
        return spf_fail_memory(error);
    for (unsigned i = 0; i < slots; i++)
        self.free_slots[i] = slots - 1 - i;

    serve(&self);
    for (unsigned i = 0; i < self.helper_count; i++)
        pthread_join(self.helpers[i], NULL);

    spf_status status = SPF_OK;
    if (self.failure) {
        *error = *self.failure;
        status = error->code;
    }
    free(self.errors);
    return status;
}

spf_status spf_pipeline_run(const spf_pipeline *pipeline, spf_error *error)
{
    return spf_pipeline_run_scanning(pipeline, NULL, error);
}

unsigned spf_thread_count(unsigned requested)
{
    cpu_set_t allowed;
    if (requested == 0)
        requested =
            sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
    return SPF_MIN(requested, SPF_MAX_THREADS);
}
