/* Loading and dumping traces for tests. */
#include <inttypes.h>

#include "base/number.h"
#include "support/kept.h"
#include "support/support.h"

static void release_trace(void *trace)
{
    spf_trace_free(trace);
}

spf_trace *load_files(const char *const *paths, size_t count, const spf_load_options *options)
{
    const spf_load_options everything = {.needs = SPF_NEED_ALL | SPF_NEED_STATES};
    spf_trace *trace = NULL;
    spf_error error;
    if (spf_trace_load(paths, count, options ? options : &everything, &trace, &error) != SPF_OK)
        cr_assert_fail("%s", error.message);
    return keep_until_exit(trace, release_trace);
}

spf_trace *load_file(const char *path)
{
    return load_files(&path, 1, NULL);
}

spf_trace *load_text(const char *contents)
{
    return load_file(write_scratch("capture", spf_text_of(contents)));
}

static const char *text_of(const spf_trace *trace, spf_name name)
{
    return spf_trace_string(trace, name)->data;
}

static void add_number(spf_buffer *out, int64_t value, int64_t unknown, const char *after)
{
    if (value == unknown)
        spf_buffer_printf(out, "-%s", after);
    else
        spf_buffer_printf(out, "%" PRId64 "%s", value, after);
}

static void add_stretch(spf_buffer *out, int64_t ts, int64_t dur)
{
    spf_buffer_printf(out, "%" PRId64 " ", ts);
    add_number(out, dur, SPF_OPEN, " ");
}

static void add_tid(spf_buffer *out, const spf_trace *trace, uint32_t thread, const char *after)
{
    add_number(out, trace->threads.items[thread].tid, SPF_NO_ID, after);
}

static void add_real(spf_buffer *out, double value)
{
    char text[SPF_NUMBER_ROOM];
    spf_buffer_add(out, spf_text_between(text, spf_put_real(text, value)));
}

static void add_state(spf_buffer *out, spf_task_state state)
{
    char text[SPF_STATE_ROOM];
    spf_text letters = spf_text_between(text, spf_put_state(text, state));
    spf_buffer_add(out, letters.length ? letters : SPF_TEXT("-"));
    spf_buffer_add_char(out, '\n');
}

static void add_value(spf_buffer *out, const spf_arg *arg)
{
    switch (arg->type) {
    case SPF_ARG_NULL:
        spf_buffer_printf(out, "null");
        break;
    case SPF_ARG_BOOL:
        spf_buffer_printf(out, "%s", arg->integer ? "true" : "false");
        break;
    case SPF_ARG_INT:
        spf_buffer_printf(out, "%" PRId64, arg->integer);
        break;
    case SPF_ARG_UINT:
        spf_buffer_printf(out, "%" PRIu64, arg->natural);
        break;
    case SPF_ARG_POINTER:
        spf_buffer_printf(out, "0x%" PRIx64, arg->natural);
        break;
    case SPF_ARG_REAL:
        add_real(out, arg->real);
        break;
    case SPF_ARG_BYTES:
        for (size_t i = 0; i < arg->text.length; i++)
            spf_buffer_printf(out, "%02x", (uint8_t)arg->text.data[i]);
        break;
    default:
        spf_buffer_add(out, arg->text);
    }
}

static void end_with_args(spf_buffer *out, const spf_trace *trace, spf_args args)
{
    bool has_any = false;
    for (spf_arg arg; spf_args_next(&args, trace->strings, &arg); has_any = true) {
        spf_buffer_printf(out, "%s%s=", has_any ? ", " : " {", text_of(trace, arg.key));
        add_value(out, &arg);
    }
    spf_buffer_printf(out, "%s\n", has_any ? "}" : "");
}

const char *dump_spans(const spf_trace *trace)
{
    spf_buffer out = {0};
    spf_cursor cursor = {.rows = &trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(spf_span, &cursor));) {
        const spf_track *track = &trace->tracks.items[span->track];
        add_stretch(&out, span->ts, span->dur);
        add_number(&out, span->self, SPF_OPEN, " ");
        spf_buffer_printf(&out, "d%u ", (unsigned)span->depth);
        add_number(&out, trace->processes.items[track->process].pid, SPF_NO_ID, "/");
        add_tid(&out, trace, track->thread, " ");
        if (track->kind != SPF_TRACK_THREAD)
            spf_buffer_printf(&out, "<%s> ", text_of(trace, track->name));
        if (span->category)
            spf_buffer_printf(&out, "%s:", text_of(trace, span->category));
        spf_buffer_add(&out, spf_trace_text(trace, span->name));
        if (span->flags & SPF_SPAN_UNCERTAIN)
            spf_buffer_add_char(&out, '?');
        end_with_args(&out, trace, span->args);
    }
    return keep_text(&out);
}

