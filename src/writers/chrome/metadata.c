#include "writers/chrome/events.h"
#include "writers/chrome/fields.h"

static void begin_event(const spf_chrome_plan *plan, spf_buffer *out, spf_chrome_head head,
                        const char *name, const char *first_key)
{
    spf_buffer_add(out, spf_chrome_head_text(plan, head));
    spf_buffer_printf(out, ",\"ph\":\"M\",\"name\":\"%s\",\"args\":{\"%s\":", name, first_key);
}

static void add_text_event(const spf_chrome_plan *plan, spf_buffer *out, spf_chrome_head head,
                           const char *name, const char *key, spf_name value)
{
    if (!value)
        return;
    begin_event(plan, out, head, name, key);
    spf_chrome_add_name(plan, out, SPF_TEXT(""), value);
    spf_buffer_add(out, SPF_TEXT("}}"));
}

static void add_order_event(const spf_chrome_plan *plan, spf_buffer *out, spf_chrome_head head,
                            const char *name, int32_t order)
{
    if (!order)
        return;
    begin_event(plan, out, head, name, "sort_index");
    spf_buffer_printf(out, "%d}}", order);
}

static void add_owner(const spf_track *track, spf_buffer *out)
{
    const char *owner = track->thread ? "thread" : track->process ? "process" : "global";
    if (track->parent)
        spf_buffer_printf(out, ",\"owner\":%u", track->parent);
    else
        spf_buffer_printf(out, ",\"owner\":\"%s\"", owner);
}

static void add_declaration(const spf_chrome_plan *plan, uint32_t index, spf_buffer *out)
{
    const spf_track *track = &plan->trace->tracks.items[index];
    begin_event(plan, out, spf_chrome_owner_head(plan, track), "spf_track", "id");
    spf_chrome_add_number(out, SPF_TEXT(""), index);
    add_owner(track, out);
    spf_chrome_add_name(plan, out, SPF_TEXT(",\"name\":"), track->name);
    if (track->kind == SPF_TRACK_COUNTER)
        spf_buffer_add(out, SPF_TEXT(",\"counter\":true"));
    if (track->unit)
        spf_chrome_add_name(plan, out, SPF_TEXT(",\"unit\":"), track->unit);
    if (track->cpu != SPF_NO_CPU)
        spf_chrome_add_number(out, SPF_TEXT(",\"cpu\":"), track->cpu);
    if (track->order)
        spf_chrome_add_number(out, SPF_TEXT(",\"order\":"), track->order);
    if (track->role != SPF_ROLE_PLAIN) {
        spf_chrome_add_number(out, SPF_TEXT(",\"role\":"), track->role);
        spf_chrome_add_name(plan, out, SPF_TEXT(",\"label\":"), track->label);
    }
    spf_buffer_add(out, SPF_TEXT("}}"));
}

static void add_tracks(const spf_chrome_plan *plan, spf_buffer *out)
{
    bool any_is_global = false;
    for (uint32_t i = 1; i < plan->trace->tracks.count; i++) {
        spf_store_touch(plan->trace->store);
        const spf_track *track = &plan->trace->tracks.items[i];
        if (!plan->tracks[i].is_declared)
            continue;
        add_declaration(plan, i, out);
        /* No kernel line need name a thread whose only spans are here. */
        const spf_thread *thread = &plan->trace->threads.items[track->thread];
        if (track->thread && !thread->track && !thread->process && track->first_lane == i)
            add_text_event(plan, out, plan->thread_heads[track->thread], "thread_name", "name",
                           thread->name);
        any_is_global |= !track->process && !track->thread;
    }
    if (any_is_global) {
        begin_event(plan, out, plan->process_heads[0], "process_name", "name");
        spf_buffer_add(out, SPF_TEXT("\"Global\"},\"spf_skip\":true}"));
    }
}

void spf_chrome_add_metadata(const spf_chrome_plan *plan, spf_buffer *out)
{
    const spf_trace *trace = plan->trace;
    for (size_t i = 1; i < trace->processes.count; i++) {
        const spf_process *process = &trace->processes.items[i];
        spf_chrome_head head = plan->process_heads[i];
        add_text_event(plan, out, head, "process_name", "name", process->name);
        add_text_event(plan, out, head, "process_labels", "labels", process->labels);
        add_order_event(plan, out, head, "process_sort_index", process->order);
    }
    for (size_t i = 1; i < trace->threads.count; i++) {
        const spf_thread *thread = &trace->threads.items[i];
        /* Kernel lines name these, and here each would get a process that it does not have. */
        if (!thread->track && (!thread->process || thread->is_idle))
            continue;
        add_text_event(plan, out, plan->thread_heads[i], "thread_name", "name", thread->name);
        add_order_event(plan, out, plan->thread_heads[i], "thread_sort_index", thread->order);
    }
    for (size_t i = 0; i < plan->ids.stand_ins.count; i++) {
        spf_keyed pair = plan->ids.stand_ins.items[i];
        spf_buffer_printf(
            out, ",\n{\"ph\":\"M\",\"name\":\"spf_id\",\"args\":{\"stand_in\":%lld,\"id\":%lld}}",
            (long long)pair.key, (long long)pair.value);
    }
    add_tracks(plan, out);
}
