/* Slices on CPUs, wakeups, and the states of threads. */
#include "model/kernel_records.h"
#include "model/resolve/resolver.h"

static const spf_diagnostic_kind broken_switch_chain = {
    "sched_switch_missing", SPF_NOTE,
    "A context switch took another thread off a CPU than the last one put on, so one is missing. "
    "That slice has no duration."};

static uint16_t cpu_number(const spf_resolver *resolver, const spf_record *record, unsigned cpu)
{
    return (uint16_t)(cpu + spf_source_at(resolver, record->source)->first_cpu);
}

/* NULL when memory runs out. */
static spf_cpu_progress *cpu_progress(spf_resolver *resolver, uint16_t cpu)
{
    return spf_check_memory(resolver, SPF_EXTEND(resolver->cpus, (size_t)cpu + 1))
               ? &resolver->cpus.items[cpu]
               : NULL;
}

/* States are made from the same records, but a caller may want them alone. */
static bool keeps_rows(const spf_resolver *resolver)
{
    return resolver->ingest->options->needs & SPF_NEED_SCHED;
}

static bool keeps_states(const spf_resolver *resolver, uint32_t thread)
{
    return (resolver->trace->needs & SPF_NEED_STATES) && thread &&
           !resolver->trace->threads.items[thread].is_idle;
}

/* A running thread can be changed only on its own CPU, whose gaps end its state at once. */
static bool is_in_doubt(const spf_resolver *resolver, const spf_state *state)
{
    return resolver->has_losses && state->state != SPF_STATE_RUNNING &&
           spf_may_have_lost_since(resolver, state->thread, state->ts);
}

/*
 * `follows_on` is false where a change of state is missing, so the old one's length is unknown.
 * Returns the new row, or NULL when memory runs out.
 */
static inline spf_state *enter_state(spf_resolver *resolver, uint32_t thread, spf_task_state state,
                                     int64_t ts, bool follows_on)
{
    spf_thread_progress *progress = &resolver->threads.items[thread];
    if (progress->state && follows_on && !is_in_doubt(resolver, progress->state))
        progress->state->dur = ts - progress->state->ts;
    progress->state = SPF_APPEND(spf_state, &resolver->trace->states);
    if (progress->state)
        *progress->state = (spf_state){.ts = ts, .dur = SPF_OPEN, .thread = thread, .state = state};
    if (state == SPF_STATE_RUNNING)
        progress->last_blocked = NULL;
    else if (!spf_state_is_runnable(state))
        progress->last_blocked = progress->state;
    return progress->state;
}

static void switch_states(spf_resolver *resolver, const spf_sched *slice)
{
    if (keeps_states(resolver, slice->prev_thread)) {
        const spf_state *last = resolver->threads.items[slice->prev_thread].state;
        enter_state(resolver, slice->prev_thread, slice->prev_state, slice->ts,
                    last && last->state == SPF_STATE_RUNNING);
    }
    if (keeps_states(resolver, slice->thread)) {
        const spf_state *last = resolver->threads.items[slice->thread].state;
        spf_state *running = enter_state(resolver, slice->thread, SPF_STATE_RUNNING, slice->ts,
                                         !last || last->state != SPF_STATE_RUNNING);
        if (running)
            running->cpu = slice->cpu & 0x7FFFU;
    }
}

static spf_task_state decode_state(const spf_resolver *resolver, const spf_record *record,
                                   spf_task_state state)
{
    if (!(state & SPF_STATE_RAW))
        return state;
    return spf_state_from_bits(state & (SPF_STATE_RAW - 1U),
                               spf_source_at(resolver, record->source)->state_layout);
}

static void follow_slice(spf_resolver *resolver, spf_cpu_progress *cpu, spf_sched *slice)
{
    if (cpu->slice && cpu->slice->thread == slice->prev_thread) {
        cpu->slice->dur = slice->ts - cpu->slice->ts;
        cpu->slice->end_state = slice->prev_state;
    } else if (cpu->slice) {
        spf_trace_report(resolver->trace, &broken_switch_chain, SPF_NO_DETAIL, 1,
                         SPF_AT_TIME(slice->ts));
    }
    cpu->slice = slice;
}

