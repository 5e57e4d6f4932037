/* Making a trace from events, in a program or in a plugin's reader. */
#ifndef SPANFOLD_EMIT_H
#define SPANFOLD_EMIT_H

#include "spanfold/table.h"

SPF_BEGIN_PUBLIC

/*
 * Events may come in any order, and those of equal time keep theirs. Times are nanoseconds. Text is
 * copied, and repaired to valid UTF-8. No call fails: a lack of memory fails the whole trace, and
 * an impossible time is counted as damage.
 */
typedef struct spf_emitter spf_emitter;

/* Where events go: a process, a thread or a track, for the trace being made. 0 is the trace. */
typedef uint32_t spf_key;

spf_key spf_emit_process(spf_emitter *emitter, int64_t pid);
spf_key spf_emit_thread(spf_emitter *emitter, int64_t pid, int64_t tid);
spf_key spf_emit_track(spf_emitter *emitter, spf_key owner, spf_text name);

/* Names a process or a thread. The last name holds. */
void spf_emit_name(spf_emitter *emitter, spf_key task, spf_text name);

/* Adds an arg to the next span, begin, end or instant. */
void spf_emit_arg(spf_emitter *emitter, spf_text key, spf_value value);

/* A span inside another is its child. One that overlaps another goes on a further lane. */
void spf_emit_span(spf_emitter *emitter, spf_key on, spf_text category, spf_text name, int64_t ts,
                   int64_t dur);
void spf_emit_instant(spf_emitter *emitter, spf_key on, spf_text category, spf_text name,
                      int64_t ts);

/* An end closes the innermost span that is open there. */
void spf_emit_begin(spf_emitter *emitter, spf_key on, spf_text category, spf_text name, int64_t ts);
void spf_emit_end(spf_emitter *emitter, spf_key on, int64_t ts);

/* Spans with one id nest. Those with another run beside them, on a free lane of the track. */
void spf_emit_async_begin(spf_emitter *emitter, spf_key track, uint64_t id, spf_text category,
                          spf_text name, int64_t ts);
void spf_emit_async_end(spf_emitter *emitter, spf_key track, uint64_t id, int64_t ts);

/* A value that is no number is ignored. */
void spf_emit_counter(spf_emitter *emitter, spf_key owner, spf_text name, spf_text unit, int64_t ts,
                      spf_value value);

typedef enum spf_flow_role {
    SPF_FLOW_ENDS = 1,
    SPF_FLOW_STARTS,
    SPF_FLOW_PASSES,
} spf_flow_role;

/* Puts the span that was last emitted on the chain of arrows with this id. */
void spf_emit_flow(spf_emitter *emitter, uint64_t id, spf_flow_role role);

/* Counts one, at the reader's place. `kind` must outlast the trace, and `detail` may be empty. */
void spf_emit_diagnostic(spf_emitter *emitter, const spf_diagnostic_kind *kind, spf_text detail);

/* A trace that a program is making. */
typedef struct spf_builder spf_builder;

/* The options are copied, but what they point to must last as long as the builder. */
spf_status spf_builder_create(const char *name, const spf_load_options *options,
                              spf_builder **builder, spf_error *error);

/* The builder owns it. */
spf_emitter *spf_builder_emitter(spf_builder *builder);

/* Both free the builder. */
spf_status spf_builder_finish(spf_builder *builder, spf_trace **trace, spf_error *error);
void spf_builder_abandon(spf_builder *builder);

SPF_END_PUBLIC

#endif
