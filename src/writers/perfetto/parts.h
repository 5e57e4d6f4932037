/* The parts of a Perfetto trace, by the file that writes them. */
#ifndef SPF_WRITERS_PERFETTO_PARTS_H
#define SPF_WRITERS_PERFETTO_PARTS_H

#include "io/output.h"
#include "writers/perfetto/block.h"

/* writer.c: the rows of every table, after the descriptors that they need. */
spf_status spf_pf_write_body(const spf_pf_plan *plan, spf_output *output, spf_error *error);

/* clocks.c: the snapshot of an open packet. A step clock starts at `ts`; its id is returned. */
void spf_pf_add_all_clocks(const spf_pf_plan *plan, spf_buffer *out);
uint32_t spf_pf_add_step_clock(const spf_pf_plan *plan, int64_t ts, uint64_t unit, spf_buffer *out);
/* Whether the file's monotonic clock is that of every capture that may hold V8's samples. */
bool spf_pf_can_time_samples(const spf_pf_plan *plan);

/* deflate.c: if the plan says so, replaces the packets from `start` on by one that holds them. */
void spf_pf_deflate(const spf_pf_plan *plan, spf_compressor *compressor, spf_buffer *out,
                    size_t start);

/* descriptors.c */
void spf_pf_add_descriptors(const spf_pf_plan *plan, spf_buffer *out);
void spf_pf_add_tier_descriptor(const spf_pf_plan *plan, const spf_span *span, spf_buffer *out);

/* attachments.c */
spf_status spf_pf_write_attachments(const spf_pf_plan *plan, spf_output *output, spf_error *error);

/* track_events.c: it writes the counters that spf_pf_add_bundles has left in `track_counters`. */
void spf_pf_add_track_events(spf_pf_block *block);

/* annotations.c: adds the args, but for the one named `left_out`, to an open TrackEvent. */
void spf_pf_add_annotations(spf_pf_block *block, spf_args args, const spf_name *left_out);
void spf_pf_add_annotation(spf_pf_block *block, const spf_arg *arg);

/* samples.c: the events of V8's profiles, which spf_pf_add_track_events leaves out. */
bool spf_pf_is_profile_part(const spf_pf_plan *plan, const spf_event *event);
void spf_pf_add_profiles(spf_pf_block *block);

/* typed_fields.c: adds the arg as the schema's field of its name; false if there is none to fit. */
bool spf_pf_add_typed_field(spf_pf_block *block, const spf_schema *schema, const spf_arg *arg);
const spf_schema_field *spf_pf_field_named(spf_pf_block *block, const spf_schema *schema,
                                           spf_name key);

/* android.c */
void spf_pf_add_frame_edge(spf_pf_block *block, const spf_edge *edge);
void spf_pf_add_logs(spf_pf_block *block);

/* bundles.c */
void spf_pf_add_bundles(spf_pf_block *block);

/* sched.c: for an open bundle. `is_tied` says that another switch or wakeup has the same time. */
void spf_pf_add_switch(spf_pf_block *block, const spf_sched *slice, bool is_tied);
void spf_pf_add_wakeup(spf_pf_block *block, const spf_wakeup *wakeup, bool is_tied);
void spf_pf_add_columns(spf_pf_block *block);

/* kernel_events.c: how many rows from this one on make a kernel event; 0 if it is on a track. */
size_t spf_pf_kernel_counter_rows(const spf_trace *trace, size_t row, size_t end);
void spf_pf_add_kernel_counter(spf_pf_block *block, size_t row);
void spf_pf_add_raw_event(spf_pf_block *block, const spf_event *event);

/* Starts an event in an open bundle. Close it after its payload. */
static inline size_t spf_pf_open_kernel_event(spf_pf_block *block, int64_t ts, uint32_t thread)
{
    spf_buffer *out = &block->packets;
    size_t event = spf_pb_open(out, PB_FTRACE_EVENT_BUNDLE_EVENT);
    spf_pb_uint(out, PB_FTRACE_EVENT_TIMESTAMP,
                spf_pf_time_on(block->plan, SPF_CLOCK_BOOTTIME, ts));
    spf_pb_int(out, PB_FTRACE_EVENT_PID, block->plan->ids.threads[thread].tid);
    return event;
}

#endif
