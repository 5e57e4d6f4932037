#include "model/splitter.h"

#include "model/tables.h"

enum {
    SPANS,
    MOMENTS = SPF_TIMED_TABLES, /* carried packets, which count as rows but lie in no such table */
};

static const struct {
    size_t offset;
    size_t row_size;
} timed_tables[SPF_TIMED_TABLES] = {
    [SPANS] = {offsetof(spf_trace, spans), sizeof(spf_span)},
    {offsetof(spf_trace, counters), sizeof(spf_counter)},
    {offsetof(spf_trace, sched), sizeof(spf_sched)},
    {offsetof(spf_trace, states), sizeof(spf_state)},
    {offsetof(spf_trace, wakeups), sizeof(spf_wakeup)},
    {offsetof(spf_trace, events), sizeof(spf_event)},
};

static spf_rows *table_of(spf_trace *trace, size_t table)
{
    return (void *)((char *)trace + timed_tables[table].offset);
}

/* Every row type starts with its time, which in a packed row is not aligned. */
static int64_t time_at(const spf_splitter *self, size_t table, size_t row)
{
    if (table == MOMENTS)
        return row < self->carried.moments.count ? SPF_AT(self->carried.moments, row)->key
                                                 : INT64_MAX;
    const spf_rows *rows = table_of(self->whole, table);
    int64_t ts = INT64_MAX;
    if (row < rows->count)
        memcpy(&ts, spf_rows_at(rows, row, timed_tables[table].row_size), sizeof ts);
    return ts;
}

