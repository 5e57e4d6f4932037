#include "model/carried.h"

#include "base/map.h"
#include "base/stored_sort.h"
#include "model/tables.h"

static const spf_diagnostic_kind left_out = {
    "filtered_unread_packets", SPF_WARNING,
    "Perfetto packets that are only carried over were left out, as they cannot be filtered or "
    "split in this way."};

typedef struct envelope {
    spf_carried_role role;
    bool clears;
    uint64_t sequence;
    int64_t ts;
} envelope;

static envelope envelope_of(const spf_trace *trace, const spf_attachment *attachment)
{
    if (attachment->kind != SPF_ATTACHED_PERFETTO_PACKET)
        return (envelope){.role = SPF_CARRIED_FACT};
    envelope found = {0};
    spf_args rest = attachment->args;
    for (spf_arg arg; spf_args_next(&rest, trace->strings, &arg);) {
        spf_text key = spf_trace_text(trace, arg.key);
        if (spf_text_equals(key, SPF_TEXT(SPF_CARRIED_ROLE_KEY)))
            found.role = (spf_carried_role)arg.integer;
        else if (spf_text_equals(key, SPF_TEXT(SPF_CARRIED_SEQUENCE_KEY)))
            found.sequence = arg.natural;
        else if (spf_text_equals(key, SPF_TEXT(SPF_CARRIED_TIME_KEY)))
            found.ts =
                (int64_t)(arg.natural + (uint64_t)trace->sources.items[attachment->source]->offset);
        found.clears |= spf_text_equals(key, SPF_TEXT(SPF_CARRIED_CLEARS_KEY));
    }
    return found;
}

static bool file_row(spf_carried *self, size_t row, envelope packet)
{
    switch (packet.role) {
    case SPF_CARRIED_FACT:
        return SPF_PUSH(self->facts, row);
    case SPF_CARRIED_STATE:
        return SPF_PUSH(self->states, row);
    case SPF_CARRIED_MOMENT:
        return SPF_PUSH(self->moments, (spf_keyed){packet.ts, row});
    default:
        return true;
    }
}

void spf_carried_start(spf_carried *carried, spf_trace *trace, bool keeps_packets)
{
    spf_store *store = trace->store;
    size_t count = trace->attachments.count;
    *carried = (spf_carried){.attachments = &trace->attachments,
                             .moments.store = store,
                             .facts.store = store,
                             .states.store = store,
                             .epochs = SPF_ALLOCATE(size_t, store, count),
                             .last_uses = SPF_ALLOCATE(size_t, store, count + 1)};
    spf_map epochs = {.store = store};
    size_t lost = 0;
    bool is_good = carried->epochs && carried->last_uses;
    for (size_t row = 0; is_good && row < count; row++) {
        const spf_attachment *attachment = SPF_ROW(const spf_attachment, &trace->attachments, row);
        envelope packet = envelope_of(trace, attachment);
        if (attachment->kind == SPF_ATTACHED_PERFETTO_PACKET) {
            bool is_content = packet.role == SPF_CARRIED_FACT || packet.role == SPF_CARRIED_MOMENT;
            lost += packet.role == SPF_CARRIED_UNCUT || (is_content && !keeps_packets);
            if (!keeps_packets)
                continue;
            if (packet.clears)
                is_good = spf_map_set(&epochs, attachment->source, packet.sequence, row + 1);
            carried->epochs[row] = spf_map_get(&epochs, attachment->source, packet.sequence);
        }
        is_good = is_good && file_row(carried, row, packet);
    }
    spf_map_free(&epochs);
    if (!is_good ||
        !spf_sort_stored(store, carried->moments.items, carried->moments.count, SPF_BY_KEY))
        spf_store_fail_memory(store);
    spf_trace_report(trace, &left_out, SPF_NO_DETAIL, lost, SPF_NOWHERE);
}

void spf_carried_free(spf_carried *carried)
{
    SPF_FREE(carried->moments);
    SPF_FREE(carried->facts);
    SPF_FREE(carried->states);
    spf_store_free(carried->facts.store, carried->epochs);
    spf_store_free(carried->facts.store, carried->last_uses);
}

static size_t first_moment_from(const spf_carried *self, int64_t ts)
{
    return spf_first_keyed_from(self->moments.items, self->moments.count, ts);
}

static spf_keyed use_row(spf_carried *self, size_t row)
{
    size_t *last = &self->last_uses[self->epochs[row]];
    *last = SPF_MAX(*last, row);
    return (spf_keyed){(int64_t)row, row};
}

void spf_carried_pick(spf_carried *carried, int64_t start, int64_t end, spf_rows *picked)
{
    spf_store *store = picked->store;
    size_t first = first_moment_from(carried, start);
    size_t moments = SPF_MAX(first_moment_from(carried, end), first) - first;
    spf_keyed *rows = store->has_failed
                          ? NULL
                          : SPF_ALLOCATE(spf_keyed, store,
                                         moments + carried->facts.count + carried->states.count);
    size_t count = 0;
    for (size_t i = first; rows && i < SPF_MIN(first + moments, carried->moments.count); i++)
        rows[count++] = use_row(carried, SPF_AT(carried->moments, i)->value);
    for (size_t i = 0; rows && i < carried->facts.count; i++)
        rows[count++] = use_row(carried, *SPF_AT(carried->facts, i));
    for (size_t i = 0; rows && i < carried->states.count; i++) {
        size_t row = *SPF_AT(carried->states, i);
        if (row < carried->last_uses[carried->epochs[row]])
            rows[count++] = use_row(carried, row);
    }
    if (!rows || !spf_sort_stored(store, rows, count, SPF_BY_KEY))
        spf_store_fail_memory(store);
    for (size_t i = 0; i < count; i++) {
        size_t row = rows[i].value;
        carried->last_uses[carried->epochs[row]] = 0;
        spf_copy_rows(picked, carried->attachments, row, row + 1, sizeof(spf_attachment));
    }
    spf_store_free(store, rows);
}

void spf_cut_attachments(spf_trace *trace, bool keeps_packets, int64_t start, int64_t end)
{
    spf_carried carried;
    spf_rows picked = {.store = trace->store};
    spf_carried_start(&carried, trace, keeps_packets);
    spf_carried_pick(&carried, start, end, &picked);
    spf_carried_free(&carried);
    spf_rows_free(&trace->attachments);
    trace->attachments = picked;
}
