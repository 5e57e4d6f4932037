/* The parts that every line of ftrace text has, for a file of its own or for a JSON string. */
#ifndef SPF_WRITERS_FTRACE_LINES_H
#define SPF_WRITERS_FTRACE_LINES_H

#include "base/number.h"
#include "writers/export_ids.h"

/* Pieces of text that are formatted once and copied into many lines. */
typedef struct spf_ftrace_task_text {
    size_t start;         /* in `task_texts` */
    uint32_t head_length; /* "  NAME-TID (TGID) [" */
    uint32_t name_length; /* the name follows the head */
} spf_ftrace_task_text;

/* Blocks share it and only read it. */
typedef struct spf_ftrace_style {
    const spf_trace *trace;
    const spf_export_ids *ids;
    int64_t shift; /* taken from every time */
    bool in_json;
    spf_ftrace_task_text *tasks; /* by thread; entry 0 is the idle task */
    spf_buffer task_texts;
    size_t task_room; /* the most that a task's head or name takes */
    uint64_t names_changed;
    spf_map binder_peers; /* by span row: that of the other side of its call, plus one */
} spf_ftrace_style;

/* What ftrace text cannot hold. */
typedef enum spf_ftrace_loss {
    SPF_LOST_CHARACTERS,
    SPF_LOST_ARGS,
    SPF_LOST_CATEGORY,
    SPF_LOST_FRACTION,
    SPF_LOST_SAMPLE,
    SPF_LOST_FIELDS,
    SPF_LOST_EVENT_NAME,
    SPF_LOST_EVENT,
    SPF_FTRACE_LOSS_COUNT,
} spf_ftrace_loss;

/* One block's way to write lines. */
typedef struct spf_ftrace_pen {
    const spf_ftrace_style *style;
    spf_buffer *out;
    uint64_t losses[SPF_FTRACE_LOSS_COUNT];
} spf_ftrace_pen;

/* Where a text goes, which decides the characters that it may not hold. */
typedef enum spf_ftrace_place {
    SPF_IN_PAYLOAD,
    SPF_IN_MARKER_FIELD, /* no bar */
    SPF_IN_TASK_NAME,    /* nothing that looks like a field or like the rest of a line's head */
    SPF_IN_WORD,         /* no space or equals sign */
    SPF_IN_COLUMN,       /* no space */
} spf_ftrace_place;

/* Fills in the tasks. Free the style even if this fails. */
bool spf_ftrace_style_prepare(spf_ftrace_style *style);
void spf_ftrace_style_free(spf_ftrace_style *style);

/* Each takes at most twice the text's length. */
char *spf_ftrace_put_risky(spf_ftrace_pen *pen, char *at, spf_text text, spf_ftrace_place place);

static inline char *spf_ftrace_put_text(spf_ftrace_pen *pen, char *at, spf_text text,
                                        unsigned traits, spf_ftrace_place place)
{
    unsigned risky =
        SPF_HAS_CONTROL | SPF_HAS_NON_ASCII | SPF_HAS_ANGLE | SPF_HAS_QUOTE | SPF_HAS_BACKSLASH;
    if (place == SPF_IN_MARKER_FIELD)
        risky |= SPF_HAS_BAR;
    if (place > SPF_IN_MARKER_FIELD || traits & risky)
        return spf_ftrace_put_risky(pen, at, text, place);
    return spf_put_text(at, text);
}

static inline char *spf_ftrace_put_name(spf_ftrace_pen *pen, char *at, const spf_string *name,
                                        spf_ftrace_place place)
{
    return spf_ftrace_put_text(pen, at, spf_string_text(name), name->traits, place);
}

static inline spf_text spf_ftrace_task_name(const spf_ftrace_style *style, uint32_t thread)
{
    const spf_ftrace_task_text *task = &style->tasks[thread];
    return (spf_text){style->task_texts.data + task->start + task->head_length, task->name_length};
}

static inline char *spf_ftrace_put_field(char *at, spf_text label, int64_t value)
{
    return spf_put_int(spf_put_text(at, label), value);
}

static inline char *spf_ftrace_put_cpu(char *at, unsigned cpu)
{
    return cpu < 1000 ? spf_put_padded(at, cpu, 3) : spf_put_uint(at, cpu);
}

/* More than the fixed words and the numbers of any line take. */
#define SPF_FTRACE_LINE_ROOM ((size_t)384)

/*
 * Writes a line up to its event's name, or returns NULL. There is then room for two tasks' names
 * and for `text_length` bytes of other text, before escaping.
 */
static inline char *spf_ftrace_begin_line(spf_ftrace_pen *pen, int64_t ts, uint32_t thread,
                                          unsigned cpu, size_t text_length)
{
    const spf_ftrace_style *style = pen->style;
    size_t room = SPF_FTRACE_LINE_ROOM + 3 * style->task_room + 2 * text_length;
    char *at = spf_buffer_reserve(pen->out, room);
    if (!at)
        return NULL;
    const spf_ftrace_task_text *task = &style->tasks[thread];
    at = spf_put_text(at, (spf_text){style->task_texts.data + task->start, task->head_length});
    at = spf_ftrace_put_cpu(at, cpu == SPF_NO_CPU ? 0 : cpu);
    at = spf_put_text(at, SPF_TEXT("] .... "));

    uint64_t time = (uint64_t)(ts - style->shift);
    uint32_t fraction = (uint32_t)(time % 1000000000);
    at = spf_put_uint(at, time / 1000000000);
    *at++ = '.';
    at = spf_put_padded(at, fraction, 9) - (fraction % 1000 ? 0 : 3);
    return spf_put_text(at, SPF_TEXT(": "));
}

static inline void spf_ftrace_end_line(spf_ftrace_pen *pen, char *at)
{
    at = pen->style->in_json ? spf_put_text(at, SPF_TEXT("\\n")) : spf_put_text(at, SPF_TEXT("\n"));
    spf_buffer_advance(pen->out, at);
}

/* The nearest whole value; false if there is none. What is lost is counted. */
bool spf_ftrace_whole_value(spf_ftrace_pen *pen, const spf_counter *sample, int64_t *value);

#endif
