#ifndef TESTS_ROUND_TRIP_SAME_TRACE_H
#define TESTS_ROUND_TRIP_SAME_TRACE_H

#include "round_trip/made_trace.h"

/*
 * Writes the trace, reads that back, and expects the same spans with their args, flows, counters
 * and scheduling. Args, and rows of one time on different tracks, may come in another order.
 */
void expect_round_trip(const spf_writer *writer, spf_trace *trace, const char *what);

#endif
