#include "base/garbage.h"

#include "base/console.h"
#include "base/utf8.h"

#define ZEROS_OF_HOLE 64

bool spf_has_hole(spf_text text)
{
    size_t zeros = 0;
    for (size_t i = 0; i < text.length && zeros < ZEROS_OF_HOLE; i++)
        zeros = text.data[i] ? 0 : zeros + 1;
    return zeros == ZEROS_OF_HOLE;
}

bool spf_is_noise(spf_text text, size_t least_controls)
{
    size_t controls = 0;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        controls += (uint8_t)c < ' ' && !spf_is_space(c) && c != SPF_ESCAPE;
    }
    return controls >= least_controls && spf_utf8_valid_length(text) < text.length;
}
