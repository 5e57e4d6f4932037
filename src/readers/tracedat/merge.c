#include "readers/tracedat/merge.h"

bool spf_cpu_merge_add(spf_cpu_merge *self, struct tracecmd_input *buffer, unsigned cpu_count)
{
    for (int cpu = 0; cpu < (int)cpu_count; cpu++) {
        spf_cpu_stream added = {buffer, self->library->tracecmd_read_data(buffer, cpu), cpu};
        if (!added.next)
            continue;
        if (!SPF_PUSH(self->streams, added) || !SPF_RESERVE(self->heap, self->streams.count))
            return false;
        spf_heap_push(self->heap.items, self->heap.count++,
                      (spf_keyed){(int64_t)added.next->ts, self->streams.count - 1});
    }
    return true;
}

void spf_cpu_merge_advance(spf_cpu_merge *self)
{
    uint64_t index = self->heap.items[0].value;
    spf_cpu_stream *first = &self->streams.items[index];
    self->library->tracecmd_free_record(first->next);
    first->next = self->library->tracecmd_read_data(first->buffer, first->cpu);
    if (first->next)
        spf_heap_replace_top(self->heap.items, self->heap.count,
                             (spf_keyed){(int64_t)first->next->ts, index});
    else
        spf_heap_pop(self->heap.items, self->heap.count--);
}