/* The thread on the CPU is still the one leaving it, even if its tid has since changed hands. */
static uint32_t leaving_thread(spf_resolver *resolver, const spf_cpu_progress *cpu, spf_key key)
{
    uint32_t named = spf_thread_of(resolver, key);
    if (named == cpu->thread || !cpu->thread)
        return named;
    const spf_thread *threads = resolver->trace->threads.items;
    return threads[named].tid == threads[cpu->thread].tid ? cpu->thread : named;
}

void spf_resolve_switch(spf_resolver *resolver, const spf_record *record, bool is_early)
{
    uint16_t number = cpu_number(resolver, record, record->cpu);
    spf_cpu_progress *cpu = cpu_progress(resolver, number);
    if (!cpu)
        return;
    spf_switch_detail detail = {.value = record->value};
    spf_thread_of(resolver, record->subject);
    uint32_t prev = record->name ? leaving_thread(resolver, cpu, record->name) : cpu->thread;
    uint32_t next = spf_thread_of(resolver, record->other);
    /* As in Perfetto, a CPU's first compact switch, which cannot say who left, starts no slice. */
    if (!is_early && prev) {
        spf_task_state prev_state = decode_state(resolver, record, detail.prev_state);
        spf_sched *row =
            keeps_rows(resolver) ? SPF_APPEND(spf_sched, &resolver->trace->sched) : NULL;
        /* Filled in place: building a row and copying it stalls the processor. */
        spf_sched unkept;
        spf_sched *slice = row ? row : &unkept;
        *slice = (spf_sched){
            .ts = record->ts,
            .dur = SPF_OPEN,
            .thread = next,
            .prev_thread = prev,
            .comm = resolver->bindings[record->other].name,
            .cpu = number,
            .priority = detail.priority,
            .prev_priority = (int16_t)(record->name ? detail.prev_priority : cpu->priority),
            .prev_state = prev_state,
            .end_state = SPF_STATE_UNKNOWN,
        };
        if (row)
            follow_slice(resolver, cpu, row);
        if (resolver->trace->needs & SPF_NEED_STATES)
            switch_states(resolver, slice);
    }
    cpu->switched_at = record->ts;
    cpu->thread = next;
    cpu->priority = detail.priority;
}

void spf_forget_cpu(spf_resolver *resolver, spf_cpu_progress *cpu)
{
    spf_state **state = &resolver->threads.items[cpu->thread].state;
    if (*state && (*state)->state == SPF_STATE_RUNNING &&
        (*state)->cpu == cpu - resolver->cpus.items)
        *state = NULL;
    cpu->slice = NULL;
    cpu->thread = 0;
}

void spf_make_runnable(spf_resolver *resolver, uint32_t thread, uint32_t waker, int64_t ts)
{
    if (!keeps_states(resolver, thread))
        return;
    const spf_state *last = resolver->threads.items[thread].state;
    if (last && (last->state == SPF_STATE_RUNNING || spf_state_is_runnable(last->state)))
        return;
    spf_state *runnable = enter_state(resolver, thread, SPF_STATE_RUNNABLE, ts, true);
    if (runnable)
        runnable->waker = waker;
}

void spf_resolve_wakeup(spf_resolver *resolver, const spf_record *record)
{
    uint16_t number = cpu_number(resolver, record, record->cpu);
    const spf_cpu_progress *cpu = cpu_progress(resolver, number);
    if (!cpu)
        return;
    uint32_t waker = record->subject ? spf_thread_of(resolver, record->subject) : cpu->thread;
    uint32_t woken = spf_thread_of(resolver, record->other);
    spf_make_runnable(resolver, woken, waker, record->ts);
    if (!keeps_rows(resolver))
        return;
    spf_wakeup_detail detail = {.value = record->value};
    spf_wakeup *row = SPF_APPEND(spf_wakeup, &resolver->trace->wakeups);
    if (row)
        *row = (spf_wakeup){
            .ts = record->ts,
            .thread = woken,
            .waker = waker,
            .cpu = number,
            .target_cpu = cpu_number(resolver, record, detail.target_cpu),
            .priority = detail.priority,
            .kind = record->flags & (uint8_t)~SPF_FROM_KERNEL,
            .follows_switch = cpu->thread && cpu->switched_at == record->ts,
        };
}

void spf_resolve_blocked(spf_resolver *resolver, const spf_record *record)
{
    uint32_t thread = spf_thread_of(resolver, record->other);
    spf_state *blocked = resolver->threads.items[thread].last_blocked;
    if (blocked) {
        blocked->blocked_in = record->name;
        blocked->io_wait = record->value != 0;
    }
}
