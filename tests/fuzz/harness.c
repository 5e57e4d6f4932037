#include "fuzz/harness.h"

#include "base/scan.h"
#include "readers/reader.h"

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

/* Whatever holds other captures: HTML, and what only unwrapping can make sense of. */
static bool fuzz_wrapped(fuzz_input input)
{
    spf_text format = format_of(input.bytes);
    return run_if(!format.length || spf_text_equals(format, spf_text_of(spf_systrace_reader.name)) ||
                      spf_contains(input.bytes, SPF_TEXT("TRACE:")) ||
                      spf_contains(input.bytes, SPF_TEXT("ustar")) ||
                      spf_starts_with(input.bytes, SPF_TEXT("PK")),
                  input);
}

const fuzz_target *fuzz_target_at(size_t index)
{
    static const fuzz_target targets[] = {
        {"kernel", fuzz_kernel},     {"chrome", fuzz_chrome},     {"perfetto", fuzz_perfetto},
        {"wrapped", fuzz_wrapped},   {"tracedat", fuzz_tracedat}, {"vulkan", fuzz_vulkan},
        {"arm", fuzz_arm},           {"settings", fuzz_settings},
    };
    return index < SPF_COUNT(targets) ? &targets[index] : NULL;
}
