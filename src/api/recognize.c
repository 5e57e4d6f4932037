#include "api/recognize.h"

#include "api/registry.h"
#include "io/saved_console.h"

/* Far more than a machine prints while it boots. */
#define MAX_TEXT_ABOVE ((size_t)4 << 20)

typedef struct offer {
    const spf_reader *reader;
    int bid;
} offer;

static offer best_offer(const spf_registry *registry, spf_text head)
{
    offer best = {NULL, SPF_BID_NONE};
    const spf_reader *reader;
    for (size_t i = 0; head.length && (reader = spf_registry_reader(registry, i)); i++) {
        int bid = reader->probe(head);
        if (bid > best.bid)
            best = (offer){reader, bid};
    }
    return best;
}

const spf_reader *spf_choose_reader(const spf_registry *registry, spf_text head)
{
    return best_offer(registry, head).reader;
}

/* The reader of firmware logs takes any long text, in case a report comes later. */
static bool is_unknown_text(offer best)
{
    return best.reader == &spf_arm_reader && best.bid < SPF_BID_GUESS;
}

/* To a plugin, a line's time may be data. Firmware logs are a console's by nature. */
static bool wants_clean_text(offer best)
{
    const spf_reader *built_in;
    for (size_t i = 0; (built_in = spf_reader_at(i)); i++)
        if (built_in == best.reader)
            return built_in != &spf_arm_reader || is_unknown_text(best);
    return !best.reader;
}

/* The views overlap by half, so that one shows enough of a capture from its very start. */
static void look_further(const spf_registry *registry, spf_input *input, spf_recognized *found)
{
    size_t start = 0;
    uint64_t lines = 0;
    while (start < MAX_TEXT_ABOVE) {
        spf_text view = spf_text_after(spf_input_peek(input, start + 2 * SPF_PROBE_SIZE), start);
        if (view.length < SPF_PROBE_SIZE)
            return;
        spf_text passed = {view.data, SPF_PROBE_SIZE / 2};
        if (!memchr(passed.data, '\n', passed.length))
            return;
        for (; memchr(passed.data, '\n', passed.length); lines++)
            spf_take_until(&passed, '\n');
        start += (size_t)(passed.data - view.data);
        view = spf_text_between(passed.data, spf_text_end(view));
        offer best =
            best_offer(registry, (spf_text){view.data, SPF_MIN(view.length, SPF_PROBE_SIZE)});
        if (best.bid <= SPF_BID_GUESS)
            continue;
        /* These two have found no event in any earlier line. JSON skips other text by itself. */
        if (best.reader == &spf_ftrace_reader || best.reader == &spf_vulkan_log_reader) {
            spf_input_skip(input, start);
            found->reader = best.reader;
            found->lines_skipped = lines;
        } else if (best.reader == &spf_chrome_reader || best.reader == &spf_vulkan_trace_reader) {
            found->reader = best.reader;
        }
        return;
    }
}

spf_status spf_recognize(const spf_registry *registry, spf_input *input, spf_recognized *found,
                         spf_error *error)
{
    *found = (spf_recognized){0};
    spf_text head = spf_peek_head(input);
    SPF_TRY(spf_input_status(input, error));
    offer best = best_offer(registry, head);
    if (wants_clean_text(best) && spf_is_saved_console(head)) {
        spf_byte_source source;
        SPF_TRY(spf_decode_saved_console(input, &source, error));
        SPF_TRY(spf_input_create(spf_input_name(input), source, &found->cleaned, error));
        input = found->cleaned;
        best = best_offer(registry, spf_peek_head(input));
    }
    found->reader = best.reader;
    if (is_unknown_text(best))
        look_further(registry, input, found);
    return SPF_OK;
}
