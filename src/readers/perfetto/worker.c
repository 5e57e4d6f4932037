#include "readers/perfetto/worker.h"

#include <stdarg.h>
#include <stdio.h>

#include "readers/json/scanner.h"

#define SCRATCH_SIZE ((size_t)32 * 1024)

/* Memory for protobuf-c, which makes many small allocations that all end together. */
typedef struct spf_scratch {
    struct spf_scratch *older;
    size_t used;
    size_t size;
    uint64_t words[];
} spf_scratch;

static void *take_scratch(void *context, size_t size)
{
    spf_worker *worker = context;
    spf_scratch *scratch = worker->scratch;
    size = (size + 7) & ~(size_t)7;
    if (!scratch || scratch->size - scratch->used < size) {
        size_t room = SPF_MAX(size, scratch ? 2 * scratch->size : SCRATCH_SIZE);
        if (!spf_worker_check(worker, (scratch = malloc(sizeof *scratch + room))) || !scratch)
            return NULL;
        *scratch = (spf_scratch){.older = worker->scratch, .size = room};
        worker->scratch = scratch;
    }
    scratch->used += size;
    return (char *)scratch->words + scratch->used - size;
}

static void leave_scratch(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

static void free_scratch(spf_scratch *scratch)
{
    while (scratch) {
        spf_scratch *older = scratch->older;
        free(scratch);
        scratch = older;
    }
}

const void *spf_worker_unpack(spf_worker *worker, const ProtobufCMessageDescriptor *descriptor,
                              spf_text bytes, const spf_packet *packet)
{
    if (worker->scratch) {
        free_scratch(worker->scratch->older);
        *worker->scratch = (spf_scratch){.size = worker->scratch->size};
    }
    ProtobufCAllocator allocator = {take_scratch, leave_scratch, worker};
    const void *message = protobuf_c_message_unpack(descriptor, &allocator, bytes.length,
                                                    (const uint8_t *)bytes.data);
    if (!message)
        spf_worker_report(worker, &spf_packet_garbled, "", packet);
    return message;
}

spf_worker *spf_worker_create(spf_ingest *ingest, spf_source *source)
{
    spf_worker *worker = calloc(1, sizeof *worker);
    if (worker && !(worker->sink = spf_sink_create(ingest, source))) {
        free(worker);
        return NULL;
    }
    if (worker)
        worker->lane_scope = spf_scope_key(worker->sink, SPF_SCOPE_LANES, 0, 0, 0);
    return worker;
}

void spf_worker_destroy(spf_worker *worker)
{
    if (!worker)
        return;
    spf_worker_check(worker, !worker->text.failed && !worker->json.failed);
    if (worker->scanner) {
        spf_worker_check(worker, !worker->scanner->scratch.failed);
        spf_buffer_free(&worker->scanner->scratch);
    }
    free(worker->scanner);
    spf_syscalls_free(&worker->syscalls);
    spf_sink_destroy(worker->sink);
    spf_buffer_free(&worker->text);
    spf_buffer_free(&worker->json);
    SPF_FREE(worker->names);
    SPF_FREE(worker->clock_steps);
    free_scratch(worker->scratch);
    spf_map_free(&worker->memo);
    for (size_t i = 0; i < worker->event_kinds.count; i++)
        free(worker->event_kinds.items[i]);
    SPF_FREE(worker->event_kinds);
    free(worker);
}

bool spf_worker_check(spf_worker *worker, bool succeeded)
{
    if (!succeeded)
        spf_sink_fail_memory(worker->sink);
    return succeeded;
}

void spf_worker_report(spf_worker *worker, const spf_diagnostic_kind *kind, const char *detail,
                       const spf_packet *packet)
{
    spf_sink_report(worker->sink, kind, spf_text_of(detail), 1, SPF_AT_BYTE(packet->offset));
}

spf_name spf_worker_name(spf_worker *worker, const char *string)
{
    return string ? spf_sink_name(worker->sink, spf_text_of(string)) : 0;
}

spf_name spf_worker_format(spf_worker *worker, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (!spf_worker_check(worker, length >= 0))
        return 0;
    spf_name name = spf_worker_name(worker, text);
    free(text);
    return name;
}

spf_key spf_scope_key(spf_sink *sink, spf_scope_kind kind, spf_key owner, spf_name name,
                      spf_name extra)
{
    return spf_sink_key(sink, (spf_key_spec){.type = SPF_KEY_TRACK,
                                             .pid = SPF_NO_ID,
                                             .id = -1 - (int64_t)kind,
                                             .owner = owner,
                                             .name = name,
                                             .extra = extra});
}

static void emit_counter(spf_sink *sink, spf_record record)
{
    record.kind = SPF_RECORD_COUNTER;
    if (spf_sink_wants(sink, SPF_NEED_COUNTERS))
        spf_emit(sink, record);
    else
        spf_sink_note_time(sink, record.ts);
}

void spf_emit_integer(spf_sink *sink, int64_t ts, spf_key counter, int64_t value)
{
    emit_counter(sink, (spf_record){.ts = ts, .subject = counter, .value = value});
}

void spf_emit_real(spf_sink *sink, int64_t ts, spf_key counter, double value)
{
    spf_record record = {.ts = ts, .subject = counter, .flags = SPF_REAL};
    memcpy(&record.value, &value, sizeof value);
    emit_counter(sink, record);
}
