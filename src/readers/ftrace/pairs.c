/* The fields of a text event that the user pairs. */
#include "readers/ftrace/events.h"
#include "readers/ftrace/fields.h"

#define MINOR_BITS 20

static void add_number(spf_sink *sink, spf_text key, uint64_t value)
{
    spf_args_add_natural(&sink->args, spf_sink_name(sink, key), SPF_ARG_UINT, value);
}

/*
 * Block events print "8,0 WS 4096 () 2048 + 8 [comm]", where the size and the command may be
 * absent. These become the fields that binary captures have. NULL for any other layout.
 */
static spf_args block_fields(spf_sink *sink, spf_text text)
{
    uint64_t major;
    uint64_t minor;
    if (!spf_take_uint(&text, &major) || !spf_take_prefix(&text, SPF_TEXT(",")) ||
        !spf_take_uint(&text, &minor))
        return NULL;
    add_number(sink, SPF_TEXT("dev"), major << MINOR_BITS | minor);
    spf_args_add_text(&sink->args, spf_sink_name(sink, SPF_TEXT("rwbs")), SPF_ARG_STRING,
                      spf_take_word(&text));
    const char *plus = spf_text_find(text, SPF_TEXT(" + "));
    if (plus) {
        const char *start = plus;
        while (start > text.data && spf_is_digit(start[-1]))
            start--;
        uint64_t number;
        text = spf_text_between(start, spf_text_end(text));
        if (spf_take_uint(&text, &number))
            add_number(sink, SPF_TEXT("sector"), number);
        if (spf_take_prefix(&text, SPF_TEXT(" + ")) && spf_take_uint(&text, &number))
            add_number(sink, SPF_TEXT("nr_sector"), number);
    }
    return spf_args_finish(&sink->args);
}

void spf_pair_text_event(const spf_text_event *event)
{
    spf_sink *sink = event->kernel.sink;
    if (!spf_kernel_is_paired(sink, event->name))
        return;
    spf_args fields = spf_starts_with(event->name, SPF_TEXT("block_"))
                          ? block_fields(sink, event->payload)
                          : NULL;
    spf_kernel_pair(&event->kernel, event->name,
                    fields ? fields : spf_fields_to_args(sink, event->payload));
}
