/* UTF-16 with a byte-order mark, which is what `>` writes in Windows PowerShell. */
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

#include "io/decoders.h"
#include "io/recovery.h"

enum {
    UNIT_SIZE = 2,
    PAIR_SIZE = 4
};

typedef struct utf16 {
    spf_input *outer;
    iconv_t converter;
} utf16;

bool spf_is_utf16(spf_text head)
{
    return spf_starts_with(head, SPF_TEXT("\xff\xfe")) ||
           spf_starts_with(head, SPF_TEXT("\xfe\xff"));
}

static spf_status read_utf16(void *context, char *out, size_t capacity, size_t *length,
                             spf_error *error)
{
    const utf16 *self = context;
    spf_text ahead = spf_input_peek(self->outer, PAIR_SIZE);
    if (ahead.length == 0)
        return spf_input_pass_on_ending(self->outer, error);

    char *from = (char *)ahead.data;
    char *to = out;
    size_t unread = ahead.length;
    iconv(self->converter, &from, &unread, &to, &capacity);
    if (to == out) {
        if (errno != EILSEQ)
            return spf_stop_cut_short(self->outer, "UTF-16", error);
        to = mempcpy(out, "\xef\xbf\xbd", 3); /* U+FFFD for half a surrogate pair */
        unread -= UNIT_SIZE;
    }
    spf_input_skip(self->outer, ahead.length - unread);
    *length = (size_t)(to - out);
    return SPF_OK;
}

static void close_utf16(void *context)
{
    utf16 *self = context;
    iconv_close(self->converter);
    free(self);
}

spf_status spf_decode_utf16(spf_input *outer, spf_byte_source *source, spf_error *error)
{
    utf16 *self = malloc(sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    bool is_little_endian = spf_starts_with(spf_input_peek(outer, UNIT_SIZE), SPF_TEXT("\xff"));
    spf_input_skip(outer, UNIT_SIZE);
    *self = (utf16){outer, iconv_open("UTF-8", is_little_endian ? "UTF-16LE" : "UTF-16BE")};
    if ((intptr_t)self->converter == -1) {
        free(self);
        return SPF_FAIL(error, SPF_ERR_IO, "%s: this system cannot convert UTF-16",
                        spf_input_name(outer));
    }
    *source = (spf_byte_source){self, read_utf16, close_utf16};
    return SPF_OK;
}
