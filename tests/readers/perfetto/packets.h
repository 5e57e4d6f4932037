/* Builds Perfetto files with protobuf-c, which shares no code with the reader's field cursor. */
#ifndef TESTS_READERS_PERFETTO_PACKETS_H
#define TESTS_READERS_PERFETTO_PACKETS_H

#include "proto/schema.h"
#include "proto/trace.pb-c.h"
#include "support/support.h"

#define MESSAGE(Type, name, ...) \
    (&(Spf__##Type){.base = PROTOBUF_C_MESSAGE_INIT(&spf__##name##__descriptor), __VA_ARGS__})
#define SET(field, value) .has_##field = 1, .field = (value)
#define LIST(field, type, ...) \
    .n_##field = sizeof((type[]){__VA_ARGS__}) / sizeof(type), .field = ((type[]){__VA_ARGS__})

#define ADD_TO(sequence, ...)                                                                \
    add_packet(MESSAGE(TracePacket, trace_packet, SET(trusted_packet_sequence_id, sequence), \
                       __VA_ARGS__))
#define ADD(...) ADD_TO(2, __VA_ARGS__)
#define AT(ns) SET(timestamp, ns)
#define EVENT(...) .track_event = MESSAGE(TrackEvent, track_event, __VA_ARGS__)
#define TRACK(id, ...) \
    .track_descriptor = MESSAGE(TrackDescriptor, track_descriptor, SET(uuid, id), __VA_ARGS__)
#define THREAD(process, id, label)                                                          \
    .thread = MESSAGE(ThreadDescriptor, thread_descriptor, SET(pid, process), SET(tid, id), \
                      .thread_name = (label))

#define BUNDLE(number, ...) \
    .ftrace_events = MESSAGE(FtraceEventBundle, ftrace_event_bundle, SET(cpu, number), __VA_ARGS__)
#define KERNEL(ts, tid, ...) MESSAGE(FtraceEvent, ftrace_event, AT(ts), SET(pid, tid), __VA_ARGS__)
#define EVENTS(...) LIST(event, Spf__FtraceEvent *, __VA_ARGS__)

/* The file being built. Each test has its own, as it is its own process. */
extern spf_buffer built;

void add_packet(const Spf__TracePacket *packet);
void add_begin(uint64_t ts, uint64_t uuid, const char *name);
void add_end(uint64_t ts, uint64_t uuid);

/* Replaces the packets from that byte on by one that holds them. */
void compress_from(size_t start, bool uses_zstd);

spf_trace *load_bytes(spf_text bytes);
spf_trace *load_built(void);

#endif