/* The search widens from the part's own rows, so that it pages in few others. */
static size_t first_row_from(const spf_splitter *self, size_t table, int64_t ts)
{
    size_t low = ts > self->window.start ? self->next[table] : 0;
    size_t high = low;
    for (size_t step = 1; time_at(self, table, high) < ts; step *= 2) {
        low = high + 1;
        high += step;
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (time_at(self, table, middle) < ts)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t spf_splitter_next_time(const spf_splitter *splitter, int64_t ts)
{
    int64_t earliest = INT64_MAX;
    for (size_t i = 0; i <= MOMENTS; i++) {
        int64_t next = time_at(splitter, i, first_row_from(splitter, i, ts));
        earliest = SPF_MIN(earliest, next);
    }
    return earliest;
}

size_t spf_splitter_rows_before(const spf_splitter *splitter, int64_t ts)
{
    size_t count = 0;
    for (size_t i = 0; i <= MOMENTS; i++)
        count += first_row_from(splitter, i, ts);
    return count;
}

int64_t spf_splitter_time_of_row(const spf_splitter *splitter, size_t number)
{
    size_t taken = 0;
    for (size_t i = 0; i <= MOMENTS; i++)
        taken += splitter->next[i];
    int64_t low = SPF_MAX(splitter->window.start, -INT64_MAX);
    int64_t high = INT64_MAX;
    for (size_t i = 0; i <= MOMENTS; i++) {
        int64_t bound = time_at(splitter, i, splitter->next[i] + number - SPF_MIN(number, taken));
        high = SPF_MIN(high, bound);
    }
    /* It is the latest time that has no more than `number` rows before it. */
    while (low < high) {
        int64_t middle = high - (int64_t)(((uint64_t)high - (uint64_t)low) / 2);
        if (spf_splitter_rows_before(splitter, middle) <= number)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static bool list_flows(spf_splitter *self)
{
    const spf_trace *whole = self->whole;
    if (!whole->flows.count)
        return true;
    self->first_flows = SPF_ALLOCATE(size_t, whole->store, whole->spans.count);
    self->next_flows = SPF_ALLOCATE(size_t, whole->store, whole->flows.count);
    if (!self->first_flows || !self->next_flows)
        return false;
    for (size_t row = whole->flows.count; row-- > 0;) {
        const spf_flow *flow = SPF_ROW(const spf_flow, &whole->flows, row);
        size_t *first = &self->first_flows[SPF_MAX(flow->from, flow->to)];
        self->next_flows[row] = *first;
        *first = row + 1;
    }
    return true;
}

spf_status spf_splitter_start(spf_splitter *splitter, spf_trace *whole, bool keeps_packets,
                              spf_error *error)
{
    spf_carried carried;
    spf_carried_start(&carried, whole, keeps_packets);
    *splitter = (spf_splitter){
        .whole = whole,
        .carried = carried,
        .part = spf_trace_borrow(whole),
        .window = {.start = INT64_MIN, .end = INT64_MAX, .capture_end = INT64_MAX},
        .origins.store = whole->store,
    };
    if (!splitter->part || !spf_window_prepare(&splitter->window, whole) ||
        !spf_owners_start(&splitter->owners, whole) || !list_flows(splitter))
        return spf_fail_memory(error);
    return spf_store_status(whole->store, error);
}

void spf_splitter_free(spf_splitter *splitter)
{
    if (splitter->part)
        splitter->whole->names = splitter->part->names;
    spf_trace_free_borrower(splitter->part);
    spf_window_free(&splitter->window);
    spf_owners_free(&splitter->owners);
    spf_carried_free(&splitter->carried);
    SPF_FREE(splitter->origins);
    spf_store_free(splitter->whole->store, splitter->first_flows);
    spf_store_free(splitter->whole->store, splitter->next_flows);
}

/* Leaves the part with no flows or attachments, and with the whole's numbers for its owners. */
static void take_rows_before(spf_splitter *self, int64_t end)
{
    spf_trace *part = self->part;
    if (self->is_installed)
        spf_owners_uninstall(&self->owners, part);
    self->is_installed = false;
    spf_rows_truncate(&part->flows, 0, sizeof(spf_flow));
    spf_rows_truncate(&part->attachments, 0, sizeof(spf_attachment));
    for (size_t i = 0; i < SPF_TIMED_TABLES; i++) {
        spf_rows *rows = table_of(part, i);
        size_t row_size = timed_tables[i].row_size;
        size_t held = self->next[i] + (rows->count - self->entered[i]);
        size_t wanted = first_row_from(self, i, end);
        if (wanted < held)
            spf_rows_truncate(rows, rows->count - (held - wanted), row_size);
        else
            spf_copy_rows(rows, table_of(self->whole, i), held, wanted, row_size);
    }
}

static size_t origin_of(const spf_splitter *self, size_t row)
{
    size_t entered = self->entered[SPANS];
    return row < entered ? self->origins.items[row] : self->next[SPANS] + (row - entered);
}

/* Turns a row of the whole's spans, from before the part's end, into the part's if it has it. */
static bool find_span(const spf_splitter *self, uint64_t *row)
{
    size_t low = 0;
    size_t high = self->entered[SPANS];
    if (*row >= self->next[SPANS]) {
        *row = high + (*row - self->next[SPANS]);
        return true;
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (self->origins.items[middle] < *row)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_there = low < self->entered[SPANS] && self->origins.items[low] == *row;
    *row = low;
    return is_there;
}

static void take_flows(spf_splitter *self)
{
    spf_trace *part = self->part;
    self->new_flows = 0;
    for (size_t row = 0; self->first_flows && row < part->spans.count; row++) {
        bool is_new = SPF_ROW(const spf_span, &part->spans, row)->ts >= self->window.start;
        for (size_t link = self->first_flows[origin_of(self, row)]; link;
             link = self->next_flows[link - 1]) {
            spf_flow flow = *SPF_ROW(const spf_flow, &self->whole->flows, link - 1);
            spf_flow *added = find_span(self, &flow.from) && find_span(self, &flow.to)
                                  ? SPF_APPEND(spf_flow, &part->flows)
                                  : NULL;
            if (added)
                *added = flow;
            self->new_flows += added && is_new;
        }
    }
}

spf_status spf_splitter_fill(spf_splitter *splitter, int64_t end, spf_error *error)
{
    spf_trace *part = splitter->part;
    take_rows_before(splitter, end);
    SPF_TRY(spf_store_status(part->store, error));
    take_flows(splitter);
    spf_carried_pick(&splitter->carried, splitter->window.start, end, &part->attachments);
    spf_owners_add_used(&splitter->owners, part);
    SPF_TRY(spf_store_status(part->store, error));
    spf_owners_install(&splitter->owners, part);
    splitter->is_installed = true;
    part->start = SPF_MAX(splitter->whole->start, splitter->window.start);
    part->end = SPF_MAX(SPF_MIN(splitter->whole->end, end), part->start);
    return spf_store_status(part->store, error);
}

spf_status spf_splitter_advance(spf_splitter *splitter, int64_t start, spf_error *error)
{
    spf_trace *part = splitter->part;
    take_rows_before(splitter, start + 1);
    size_t next[MOMENTS + 1];
    for (size_t i = 0; i <= MOMENTS; i++)
        next[i] = first_row_from(splitter, i, start + 1);
    splitter->window.start = start;

    size_t kept = 0;
    for (size_t row = 0; row < part->spans.count; row++) {
        const spf_span *span = SPF_ROW(const spf_span, &part->spans, row);
        if (!spf_window_reaches(&splitter->window, span->ts, span->dur))
            continue;
        if (!SPF_EXTEND(splitter->origins, kept + 1))
            return spf_fail_memory(error);
        splitter->origins.items[kept++] = origin_of(splitter, row);
    }
    spf_window_apply(&splitter->window, part);
    for (size_t i = 0; i < SPF_TIMED_TABLES; i++)
        splitter->entered[i] = table_of(part, i)->count;
    memcpy(splitter->next, next, sizeof next);
    return spf_store_status(part->store, error);
}
