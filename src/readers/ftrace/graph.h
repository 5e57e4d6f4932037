/* The function_graph tracer's lines, and the nested calls that they describe. */
#ifndef SPF_READERS_FTRACE_GRAPH_H
#define SPF_READERS_FTRACE_GRAPH_H

#include "readers/ftrace/task_memo.h"
#include "readers/kernel.h"

typedef enum spf_step_kind {
    SPF_STEP_DECORATION, /* a rule or an interrupt's arrow */
    SPF_STEP_ENTRY,
    SPF_STEP_LEAF,
    SPF_STEP_EXIT,
    SPF_STEP_COMMENT,
    SPF_STEP_SWITCH, /* from `task` to `next_task` */
    SPF_STEP_GAP,    /* events are missing: see gaps.h */
} spf_step_kind;

/* One line. It starts as all zero. */
typedef struct spf_graph_step {
    int64_t ts;
    int64_t dur;
    uint64_t line;
    spf_args args;
    spf_text comment; /* from its opening mark, and without its closing one */
    spf_text frames;
    spf_key task; /* 0 if there is no such column */
    spf_key next_task;
    spf_name function; /* an exit may have none */
    uint32_t indent;
    uint16_t cpu;
    uint8_t kind;
    bool has_time;
    bool has_duration;
    bool is_wrap; /* of a gap: its CPU has no earlier data */
} spf_graph_step;

/* graph_line.c. Text must be padded for scanning. */

/* Whether it is surely a call in the tracer's own columns. */
bool spf_is_graph_call(spf_text line);
bool spf_parse_graph_line(spf_sink *sink, spf_task_memo *tasks, spf_text line,
                          spf_graph_step *step);

/* The payload of trace-cmd's funcgraph_entry or funcgraph_exit, drawn or as fields. */
bool spf_parse_graph_event(spf_sink *sink, spf_text payload, spf_graph_step *step);

/* graph.c */

/* Starts as all zero. */
typedef struct spf_graph {
    SPF_ARRAY(struct spf_call) calls;
    SPF_ARRAY(struct spf_call_stack) stacks;
    SPF_ARRAY(struct spf_graph_cpu) cpus;
    spf_map stacks_by_tid;
    uint32_t gaps; /* so far */
    bool has_times;
} spf_graph;

/* Takes steps in file order, and fills in a missing time or task. False when memory runs out. */
bool spf_graph_follow(spf_graph *graph, spf_sink *sink, spf_graph_step *step);

/* After the last step: gives each call its start, and emits it. */
void spf_graph_emit(spf_graph *graph, spf_sink *sink);
void spf_graph_free(spf_graph *graph);

#endif
