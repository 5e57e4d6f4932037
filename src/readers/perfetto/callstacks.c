#include "readers/perfetto/callstacks.h"

#include <inttypes.h>

#include "base/number.h"
#include "readers/perfetto/annotations.h"

/* An interned stack may cite a long name many times, so its outer frames are cut past this. */
#define STACK_TEXT_LIMIT ((size_t)64 * 1024)

typedef struct frame {
    spf_text function;
    spf_text file;
    uint64_t line;
    uint64_t address;
} frame;

static const uint32_t frame_numbers[] = {PB_STACK_FRAME_FUNCTION_NAME_ID,
                                         PB_STACK_FRAME_SOURCE_PATH_IID, PB_STACK_FRAME_LINE_NUMBER,
                                         PB_STACK_FRAME_REL_PC};

/*
 * An entry may come before those that it cites, and most belong to samples that nobody asks for. So
 * its numbers are kept, as text, and are looked up only for an event.
 */
spf_name spf_stack_entry_to_intern(spf_worker *worker, uint32_t kind, spf_text entry)
{
    spf_buffer *out = &worker->text;
    out->length = 0;
    if (kind == PB_INTERNED_STACKS_FRAMES) {
        for (size_t i = 0; i < SPF_COUNT(frame_numbers); i++)
            spf_buffer_printf(out, "%" PRIu64 " ", spf_find_number(entry, frame_numbers[i]));
    } else if (kind == PB_INTERNED_STACKS_CALLSTACKS) {
        spf_numbers ids = spf_numbers_of(entry, SPF_VARINT_TAG(PB_CALLSTACK_FRAME_IDS));
        for (uint64_t id; spf_next_number(&ids, &id);)
            spf_buffer_printf(out, " %" PRIu64, id);
    } else {
        spf_buffer_add(out, spf_find_bytes(entry, PB_INTERNED_STRING_STR));
    }
    spf_worker_check(worker, !out->failed);
    return spf_sink_name(worker->sink, spf_buffer_text(out));
}

static spf_text interned_text(const spf_job *job, uint32_t kind, uint64_t iid)
{
    return spf_worker_text(job->worker, spf_interned_name(job->interned, kind, iid));
}

static uint64_t take_number(spf_text *numbers)
{
    spf_text word = spf_take_word(numbers);
    uint64_t number;
    return spf_take_uint(&word, &number) ? number : 0;
}

static void write_frame(spf_buffer *out, frame each)
{
    if (out->length)
        spf_buffer_add(out, SPF_TEXT("<-"));
    if (each.function.length)
        spf_buffer_add(out, each.function);
    else
        spf_buffer_printf(out, "0x%" PRIx64, each.address);
    if (each.file.length)
        spf_buffer_printf(out, " (%.*s:%" PRIu64 ")", SPF_TEXT_ARGS(each.file), each.line);
}

/* The args of a begin and its end are joined, and each may have a stack. */
static void add_written_stack(const spf_job *job)
{
    spf_worker *worker = job->worker;
    bool is_end = spf_find_number(job->packet->payload, PB_TRACK_EVENT_TYPE) == PB_TYPE_SLICE_END;
    if (spf_worker_check(worker, !worker->json.failed) && worker->json.length)
        spf_args_add_name(
            &worker->sink->args, spf_worker_name(worker, is_end ? "end_callstack" : "callstack"),
            SPF_ARG_STRING, spf_sink_name(worker->sink, spf_buffer_text(&worker->json)));
}

void spf_add_inline_callstack(const spf_job *job, spf_text callstack)
{
    spf_worker *worker = job->worker;
    SPF_ARRAY(spf_text) frames = {0};
    spf_fields fields = spf_fields_of(callstack);
    for (spf_field field;
         spf_seek_field(&fields, SPF_BYTES_TAG(PB_INLINE_CALLSTACK_FRAMES), &field);)
        spf_worker_check(worker, SPF_PUSH(frames, spf_field_text(&field)));
    worker->json.length = 0;
    for (size_t i = frames.count; i-- > 0;)
        write_frame(
            &worker->json,
            (frame){.function = spf_find_bytes(frames.items[i], PB_INLINE_FRAME_FUNCTION_NAME),
                    .file = spf_find_bytes(frames.items[i], PB_INLINE_FRAME_SOURCE_FILE),
                    .line = spf_find_number(frames.items[i], PB_INLINE_FRAME_LINE_NUMBER)});
    SPF_FREE(frames);
    add_written_stack(job);
}

void spf_add_interned_callstack(const spf_job *job, uint64_t iid)
{
    spf_buffer *out = &job->worker->json;
    spf_text ids = interned_text(job, PB_INTERNED_STACKS_CALLSTACKS, iid);
    out->length = 0;
    for (const char *space;
         out->length < STACK_TEXT_LIMIT && (space = memrchr(ids.data, ' ', ids.length));
         ids = spf_text_between(ids.data, space)) {
        spf_text id = spf_text_between(space, spf_text_end(ids));
        spf_text numbers = interned_text(job, PB_INTERNED_STACKS_FRAMES, take_number(&id));
        frame each;
        each.function =
            interned_text(job, PB_INTERNED_STACKS_FUNCTION_NAMES, take_number(&numbers));
        each.file = interned_text(job, PB_INTERNED_STACKS_SOURCE_PATHS, take_number(&numbers));
        each.line = take_number(&numbers);
        each.address = take_number(&numbers);
        write_frame(out, each);
    }
    if (ids.length)
        spf_buffer_add(out, SPF_TEXT("<-..."));
    add_written_stack(job);
}
