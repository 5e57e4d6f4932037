#include "readers/ftrace/gaps.h"

#include <ctype.h>

#include "base/console.h"
#include "base/garbage.h"
#include "base/utf8.h"
#include "model/uncertain.h"

#define CONTROLS_OF_NOISE 4
#define TASK_COLUMNS ((size_t)24)

static int64_t time_of(uint64_t kept)
{
    return (int64_t)(kept ^ (uint64_t)SPF_TIMELESS);
}

static int64_t time_on(const spf_text_times *times, uint16_t cpu)
{
    return time_of(cpu < times->by_cpu.count ? times->by_cpu.items[cpu] : 0);
}

bool spf_move_times(spf_text_times *earlier, spf_text_times *chunk)
{
    if (!SPF_EXTEND(earlier->by_cpu, chunk->by_cpu.count))
        return false;
    for (size_t cpu = 0; cpu < chunk->by_cpu.count; cpu++) {
        if (chunk->by_cpu.items[cpu])
            earlier->by_cpu.items[cpu] = chunk->by_cpu.items[cpu];
        chunk->by_cpu.items[cpu] = 0;
    }
    if (chunk->of_any)
        earlier->of_any = chunk->of_any;
    chunk->of_any = 0;
    return true;
}

/* The step's `ts` is when the gap closes and its `dur` when it opens, if the chunk has those. */
spf_graph_step spf_meet_gap(const spf_text_times *chunk, spf_sink *sink, uint16_t cpu, bool is_wrap)
{
    if (chunk->of_any && !is_wrap)
        spf_kernel_gap_closes(sink, cpu, time_of(chunk->of_any));
    return (spf_graph_step){.kind = SPF_STEP_GAP,
                            .is_wrap = is_wrap,
                            .cpu = cpu,
                            .ts = time_of(chunk->of_any),
                            .dur = time_on(chunk, cpu)};
}

/* Records of equal time keep the order of commits, so this one goes before the chunk's own. */
static void close_before_chunk(spf_sink *sink, uint16_t cpu, int64_t ts)
{
    spf_sink *ahead = spf_sink_create(sink->ingest, sink->source);
    if (!ahead) {
        spf_sink_fail_memory(sink);
        return;
    }
    spf_kernel_gap_closes(ahead, cpu, ts);
    spf_sink_commit(ahead, 0);
    spf_sink_destroy(ahead);
}

void spf_settle_gap(const spf_text_times *earlier, spf_sink *sink, const spf_graph_step *step,
                    bool is_sink_in_order)
{
    int64_t until = step->ts == SPF_TIMELESS ? time_of(earlier->of_any) : step->ts;
    if (!spf_time_is_in_range(until))
        return;
    if (step->is_wrap) {
        spf_emit(sink, (spf_record){.kind = SPF_RECORD_GAP_OPENS,
                                    .flags = SPF_GAP_OF_WRAP,
                                    .ts = SPF_TIMELESS,
                                    .value = until,
                                    .cpu = step->cpu});
        return;
    }
    if (step->ts == SPF_TIMELESS)
        (is_sink_in_order ? spf_kernel_gap_closes : close_before_chunk)(sink, step->cpu, until);
    if (step->cpu != SPF_NO_CPU)
        spf_kernel_gap_opens(sink, step->cpu,
                             step->dur == SPF_TIMELESS ? time_on(earlier, step->cpu) : step->dur,
                             until);
}

bool spf_has_binary_bytes(spf_text text)
{
    /* A loop with no exit, so that the compiler uses vectors. */
    uint8_t least = UINT8_MAX;
    for (size_t i = 0; i < text.length; i++)
        least = SPF_MIN(least, (uint8_t)text.data[i]);
    return least < '\t';
}

spf_text spf_text_after_garbage(spf_text line)
{
    const char *zero = memrchr(line.data, '\0', line.length - 1);
    if (zero)
        line = spf_text_between(zero + 1, spf_text_end(line));
    return spf_is_noise(line, CONTROLS_OF_NOISE) ? spf_text_after(line, line.length) : line;
}

bool spf_may_hide_events(spf_text line, bool has_columns)
{
    for (size_t i = 0; i < line.length; i++) {
        char c = line.data[i];
        if ((uint8_t)c < ' ' && !spf_is_space(c) && c != SPF_ESCAPE &&
            !(c == '\x1A' && line.length == 1))
            return true;
        /* The end of a time or of a CPU's number. */
        if (!has_columns && (c == ':' || c == ']') && i >= 3 && spf_is_digit(line.data[i - 1]) &&
            spf_is_digit(line.data[i - 2]) && spf_is_digit(line.data[i - 3]) &&
            (c == ':' || (i > 3 && line.data[i - 4] == '[')))
            return true;
    }
    return spf_contains(line, SPF_TEXT("mark_write"));
}

/* A task's name is padded, so what is left of a cut line is indented too. */
static bool starts_with_task(spf_text line)
{
    for (size_t i = 1; i < SPF_MIN(line.length, TASK_COLUMNS); i++)
        if (line.data[i] == '-' && line.data[i - 1] != ' ' &&
            (i + 1 == line.length || spf_is_digit(line.data[i + 1])))
            return true;
    return false;
}

bool spf_is_prose(spf_text line)
{
    if (starts_with_task(line) || spf_contains(line, SPF_TEXT("# tracer:")))
        return false;
    line = spf_trim_start(line);
    for (size_t i = 0; i + 1 < line.length; i++)
        if (line.data[i] == '|' && spf_is_digit(line.data[i + 1]))
            return false;
    unsigned char first = (unsigned char)line.data[0];
    return (!ispunct(first) || strchr("()[]{}<\"'-*,", first)) &&
           !spf_contains(line, SPF_TEXT("_pid=")) && !spf_contains(line, SPF_TEXT("prio=")) &&
           spf_utf8_valid_length(line) == line.length;
}

bool spf_may_be_cut_line(spf_text text, char ending)
{
    const char *last = memrchr(text.data, ending, text.length);
    spf_text line = spf_trim_start(last ? spf_text_between(last + 1, spf_text_end(text)) : text);
    return spf_contains(line, SPF_TEXT(": ")) && !spf_ends_with(line, SPF_TEXT("\r")) &&
           !spf_ends_with(line, SPF_TEXT(": E")) && !spf_contains(line, SPF_TEXT(": E|"));
}
