/*
 * Places in time the gaps that text shows by position. It is in time order, so a gap closes at the
 * line before, and opens at the last line of its CPU. Either may be in an earlier chunk.
 */
#ifndef SPF_READERS_FTRACE_GAPS_H
#define SPF_READERS_FTRACE_GAPS_H

#include "readers/ftrace/graph.h"

/* Of the latest lines. It starts as all zero. */
typedef struct spf_text_times {
    uint64_t of_any; /* these have the sign bit flipped, so that 0 is SPF_TIMELESS */
    SPF_ARRAY(uint64_t) by_cpu;
} spf_text_times;

static inline void spf_note_line_time(spf_text_times *times, const spf_sink *sink, uint16_t cpu,
                                      int64_t ts)
{
    times->of_any = (uint64_t)ts ^ (uint64_t)SPF_TIMELESS;
    if (SPF_EXTEND(times->by_cpu, (size_t)cpu + 1))
        times->by_cpu.items[cpu] = times->of_any;
    else
        spf_sink_fail_memory(sink);
}

/* Brings `earlier` up to the end of a chunk, whose times it empties. False if memory runs out. */
bool spf_move_times(spf_text_times *earlier, spf_text_times *chunk);

/* While decoding: emits what the chunk alone can tell, and gives a step for the call below. */
spf_graph_step spf_meet_gap(const spf_text_times *chunk, spf_sink *sink, uint16_t cpu,
                            bool is_wrap);

/* In order. `is_sink_in_order` if the sink has no record yet from the lines after the gap. */
void spf_settle_gap(const spf_text_times *earlier, spf_sink *sink, const spf_graph_step *step,
                    bool is_sink_in_order);

/* Only then need lines go through the call below. */
bool spf_has_binary_bytes(spf_text text);

/* What may be an event of its own after a line's zeros; nothing if the line is noise; else all. */
spf_text spf_text_after_garbage(spf_text line);

/* Whether a line that was skipped may have been events, and not just words from elsewhere. */
bool spf_may_hide_events(spf_text line, bool has_columns);

/* Whether a line is like a person's words, rather than noise or the tail of an event. */
bool spf_is_prose(spf_text line);

/* Whether the text ends in a line that would still be read, but wrongly, had it been cut. */
bool spf_may_be_cut_line(spf_text text, char ending);

#endif
