#include "writers/chrome/plan.h"

#include "model/json_text.h"
#include "writers/chrome/arrows.h"
#include "writers/ftrace/kernel_lines.h"
#include "writers/time_range.h"

#define SECOND 1000000000

/* Viewers read microseconds as doubles, which hold nanoseconds up to about here. */
#define LAST_EXACT_TIME ((int64_t)1 << 51)

static const spf_id_rules id_rules = {.lowest = 1, .highest = INT32_MAX, .needs_pid = true};

static spf_chrome_form span_form(const spf_trace *trace, const spf_span *span)
{
    const spf_track *track = &trace->tracks.items[span->track];
    if (track->first_lane != span->track)
        return SPF_CHROME_ASYNC;
    if (track->kind == SPF_TRACK_THREAD)
        return SPF_CHROME_STACK;
    bool is_scoped_instant =
        span->flags & SPF_SPAN_INSTANT && !track->thread && !track->parent &&
        spf_text_equals(spf_trace_text(trace, track->name), SPF_TEXT("Instants"));
    return is_scoped_instant ? SPF_CHROME_INSTANTS : SPF_CHROME_ASYNC;
}

/* Notes each track's form, and says whether any span needs more than whole microseconds. */
static bool survey_spans(spf_chrome_plan *plan, bool *has_nanoseconds)
{
    spf_cursor cursor = {.rows = &plan->trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(const spf_span, &cursor));) {
        spf_chrome_track *track = &plan->tracks[span->track];
        if (track->form != SPF_CHROME_STACK && track->form != SPF_CHROME_ASYNC)
            track->form = (uint8_t)span_form(plan->trace, span);
        if (!*has_nanoseconds)
            *has_nanoseconds = span->ts % 1000 || (span->dur > 0 && span->dur % 1000);
        if (span->dur != SPF_OPEN || track->form != SPF_CHROME_STACK)
            continue;
        track->has_open_spans = true;
        if (!spf_map_set(&plan->open_starts, span->track, (uint64_t)span->ts, 1))
            return false;
    }
    return true;
}

static int64_t choose_shift(const spf_trace *trace, bool has_nanoseconds)
{
    int64_t first = spf_first_row_time(trace);
    if (first >= 0 && (!has_nanoseconds || trace->end < LAST_EXACT_TIME))
        return 0;
    return (first / SECOND - (first % SECOND < 0)) * SECOND;
}

static bool is_one_word(spf_text label)
{
    for (size_t i = 0; i < label.length; i++)
        if ((uint8_t)label.data[i] <= ' ' || strchr("=<\x7F", label.data[i]))
            return false;
    return true;
}

static spf_chrome_form counter_form(const spf_trace *trace, const spf_track *track)
{
    bool fits = spf_ftrace_is_kernel_counter(track) &&
                (!spf_ftrace_has_label(track) || is_one_word(spf_trace_text(trace, track->label)));
    return fits ? SPF_CHROME_KERNEL : SPF_CHROME_COUNTER;
}

/* Perfetto reads 32 bits of a labelled counter from text. */
static bool fits_kernel_text(const spf_track *track, const spf_counter *sample)
{
    if (sample->is_real)
        return sample->real >= 0 && sample->real <= INT32_MAX &&
               sample->real == (double)(int32_t)sample->real;
    return !spf_ftrace_has_label(track) || (sample->integer >= 0 && sample->integer <= INT32_MAX);
}

static void survey_counters(spf_chrome_plan *plan)
{
    spf_cursor cursor = {.rows = &plan->trace->counters};
    for (const spf_counter *sample; (sample = SPF_NEXT(const spf_counter, &cursor));) {
        const spf_track *track = &plan->trace->tracks.items[sample->track];
        uint8_t *form = &plan->tracks[sample->track].form;
        if (*form == SPF_CHROME_UNUSED)
            *form = (uint8_t)counter_form(plan->trace, track);
        if (*form == SPF_CHROME_KERNEL && !fits_kernel_text(track, sample))
            *form = SPF_CHROME_COUNTER;
    }
}

/* Readers join a C event's name and key with a space, and ours adds none for an empty key. */
static void split_counter_name(spf_text whole, spf_text *name, spf_text *key)
{
    const char *space = memrchr(whole.data, ' ', whole.length);
    *name = space ? spf_text_between(whole.data, space) : whole;
    *key = spf_text_after(whole, name->length + (space != NULL));
}

/* Whether a C event says all that there is to say of the track. */
static bool is_plain_counter(const spf_trace *trace, const spf_track *track)
{
    spf_text name = spf_trace_text(trace, track->name);
    return track->process && !track->thread && !track->parent && !track->unit && !track->order &&
           track->cpu == SPF_NO_CPU && track->role == SPF_ROLE_PLAIN && name.length &&
           spf_trim(name).length == name.length;
}

static bool choose_declarations(spf_chrome_plan *plan)
{
    const spf_trace *trace = plan->trace;
    spf_map counter_names = {.store = trace->store};
    bool succeeded = true;
    for (uint32_t i = 1; i < trace->tracks.count; i++) {
        const spf_track *track = SPF_AT(trace->tracks, i);
        spf_chrome_form form = plan->tracks[i].form;
        plan->has_async_spans |= form == SPF_CHROME_ASYNC;
        plan->has_kernel_counters |= form == SPF_CHROME_KERNEL;
        if (form == SPF_CHROME_UNUSED || form == SPF_CHROME_STACK || form == SPF_CHROME_KERNEL)
            continue;
        if (form == SPF_CHROME_COUNTER && is_plain_counter(trace, track) &&
            !spf_map_get(&counter_names, track->process, track->name)) {
            succeeded &= spf_map_set(&counter_names, track->process, track->name, 1);
            continue;
        }
        for (uint32_t up = spf_chrome_named_lane(trace, i); up && !plan->tracks[up].is_declared;
             up = trace->tracks.items[up].parent)
            plan->tracks[up].is_declared = true;
    }
    spf_map_free(&counter_names);
    return succeeded;
}

