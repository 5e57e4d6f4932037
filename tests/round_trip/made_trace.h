/* Traces that tests make from records, and write out. All is freed when the test ends. */
#ifndef TESTS_ROUND_TRIP_MADE_TRACE_H
#define TESTS_ROUND_TRIP_MADE_TRACE_H

#include "model/sink.h"
#include "support/support.h"
#include "writers/writer.h"

/* One trace is made at a time. */
spf_sink *start_trace(void);
spf_trace *finish_trace(spf_sink *sink);

spf_name name_of(spf_sink *sink, const char *text);
spf_key thread_of(spf_sink *sink, int64_t pid, int64_t tid);
void emit_span(spf_sink *sink, spf_key subject, int64_t ts, int64_t dur, const char *name);

/* Returns the file's path. */
const char *write_with(const spf_writer *writer, spf_trace *trace, unsigned threads);

/* Spans of every kind, with hostile names and args; flows, counters and scheduling. */
spf_trace *random_trace(uint64_t seed, size_t steps);

#endif
