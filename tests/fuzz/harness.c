#include "fuzz/harness.h"

#include "base/scan.h"
#include "fuzz/checks.h"
#include "io/saved_console.h"
#include "io/unwrap.h"
#include "readers/reader.h"

#define MOST_UNWRAPPED ((size_t)32 * 1024)

fuzz_input fuzz_split(spf_text whole)
{
    fuzz_input input = {whole, 0};
    if (whole.length < FUZZ_TRAILER_SIZE ||
        !spf_starts_with(spf_text_after(whole, whole.length - FUZZ_TRAILER_SIZE),
                         SPF_TEXT(FUZZ_MARK)))
        return input;
    input.bytes.length -= FUZZ_TRAILER_SIZE;
    memcpy(&input.choices, spf_text_end(whole) - sizeof input.choices, sizeof input.choices);
    return input;
}

unsigned fuzz_choose(fuzz_input *input, size_t count)
{
    unsigned choice = (unsigned)(input->choices % count);
    input->choices /= count;
    return choice;
}

/* The name of the reader that would get these bytes, or "". */
static spf_text format_of(spf_text bytes)
{
    spf_text head = {bytes.data, SPF_MIN(bytes.length, SPF_PROBE_SIZE)};
    char *padded = calloc(1, head.length + SPF_SCAN_PADDING);
    head.data = memcpy(padded, head.data, head.length);
    const char *name = "";
    int best = SPF_BID_NONE;
    const spf_reader *reader;
    for (size_t i = 0; head.length && (reader = spf_reader_at(i)); i++) {
        int bid = reader->probe(head);
        name = bid > best ? reader->name : name;
        best = SPF_MAX(best, bid);
    }
    free(padded);
    return spf_text_of(name);
}

static bool run_if(bool is_ours, fuzz_input input)
{
    if (is_ours)
        fuzz_capture(input);
    return is_ours;
}

static bool is_in(fuzz_input input, const spf_reader *reader)
{
    return spf_text_equals(format_of(input.bytes), spf_text_of(reader->name));
}

static bool fuzz_kernel(fuzz_input input)
{
    return run_if(is_in(input, &spf_ftrace_reader), input);
}

static bool fuzz_chrome(fuzz_input input)
{
    return run_if(is_in(input, &spf_chrome_reader), input);
}

static bool fuzz_perfetto(fuzz_input input)
{
    return run_if(is_in(input, &spf_perfetto_reader), input);
}

static bool fuzz_vulkan(fuzz_input input)
{
    return run_if(spf_starts_with(format_of(input.bytes), SPF_TEXT("vulkan")), input);
}

static bool fuzz_arm(fuzz_input input)
{
    return run_if(is_in(input, &spf_arm_reader), input);
}

typedef struct unwrapping {
    spf_text rest;
    const spf_input *outermost;
    bool is_wrapped;
    size_t size;
} unwrapping;

static spf_status give_bytes(void *context, char *out, size_t capacity, size_t *length,
                             spf_error *error)
{
    (void)error;
    spf_text *rest = &((unwrapping *)context)->rest;
    *length = SPF_MIN(capacity, rest->length);
    memcpy(out, rest->data, *length);
    *rest = spf_text_after(*rest, *length);
    return SPF_OK;
}

static spf_status measure_stream(void *context, spf_input *input, bool is_member, spf_error *error)
{
    (void)is_member;
    unwrapping *self = context;
    self->is_wrapped |= input != self->outermost || spf_is_saved_console(spf_peek_head(input));
    self->size += spf_input_peek(input, MOST_UNWRAPPED).length;
    return self->size < MOST_UNWRAPPED ? SPF_OK : SPF_FAIL(error, SPF_ERR_LIMIT, "too slow");
}

static void ignore_damage(void *context, const char *name, const char *cause)
{
    (void)context, (void)name, (void)cause;
}

/* Whatever holds other captures. What expands a great deal is unwrapped in part, and not loaded. */
static bool fuzz_wrapped(fuzz_input input)
{
    unwrapping self = {.rest = input.bytes};
    spf_input *stream;
    spf_error error;
    REQUIRE(spf_input_create("input", (spf_byte_source){&self, give_bytes, NULL}, &stream,
                             &error) == SPF_OK);
    self.outermost = stream;
    spf_unwrap_visitor visitor = {
        .context = &self, .stream = measure_stream, .damage = ignore_damage};
    check_status(spf_unwrap(stream, &visitor, &error), &error);
    spf_input_close(stream);
    return run_if(self.size < MOST_UNWRAPPED &&
                      (self.is_wrapped || is_in(input, &spf_systrace_reader)),
                  input);
}

const fuzz_target *fuzz_target_at(size_t index)
{
    static const fuzz_target targets[] = {
        {"kernel", fuzz_kernel},   {"chrome", fuzz_chrome},     {"perfetto", fuzz_perfetto},
        {"wrapped", fuzz_wrapped}, {"tracedat", fuzz_tracedat}, {"vulkan", fuzz_vulkan},
        {"arm", fuzz_arm},         {"settings", fuzz_settings},
    };
    return index < SPF_COUNT(targets) ? &targets[index] : NULL;
}
