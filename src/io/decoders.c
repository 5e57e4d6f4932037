#include "io/decoders.h"

#include <inttypes.h>

spf_status spf_stop_cut_short(const spf_input *outer, const char *format, spf_error *error)
{
    SPF_TRY(spf_input_pass_on_ending(outer, error));
    return SPF_FAIL(error, SPF_ERR_FORMAT, "the %s data is cut short", format);
}

spf_status spf_stop_corrupt(const char *format, const char *cause, spf_error *error)
{
    return SPF_FAIL(error, SPF_ERR_FORMAT, "the %s data is corrupt: %s", format, cause);
}

spf_status spf_stop_at_end(const spf_input *outer, bool has_more, const char *format,
                           spf_error *error)
{
    if (!has_more)
        return spf_input_pass_on_ending(outer, error);
    return SPF_FAIL(error, SPF_ERR_FORMAT,
                    "what follows the %s data, from byte %" PRIu64 ", is ignored", format,
                    spf_input_offset(outer));
}

bool spf_skip_padding(spf_input *input)
{
    for (spf_text ahead; (ahead = spf_input_peek(input, 1)).length > 0;) {
        size_t count = 0;
        while (count < ahead.length && (!ahead.data[count] || spf_is_space(ahead.data[count])))
            count++;
        spf_input_skip(input, count);
        if (count < ahead.length)
            return true;
    }
    return false;
}
