#include "io/unreadable.h"

#include "base/utf8.h"
#include "io/decoders.h"

#define NOT_READ(compression) compression " compression is not read; decompress it first"
#define SAVE_AS_TEXT "; save it as plain text in UTF-8"

enum {
    /* Binary data has that many LFs, each with a CR before it, once in 2^64 times. */
    LINES_PAST_CHANCE = 8,
    /* A console's protocol uses a few control characters; binary data uses most. */
    KINDS_OF_CONTROL_IN_BINARY = 6,
    /* A UART's log has some lines of noise, so the fewer they are, the more of all they must be. */
    FEW_BINARY_LINES = 4,
    MANY_BINARY_LINES = 64,
};

typedef struct signature {
    spf_text start;
    const char *cause;
} signature;

static const char *cause_by_signature(spf_text head, const signature *signatures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (spf_starts_with(head, signatures[i].start))
            return signatures[i].cause;
    return NULL;
}

/* A bit for each control character in the text that a console would not have printed. */
static uint32_t controls_in(spf_text text)
{
    uint32_t controls = 0;
    for (size_t i = 0; i < text.length; i++)
        if (!spf_is_console_character(text.data[i]))
            controls |= 1U << text.data[i];
    return controls & ~1U; /* NUL pads text too */
}

/* Whether it is binary data that has been treated as text, so that every LF has a CR before it. */
static bool is_mangled(spf_text head)
{
    size_t lines = 0;
    size_t binary_lines = 0;
    uint32_t controls = 0;
    for (spf_text rest = head; memchr(rest.data, '\n', rest.length); lines++) {
        spf_text line = spf_take_until(&rest, '\n');
        if (!spf_ends_with(line, SPF_TEXT("\r")))
            return false;
        uint32_t own = controls_in(line);
        binary_lines += own != 0;
        controls |= own;
    }
    if (spf_starts_with(head, SPF_TEXT("\x17\x08\x44tracing")))
        return lines >= LINES_PAST_CHANCE;
    bool is_binary = binary_lines >= MANY_BINARY_LINES
                         ? binary_lines >= lines / 4
                         : binary_lines >= SPF_MAX(lines / 2, FEW_BINARY_LINES);
    /* A Perfetto trace starts with an LF. */
    return (lines >= LINES_PAST_CHANCE || (lines && head.data[0] == '\r')) && is_binary &&
           __builtin_popcount(controls) >= KINDS_OF_CONTROL_IN_BINARY;
}

/* PowerShell also decodes and encodes what passes through, which leaves valid text. */
static const char *how_mangled(spf_text head)
{
    if (spf_utf8_valid_length(head) + 3 >= head.length)
        return "binary data that was saved as text, as by `>` in PowerShell, and cannot be "
               "restored; fetch it with `adb pull`, or redirect in cmd.exe";
    return "binary data with a CR put before every LF, as by `adb shell` on Windows or an old "
           "device; fetch it with `adb pull` or `adb exec-out`";
}

/* The end is looked at, as `>>` in PowerShell may have added it to a file of plain text. */
static bool is_unmarked_utf16(spf_text head)
{
    spf_text end = spf_text_after(head, head.length / 2);
    size_t alternations = 0;
    for (size_t i = 1; i < end.length; i++)
        alternations += !end.data[i] != !end.data[i - 1];
    return end.length >= 16 && alternations > end.length / 4 * 3 && !controls_in(head);
}

const char *spf_why_undecodable(spf_text head)
{
    static const signature signatures[] = {
        {SPF_LITERAL("\xfd\x37zXZ\0"), NOT_READ("xz")},
        {SPF_LITERAL("\x04\x22\x4d\x18"), NOT_READ("lz4")},
        {SPF_LITERAL("\x02\x21\x4c\x18"), NOT_READ("lz4")},
        {SPF_LITERAL("7z\xbc\xaf\x27\x1c"), NOT_READ("7z")},
        {SPF_LITERAL("\xff\xfe\0\0"), "UTF-32 is not read" SAVE_AS_TEXT},
        {SPF_LITERAL("\0\0\xfe\xff"), "UTF-32 is not read" SAVE_AS_TEXT},
    };
    const char *cause = cause_by_signature(head, signatures, SPF_COUNT(signatures));
    if (cause || spf_is_utf16(head))
        return cause;
    if (head.length > 4 && spf_starts_with(head, SPF_TEXT("BZh")) &&
        spf_starts_with(spf_text_after(head, 4), SPF_TEXT("1AY&SY")))
        return NOT_READ("bzip2");
    return is_mangled(head) && !spf_is_compressed_atrace(head) ? how_mangled(head) : NULL;
}

const char *spf_why_mistaken(spf_text head)
{
    static const signature signatures[] = {
        {SPF_LITERAL("version https://git-lfs."),
         "a Git LFS pointer, not the file itself; run `git lfs pull`"},
        {SPF_LITERAL("{\\rtf"), "a rich text document" SAVE_AS_TEXT},
        {SPF_LITERAL("\xd0\xcf\x11\xe0"), "an Office document" SAVE_AS_TEXT},
    };
    if (is_unmarked_utf16(head))
        return "UTF-16 with no byte-order mark at its start" SAVE_AS_TEXT;
    return cause_by_signature(head, signatures, SPF_COUNT(signatures));
}