/* The source is in the buffer, which may move. */
static void repeat_head(spf_chrome_plan *plan, spf_chrome_head head)
{
    char *at = spf_buffer_reserve(&plan->heads, head.length);
    if (at)
        spf_buffer_advance(&plan->heads, spf_put_text(at, spf_chrome_head_text(plan, head)));
}

static spf_chrome_head head_since(const spf_chrome_plan *plan, size_t start)
{
    return (spf_chrome_head){start, plan->heads.length - start};
}

static void make_owner_heads(spf_chrome_plan *plan)
{
    const spf_trace *trace = plan->trace;
    spf_buffer *heads = &plan->heads;
    for (size_t i = 0; i < trace->processes.count; i++) {
        size_t start = heads->length;
        spf_buffer_printf(heads, ",\n{\"pid\":%lld", (long long)plan->ids.pids[i]);
        plan->process_heads[i] = head_since(plan, start);
    }
    plan->thread_heads[0] = plan->process_heads[0];
    for (size_t i = 1; i < trace->threads.count; i++) {
        size_t start = heads->length;
        const spf_thread *thread = &trace->threads.items[i];
        spf_thread_ids ids = plan->ids.threads[i];
        if (thread->process)
            repeat_head(plan, plan->process_heads[thread->process]);
        else
            spf_buffer_printf(heads, ",\n{\"pid\":%lld,\"spf_pid\":null", (long long)ids.pid);
        spf_buffer_printf(heads, ",\"tid\":%lld", (long long)ids.tid);
        if (thread->tid == SPF_NO_ID)
            spf_buffer_add(heads, SPF_TEXT(",\"spf_tid\":null"));
        plan->thread_heads[i] = head_since(plan, start);
    }
}

static void add_counter_head(spf_chrome_plan *plan, const spf_string *whole)
{
    spf_text name;
    spf_text key;
    split_counter_name(spf_string_text(whole), &name, &key);
    spf_buffer_add(&plan->heads, SPF_TEXT(",\"ph\":\"C\",\"name\":"));
    spf_json_add_string(&plan->heads, name, whole->traits);
    spf_buffer_add(&plan->heads, SPF_TEXT(",\"args\":{"));
    spf_json_add_string(&plan->heads, key, whole->traits);
    spf_buffer_add_char(&plan->heads, ':');
}

static void make_track_head(spf_chrome_plan *plan, uint32_t index)
{
    const spf_track *track = SPF_AT(plan->trace->tracks, index);
    spf_chrome_form form = plan->tracks[index].form;
    uint32_t lane = spf_chrome_named_lane(plan->trace, index);
    size_t start = plan->heads.length;
    repeat_head(plan, spf_chrome_owner_head(plan, track));
    if (form != SPF_CHROME_STACK && plan->tracks[lane].is_declared)
        spf_buffer_printf(&plan->heads, ",\"spf_track\":%u", lane);
    if (form == SPF_CHROME_INSTANTS)
        spf_buffer_printf(&plan->heads, ",\"s\":\"%c\"", track->process ? 'p' : 'g');
    if (track->category) {
        spf_buffer_add(&plan->heads, SPF_TEXT(",\"cat\":"));
        spf_json_add_name(&plan->heads, spf_trace_string(plan->trace, track->category));
    }
    if (form == SPF_CHROME_COUNTER)
        add_counter_head(plan, spf_trace_string(plan->trace, track->name));
    plan->tracks[index].head = head_since(plan, start);
}

spf_status spf_chrome_plan_make(spf_chrome_plan *plan, spf_trace *trace, spf_error *error)
{
    *plan = (spf_chrome_plan){
        .trace = trace,
        .open_starts.store = trace->store,
        .heads.store = trace->store,
        .tracks = spf_store_allocate(trace->store, trace->tracks.count, sizeof *plan->tracks),
        .process_heads = calloc(trace->processes.count, sizeof *plan->process_heads),
        .thread_heads = calloc(trace->threads.count, sizeof *plan->thread_heads),
    };
    SPF_TRY(spf_export_ids_assign(&plan->ids, trace, id_rules, error));
    bool has_nanoseconds = false;
    if (!plan->tracks || !plan->process_heads || !plan->thread_heads ||
        !survey_spans(plan, &has_nanoseconds))
        return spf_fail_memory(error);
    survey_counters(plan);
    plan->shift = choose_shift(trace, has_nanoseconds);
    if (!choose_declarations(plan) || !spf_chrome_list_arrows(plan, trace))
        return spf_fail_memory(error);
    make_owner_heads(plan);
    for (uint32_t i = 1; i < trace->tracks.count; i++)
        if (plan->tracks[i].form != SPF_CHROME_UNUSED)
            make_track_head(plan, i);
    return plan->heads.failed ? spf_fail_memory(error) : SPF_OK;
}

void spf_chrome_plan_free(spf_chrome_plan *plan)
{
    spf_export_ids_free(&plan->ids);
    spf_store_free(plan->trace->store, plan->tracks);
    spf_map_free(&plan->open_starts);
    free(plan->process_heads);
    free(plan->thread_heads);
    spf_buffer_free(&plan->heads);
    spf_store_free(plan->trace->store, plan->listed_arrows);
}