const char *dump_flows(const spf_trace *trace)
{
    spf_buffer out = {0};
    spf_cursor cursor = {.rows = &trace->flows};
    for (const spf_flow *flow; (flow = SPF_NEXT(spf_flow, &cursor));) {
        const spf_span *from = SPF_ROW(spf_span, &trace->spans, flow->from);
        const spf_span *to = SPF_ROW(spf_span, &trace->spans, flow->to);
        spf_buffer_printf(&out, "%s@%" PRId64 " -> %s@%" PRId64 "\n", text_of(trace, from->name),
                          from->ts, text_of(trace, to->name), to->ts);
    }
    return keep_text(&out);
}

const char *dump_counters(const spf_trace *trace)
{
    spf_buffer out = {0};
    spf_cursor cursor = {.rows = &trace->counters};
    for (const spf_counter *row; (row = SPF_NEXT(spf_counter, &cursor));) {
        const spf_track *track = &trace->tracks.items[row->track];
        spf_buffer_printf(&out, "%" PRId64 " %s=", row->ts, text_of(trace, track->name));
        if (row->is_real)
            add_real(&out, row->real);
        else
            spf_buffer_printf(&out, "%" PRId64, row->integer);
        if (track->process)
            spf_buffer_printf(&out, " pid %" PRId64, trace->processes.items[track->process].pid);
        if (track->cpu != SPF_NO_CPU)
            spf_buffer_printf(&out, " cpu %u", track->cpu);
        spf_buffer_add_char(&out, '\n');
    }
    return keep_text(&out);
}

const char *dump_sched(const spf_trace *trace)
{
    spf_buffer out = {0};
    spf_cursor cursor = {.rows = &trace->sched};
    for (const spf_sched *row; (row = SPF_NEXT(spf_sched, &cursor));) {
        add_stretch(&out, row->ts, row->dur);
        spf_buffer_printf(&out, "cpu %u ", row->cpu);
        add_tid(&out, trace, row->thread, " ");
        add_state(&out, row->end_state);
    }
    return keep_text(&out);
}

const char *dump_wakeups(const spf_trace *trace)
{
    spf_buffer out = {0};
    spf_cursor cursor = {.rows = &trace->wakeups};
    for (const spf_wakeup *row; (row = SPF_NEXT(spf_wakeup, &cursor));) {
        spf_buffer_printf(&out, "%" PRId64 " cpu %u ", row->ts, row->cpu);
        add_tid(&out, trace, row->waker, " -> ");
        add_tid(&out, trace, row->thread, "\n");
    }
    return keep_text(&out);
}

const char *dump_states(const spf_trace *trace)
{
    spf_buffer out = {0};
    spf_cursor cursor = {.rows = &trace->states};
    for (const spf_state *row; (row = SPF_NEXT(spf_state, &cursor));) {
        add_stretch(&out, row->ts, row->dur);
        add_tid(&out, trace, row->thread, " ");
        add_state(&out, row->state);
    }
    return keep_text(&out);
}

const char *dump_events(const spf_trace *trace)
{
    spf_buffer out = {0};
    spf_cursor cursor = {.rows = &trace->events};
    for (const spf_event *row; (row = SPF_NEXT(spf_event, &cursor));) {
        spf_buffer_printf(&out, "%" PRId64 " cpu ", row->ts);
        add_number(&out, row->cpu, SPF_NO_CPU, " ");
        add_tid(&out, trace, row->thread, " ");
        spf_buffer_add(&out, spf_trace_text(trace, row->name));
        end_with_args(&out, trace, row->args);
    }
    return keep_text(&out);
}

const char *dump_threads(const spf_trace *trace)
{
    spf_buffer out = {0};
    for (uint32_t i = 1; i < trace->threads.count; i++) {
        const spf_thread *thread = &trace->threads.items[i];
        const spf_process *process = &trace->processes.items[thread->process];
        add_number(&out, process->pid, SPF_NO_ID, "/");
        add_tid(&out, trace, i, " ");
        spf_buffer_printf(&out, "%s/%s\n", process->name ? text_of(trace, process->name) : "-",
                          thread->name ? text_of(trace, thread->name) : "-");
    }
    return keep_text(&out);
}

uint64_t diagnostic_count(const spf_trace *trace, const char *name)
{
    uint64_t count = 0;
    for (size_t i = 0; i < spf_trace_diagnostic_count(trace); i++)
        if (strcmp(spf_trace_diagnostic(trace, i).name, name) == 0)
            count += spf_trace_diagnostic(trace, i).count;
    return count;
}

const char *diagnostic_place(const spf_trace *trace, const char *name)
{
    for (size_t i = 0; i < spf_trace_diagnostic_count(trace); i++)
        if (strcmp(spf_trace_diagnostic(trace, i).name, name) == 0)
            return spf_trace_diagnostic(trace, i).place;
    return "";
}
