#include "round_trip/same_trace.h"

#include <inttypes.h>

#include "model/json_text.h"

/* A table as text, with a NUL after each row. */
typedef void (*lister)(const spf_trace *trace, spf_buffer *out);

typedef struct listing {
    spf_buffer text;
    SPF_ARRAY(const char *) rows; /* sorted, and then one that marks the end */
} listing;

static int compare_rows(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void sort_rows(listing *list)
{
    bool has_room = !list->text.failed;
    for (size_t at = 0; at < list->text.length; at += strlen(list->text.data + at) + 1)
        has_room = has_room && SPF_PUSH(list->rows, list->text.data + at);
    if (!has_room || !SPF_PUSH(list->rows, "(nothing)"))
        abort();
    qsort((void *)list->rows.items, list->rows.count - 1, sizeof(char *), compare_rows);
}

static void free_listing(listing *list)
{
    spf_buffer_free(&list->text);
    free((void *)list->rows.items);
}

static void add_args(const spf_trace *trace, spf_args args, spf_buffer *out)
{
    listing members = {0};
    for (spf_arg arg; spf_args_next(&args, trace->strings, &arg);) {
        spf_json_add_member(&members.text, &arg, trace->strings);
        spf_buffer_add_char(&members.text, 0);
    }
    sort_rows(&members);
    for (size_t i = 0; i + 1 < members.rows.count; i++)
        spf_buffer_printf(out, " %s", members.rows.items[i]);
    free_listing(&members);
}

static void add_name(const spf_trace *trace, const char *label, spf_name name, spf_buffer *out)
{
    spf_buffer_add(out, spf_text_of(label));
    spf_json_add_name(out, spf_trace_string(trace, name));
}

static void add_track(const spf_trace *trace, uint32_t index, spf_buffer *out)
{
    const spf_track *track = &trace->tracks.items[index];
    const spf_process *process = &trace->processes.items[track->process];
    const spf_thread *thread = &trace->threads.items[track->thread];
    if (track->process)
        spf_buffer_printf(out, " pid %" PRId64, process->pid);
    if (track->thread)
        spf_buffer_printf(out, " tid %" PRId64, thread->tid);
    add_name(trace, " process ", process->name, out);
    add_name(trace, " thread ", thread->name, out);
    add_name(trace, " track ", track->name, out);
    add_name(trace, " under ", trace->tracks.items[track->parent].name, out);
}

static void add_span(const spf_trace *trace, uint64_t row, spf_buffer *out)
{
    const spf_span *span = SPF_ROW(const spf_span, &trace->spans, row);
    spf_buffer_printf(out, "%" PRId64 " dur %" PRId64, span->ts, span->dur);
    add_name(trace, " ", span->name, out);
    add_track(trace, span->track, out);
}

static void list_spans(const spf_trace *trace, spf_buffer *out)
{
    for (size_t row = 0; row < trace->spans.count; row++) {
        const spf_span *span = SPF_ROW(const spf_span, &trace->spans, row);
        add_span(trace, row, out);
        spf_buffer_printf(out, " self %" PRId64 " depth %d instant %d", span->self, span->depth,
                          span->flags & SPF_SPAN_INSTANT);
        add_name(trace, " category ", span->category, out);
        add_args(trace, span->args, out);
        spf_buffer_add_char(out, 0);
    }
}

static void list_flows(const spf_trace *trace, spf_buffer *out)
{
    for (size_t row = 0; row < trace->flows.count; row++) {
        const spf_flow *flow = SPF_ROW(const spf_flow, &trace->flows, row);
        add_span(trace, flow->from, out);
        spf_buffer_add(out, SPF_TEXT(" -> "));
        add_span(trace, flow->to, out);
        add_name(trace, " named ", flow->name, out);
        add_name(trace, " category ", flow->category, out);
        spf_buffer_add_char(out, 0);
    }
}

static void list_counters(const spf_trace *trace, spf_buffer *out)
{
    size_t *places = calloc(trace->tracks.count, sizeof *places);
    cr_assert(places);
    for (size_t row = 0; row < trace->counters.count; row++) {
        const spf_counter *counter = SPF_ROW(const spf_counter, &trace->counters, row);
        const spf_track *track = &trace->tracks.items[counter->track];
        spf_buffer_printf(out, "%" PRId64 " #%zu cpu %d value %.21Lg", counter->ts,
                          places[counter->track]++, track->cpu,
                          counter->is_real ? counter->real : (long double)counter->integer);
        add_track(trace, counter->track, out);
        add_name(trace, " unit ", track->unit, out);
        spf_buffer_add_char(out, 0);
    }
    free(places);
}

static void list_sched(const spf_trace *trace, spf_buffer *out)
{
    for (size_t row = 0; row < trace->sched.count; row++) {
        const spf_sched *slice = SPF_ROW(const spf_sched, &trace->sched, row);
        add_name(trace, "", trace->threads.items[slice->thread].name, out);
        spf_buffer_printf(
            out, " %" PRId64 " dur %" PRId64 " cpu %d tid %" PRId64 " prio %d end %x%c", slice->ts,
            slice->dur, slice->cpu, trace->threads.items[slice->thread].tid, slice->priority,
            slice->end_state, 0);
    }
}

static void list_wakeups(const spf_trace *trace, spf_buffer *out)
{
    for (size_t row = 0; row < trace->wakeups.count; row++) {
        const spf_wakeup *wakeup = SPF_ROW(const spf_wakeup, &trace->wakeups, row);
        spf_buffer_printf(out, "%" PRId64 " cpu %d tid %" PRId64 " late %d%c", wakeup->ts,
                          wakeup->cpu, trace->threads.items[wakeup->thread].tid,
                          wakeup->follows_switch, 0);
    }
}

static void expect_same(lister table, const spf_trace *before, const spf_trace *after,
                        const char *what)
{
    listing was = {0};
    listing is = {0};
    table(before, &was.text);
    table(after, &is.text);
    sort_rows(&was);
    sort_rows(&is);
    size_t row = 0;
    while (row + 1 < SPF_MIN(was.rows.count, is.rows.count) &&
           strcmp(was.rows.items[row], is.rows.items[row]) == 0)
        row++;
    cr_expect(strcmp(was.rows.items[row], is.rows.items[row]) == 0,
              "%s: %zu rows became %zu\nwas: %.400s\nis:  %.400s", what, was.rows.count - 1,
              is.rows.count - 1, was.rows.items[row], is.rows.items[row]);
    free_listing(&was);
    free_listing(&is);
}

void expect_round_trip(const spf_writer *writer, spf_trace *trace, const char *what)
{
    static const struct {
        const char *name;
        lister list;
    } tables[] = {{"spans", list_spans},
                  {"flows", list_flows},
                  {"counters", list_counters},
                  {"sched", list_sched},
                  {"wakeups", list_wakeups}};
    const spf_trace *read_back = load_file(write_with(writer, trace, 2));
    for (size_t i = 0; i < SPF_COUNT(tables); i++)
        expect_same(tables[i].list, trace, read_back,
                    format("%s as %s, %s", what, writer->name, tables[i].name));
}
