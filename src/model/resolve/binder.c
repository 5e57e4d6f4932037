/*
 * Binder calls as Perfetto shows them: a span on the caller until the reply arrives, a span on the
 * server until it replies, instants for one-way calls, and an arrow from sender to receiver.
 */
#include "model/kernel_records.h"
#include "model/resolve/resolver.h"

/* No key has this number, so these arrows share no scope with a capture's own. */
#define BINDER_SCOPE UINT32_MAX

static void intern_names(spf_resolver *resolver)
{
    spf_interner *names = &resolver->trace->names;
    resolver->binder = (spf_binder_names){
        .category = spf_intern(names, SPF_TEXT("binder")),
        .transaction = spf_intern(names, SPF_TEXT("binder transaction")),
        .one_way = spf_intern(names, SPF_TEXT("binder transaction async")),
        .reply = spf_intern(names, SPF_TEXT("binder reply")),
        .one_way_received = spf_intern(names, SPF_TEXT("binder async rcv")),
        .lock_waiting = spf_intern(names, SPF_TEXT("binder lock waiting")),
        .lock_held = spf_intern(names, SPF_TEXT("binder lock held")),
    };
}

static spf_record named(const spf_resolver *resolver, const spf_record *record, spf_name name)
{
    return (spf_record){.ts = record->ts,
                        .args = record->args,
                        .name = name,
                        .category = resolver->binder.category};
}

static void add_arrow_end(spf_resolver *resolver, const spf_record *record, uint8_t direction)
{
    uint64_t machine = spf_source_at(resolver, record->source)->machine;
    spf_add_flow_point(resolver, (spf_flow_point){.ts = record->ts,
                                                  .scope = BINDER_SCOPE | machine << 32,
                                                  .id = (uint64_t)record->value,
                                                  .span = resolver->last_span,
                                                  .flags = direction});
}

/* Binder's spans and markers share the thread's stack, so the innermost of either ends. */
static spf_span_ref end_call(spf_resolver *resolver, uint32_t track, const spf_record *record,
                             spf_name name)
{
    if (!spf_find_open(resolver, track, resolver->binder.category, name))
        return 0;
    return spf_end_span(resolver, track, &(spf_record){.ts = record->ts, .args = record->args});
}

static spf_span_ref send(spf_resolver *resolver, uint32_t track, const spf_record *record)
{
    uint64_t machine = spf_source_at(resolver, record->source)->machine;
    spf_check_memory(resolver, spf_map_set(&resolver->transactions, machine,
                                           (uint64_t)record->value, record->flags | 0x100U));
    if (record->flags & SPF_BINDER_REPLY)
        return end_call(resolver, track, record, resolver->binder.reply);
    bool is_one_way = record->flags & SPF_BINDER_ONE_WAY;
    spf_record call = named(resolver, record,
                            is_one_way ? resolver->binder.one_way : resolver->binder.transaction);
    spf_span_ref span = (is_one_way ? spf_add_instant : spf_begin_span)(resolver, track, &call);
    add_arrow_end(resolver, record, SPF_FLOW_OUT);
    return span;
}

static void receive(spf_resolver *resolver, uint32_t track, const spf_record *record)
{
    uint64_t machine = spf_source_at(resolver, record->source)->machine;
    uint64_t sent = spf_map_remove(&resolver->transactions, machine, (uint64_t)record->value);
    if (sent & SPF_BINDER_REPLY) {
        end_call(resolver, track, record, resolver->binder.transaction);
    } else if (sent) {
        bool is_one_way = sent & SPF_BINDER_ONE_WAY;
        spf_record call =
            named(resolver, record,
                  is_one_way ? resolver->binder.one_way_received : resolver->binder.reply);
        (is_one_way ? spf_add_instant : spf_begin_span)(resolver, track, &call);
        add_arrow_end(resolver, record, SPF_FLOW_IN);
    }
}

/* Ends that very span, if it is open. */
static bool end_named(spf_resolver *resolver, uint32_t track, const spf_record *record,
                      spf_name name)
{
    spf_record end = named(resolver, record, name);
    return spf_find_open(resolver, track, end.category, name) &&
           spf_end_span(resolver, track, &end);
}

static void step_lock(spf_resolver *resolver, uint32_t track, const spf_record *record)
{
    const spf_binder_names *names = &resolver->binder;
    if (record->value == SPF_BINDER_UNLOCK) {
        end_named(resolver, track, record, names->lock_held);
    } else if (record->value == SPF_BINDER_LOCK ||
               end_named(resolver, track, record, names->lock_waiting)) {
        spf_record begin =
            named(resolver, record,
                  record->value == SPF_BINDER_LOCK ? names->lock_waiting : names->lock_held);
        spf_begin_span(resolver, track, &begin);
    }
}

void spf_resolve_binder(spf_resolver *resolver, const spf_record *record)
{
    if (!resolver->binder.category)
        intern_names(resolver);
    uint32_t thread = spf_thread_of(resolver, record->subject);
    uint32_t track = spf_thread_track(resolver, thread);
    spf_heed_losses(resolver, track, record);
    spf_span_ref *last_sent = &resolver->threads.items[thread].last_binder_span;
    if (record->kind == SPF_RECORD_BINDER_SEND) {
        *last_sent = send(resolver, track, record);
    } else if (record->kind == SPF_RECORD_BINDER_RECEIVE) {
        receive(resolver, track, record);
    } else if (record->kind == SPF_RECORD_BINDER_LOCK) {
        step_lock(resolver, track, record);
    } else if (record->kind == SPF_RECORD_BINDER_FAILURE) {
        /* While serving a nested call, the failure is of that call's reply or one-way message. */
        if (spf_find_open(resolver, track, resolver->binder.category, 0) ==
            spf_find_open(resolver, track, resolver->binder.category, resolver->binder.transaction))
            end_named(resolver, track, record, resolver->binder.transaction);
    } else if (*last_sent) {
        spf_span *span = spf_span_at(resolver, *last_sent);
        span->args = spf_args_join(&resolver->args, span->args, record->args);
    }
}
