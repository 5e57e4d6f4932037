#include "writers/plot/label.h"

#include <math.h>
#include <stdarg.h>

#include "base/buffer.h"
#include "base/number.h"
#include "base/plain.h"
#include "base/utf8.h"

#define ELLIPSIS "\xe2\x80\xa6"

/* U+FDD0 to U+FDEF and the last two of each plane are valid UTF-8, but cairo refuses them. */
static size_t noncharacter_length(const unsigned char *at)
{
    if (at[0] == 0xef && at[1] == 0xb7 && at[2] >= 0x90 && at[2] <= 0xaf)
        return 3;
    if (at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe)
        return 3;
    return at[0] >= 0xf0 && (at[1] & 0x0f) == 0x0f && at[2] == 0xbf && at[3] >= 0xbe ? 4 : 0;
}

static void make_drawable(spf_label *label, const char *end)
{
    for (char *at = label->text; at < end; at++)
        if ((unsigned char)*at < ' ')
            *at = '?';
    spf_make_printable(label->text);
    for (char *at = label->text; *at; at++)
        memset(at, '?', noncharacter_length((const unsigned char *)at));
}

spf_label spf_label_shortened(spf_text text, size_t kept)
{
    spf_label label = {0};
    char *at = label.text;
    kept = SPF_MIN(kept, SPF_LABEL_ROOM - sizeof ELLIPSIS);
    if (text.length > kept) {
        size_t head = (kept + 1) / 2;
        size_t tail = text.length - kept / 2;
        while (head > 0 && spf_continues_character(text.data[head]))
            head--;
        while (tail < text.length && spf_continues_character(text.data[tail]))
            tail++;
        at = spf_put_text(spf_put_text(at, (spf_text){text.data, head}), SPF_TEXT(ELLIPSIS));
        text = spf_text_after(text, tail);
    }
    make_drawable(&label, spf_put_text(at, text));
    return label;
}

spf_label spf_label_of(spf_text text)
{
    return spf_label_shortened(text, SPF_LABEL_ROOM);
}

spf_label spf_label_printf(const char *format, ...)
{
    char text[4 * SPF_LABEL_ROOM];
    va_list arguments;
    va_start(arguments, format);
    (void)spf_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return spf_label_of(spf_text_of(text));
}

spf_label spf_label_number(double value, int decimals)
{
    double units_in_one = pow(10, decimals);
    double units = round(value * units_in_one);
    char digits[SPF_NUMBER_ROOM];
    const char *end = spf_put_uint(digits, (uint64_t)(units / units_in_one));
    spf_label label = {0};
    char *at = label.text;
    for (const char *digit = digits; digit < end; digit++) {
        if (digit > digits && (end - digit) % 3 == 0)
            *at++ = ',';
        *at++ = *digit;
    }
    if (decimals) {
        *at++ = '.';
        at = spf_put_padded(at, (uint32_t)fmod(units, units_in_one), decimals);
    }
    *at = '\0';
    return label;
}
