#ifndef TESTS_WRITERS_PERFETTO_PACKETS_H
#define TESTS_WRITERS_PERFETTO_PACKETS_H

#include "round_trip/made_trace.h"

/*
 * Writes the trace, and gives what protobuf-c finds in the file: a line a packet, as in
 * `track_event{type=1 name_iid=2}`. Our own sequence's id is left out.
 */
const char *dump_packets(spf_trace *trace);

#define expect_lacks(actual, part) cr_expect(strstr(actual, part) == NULL, "found \"%s\"", part)

#endif
