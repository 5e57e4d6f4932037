#include "base/utf8.h"

/* 0 if the bytes start no character, by table 3-7 of the Unicode standard. */
static size_t character_length(const uint8_t *bytes, size_t available)
{
    uint8_t lead = bytes[0];
    if (lead < 0x80)
        return 1;
    size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC2 || lead > 0xF4 || length > available)
        return 0;
    uint8_t lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    uint8_t highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (bytes[1] < lowest || bytes[1] > highest)
        return 0;
    for (size_t i = 2; i < length; i++)
        if (!spf_continues_character((char)bytes[i]))
            return 0;
    return length;
}

size_t spf_utf8_valid_length(spf_text text)
{
    const uint8_t *bytes = (const uint8_t *)text.data;
    size_t at = 0;
    while (at < text.length) {
        uint64_t word = UINT64_MAX;
        if (text.length - at >= sizeof word)
            memcpy(&word, bytes + at, sizeof word);
        size_t step = word & 0x8080808080808080 ? character_length(bytes + at, text.length - at)
                                                : sizeof word;
        if (step == 0)
            break;
        at += step;
    }
    return at;
}

size_t spf_utf8_repair(spf_text text, char *out)
{
    static const char replacement[3] = {'\xEF', '\xBF', '\xBD'};
    char *at = out;
    for (;;) {
        size_t valid = spf_utf8_valid_length(text);
        at = mempcpy(at, text.data, valid);
        if (valid == text.length)
            return (size_t)(at - out);
        at = mempcpy(at, replacement, sizeof replacement);
        text = spf_text_after(text, valid + 1);
    }
}

size_t spf_wide_control_length(spf_text text)
{
    static const struct {
        uint32_t first;
        uint32_t last;
    } controls[] = {
        {0x80, 0x9F}, {0x61C, 0x61C}, {0x200E, 0x200F}, {0x2028, 0x202E}, {0x2066, 0x2069}};
    const uint8_t *bytes = (const uint8_t *)text.data;
    size_t length = bytes[0] <= 0xE2 ? character_length(bytes, text.length) : 0;
    uint32_t code = bytes[0] & 0x1F;
    for (size_t i = 1; i < length; i++)
        code = code << 6 | (bytes[i] & 0x3F);
    for (size_t i = 0; length && i < SPF_COUNT(controls); i++)
        if (code >= controls[i].first && code <= controls[i].last)
            return length;
    return 0;
}

void spf_make_printable(char *string)
{
    spf_make_printable_up_to(string, string + strlen(string));
}

void spf_make_printable_up_to(char *at, const char *end)
{
    while (at < end) {
        size_t length = character_length((const uint8_t *)at, (size_t)(end - at));
        if (length == 0 || spf_control_length(spf_text_between(at, end)))
            *at++ = '?';
        else
            at += length;
    }
}
