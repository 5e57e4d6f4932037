#include "writers/ftrace/lines.h"

#include <math.h>

#include "base/utf8.h"

/* The kernel's columns. */
#define NAME_WIDTH 16
#define ID_WIDTH 5

/* Either would change where an HTML script ends, and Perfetto stops at the first in any text. */
static bool is_markup(spf_text text)
{
    return spf_starts_like(text, "</script") || spf_starts_like(text, "<!--");
}

/* Readers allow a bracket before a digit only in such a name as the kernel could have printed. */
static bool may_pass_for_cpu(spf_text rest, spf_text name)
{
    return rest.length > 1 && spf_is_digit(rest.data[1]) &&
           (name.length >= NAME_WIDTH || memchr(name.data, ':', name.length));
}

static int harmless(spf_text rest, spf_text whole, spf_ftrace_place place, bool follows_id)
{
    char c = rest.data[0];
    if (c == ' ' || spf_control_length(rest))
        return place >= SPF_IN_WORD ? '_' : ' ';
    switch (c) {
    case '<':
        return is_markup(rest) ? '{' : c;
    case '|':
        return place == SPF_IN_MARKER_FIELD ? ':' : c;
    case '=':
        return place == SPF_IN_TASK_NAME || place == SPF_IN_WORD ? '_' : c;
    case '[':
        return place == SPF_IN_TASK_NAME && (follows_id || may_pass_for_cpu(rest, whole)) ? '{' : c;
    default:
        return c;
    }
}

char *spf_ftrace_put_risky(spf_ftrace_pen *pen, char *at, spf_text text, spf_ftrace_place place)
{
    bool changed = false;
    bool follows_id = false;
    for (size_t i = 0; i < text.length; i++) {
        follows_id |= i > 0 && text.data[i - 1] == '-' && spf_is_digit(text.data[i]);
        spf_text rest = spf_text_after(text, i);
        char c = (char)harmless(rest, text, place, follows_id);
        changed |= c != text.data[i];
        if (pen->style->in_json && (c == '"' || c == '\\'))
            *at++ = '\\';
        *at++ = c;
        i += SPF_MAX(spf_control_length(rest), 1) - 1;
    }
    pen->losses[SPF_LOST_CHARACTERS] += changed;
    return at;
}

static void add_task_name(spf_ftrace_pen *pen, uint32_t index)
{
    const spf_trace *trace = pen->style->trace;
    const spf_thread *thread = &trace->threads.items[index];
    spf_text name = spf_trim(spf_trace_text(trace, thread->name));
    if (index == 0 || thread->is_idle)
        name = SPF_TEXT("<idle>");
    pen->out->length = 0;
    char *at = spf_buffer_reserve(pen->out, 2 * name.length);
    if (at)
        spf_buffer_advance(pen->out, spf_ftrace_put_risky(pen, at, name, SPF_IN_TASK_NAME));
}

static void add_task(spf_ftrace_style *style, uint32_t index, spf_text name)
{
    spf_buffer *texts = &style->task_texts;
    spf_thread_ids ids = style->ids->threads[index];
    size_t start = texts->length;
    /* Nobody reads the columns of a JSON string, but a line must never start with '#'. */
    int id_width = style->in_json ? 0 : ID_WIDTH;
    int name_width = style->in_json ? 0 : NAME_WIDTH - 1;
    spf_text shown = name.length ? name : SPF_TEXT("<...>");
    spf_buffer_printf(texts, " %*.*s-%-*lld ", name_width, SPF_TEXT_ARGS(shown), id_width,
                      (long long)ids.tid);
    if (style->trace->threads.items[index].process && ids.pid > 0)
        spf_buffer_printf(texts, "(%*lld) [", id_width, (long long)ids.pid);
    else
        spf_buffer_add(texts, SPF_TEXT("(-----) ["));
    size_t head_length = texts->length - start;
    style->tasks[index] =
        (spf_ftrace_task_text){start, (uint32_t)head_length, (uint32_t)name.length};
    style->task_room = SPF_MAX(style->task_room, head_length);
    spf_buffer_add(texts, name);
}

bool spf_ftrace_style_prepare(spf_ftrace_style *style)
{
    style->tasks = calloc(style->trace->threads.count, sizeof *style->tasks);
    if (!style->tasks)
        return false;
    spf_buffer name = {0};
    spf_ftrace_pen pen = {.style = style, .out = &name};
    for (uint32_t i = 0; i < style->trace->threads.count; i++) {
        add_task_name(&pen, i);
        add_task(style, i, spf_buffer_text(&name));
    }
    style->names_changed = pen.losses[SPF_LOST_CHARACTERS];
    bool failed = name.failed || style->task_texts.failed;
    spf_buffer_free(&name);
    return !failed;
}

void spf_ftrace_style_free(spf_ftrace_style *style)
{
    free(style->tasks);
    spf_map_free(&style->binder_peers);
    spf_buffer_free(&style->task_texts);
}

bool spf_ftrace_whole_value(spf_ftrace_pen *pen, const spf_counter *sample, int64_t *value)
{
    if (!sample->is_real) {
        *value = sample->integer;
        return true;
    }
    double whole = round(sample->real);
    if (!isless(fabs(whole), 0x1p63)) {
        pen->losses[SPF_LOST_SAMPLE]++;
        return false;
    }
    pen->losses[SPF_LOST_FRACTION] += whole != sample->real;
    *value = (int64_t)whole;
    return true;
}
