#include "readers/systrace/block.h"

#include "base/scan.h"

#define END_TAG SPF_TEXT("</script>")
#define WINDOW ((size_t)64 * 1024)

void spf_page_block_advance(spf_page_block *block, spf_text consumed)
{
    /* Counted in bytes, a piece at a time, so that the compiler uses vectors. */
    for (size_t start = 0; start < consumed.length; start += 224) {
        uint8_t count = 0;
        for (size_t i = start; i < SPF_MIN(start + 224, consumed.length); i++)
            count = (uint8_t)(count + (consumed.data[i] == '\n'));
        block->lines += count;
    }
    for (size_t i = consumed.length - SPF_MIN(consumed.length, (size_t)2); i < consumed.length;
         i++) {
        block->last[0] = block->last[1];
        block->last[1] = consumed.data[i];
    }
    spf_input_skip(block->page, consumed.length);
}

static char byte_before(const spf_page_block *block, spf_text text, size_t at, size_t back)
{
    return (char)(at >= back ? text.data[at - back] : block->last[2 + at - back]);
}

static bool is_end_tag(const spf_page_block *block, spf_text text, size_t at)
{
    if (!spf_starts_with(spf_text_after(text, at), END_TAG))
        return false;
    char before = byte_before(block, text, at, 1);
    return !block->is_kernel_text || before == '\n' || before == ';' ||
           (spf_is_space(before) && spf_is_space(byte_before(block, text, at, 2)));
}

/* The next of the element's bytes, not yet consumed; empty at its end. */
static spf_text peek_contents(spf_page_block *block, size_t capacity)
{
    if (block->is_closed)
        return SPF_TEXT("");
    size_t wanted = SPF_MIN(capacity, WINDOW);
    spf_text text = spf_input_peek(block->page, wanted + END_TAG.length);
    size_t length = SPF_MIN(text.length, wanted);
    for (size_t start = 0; start < length; start += 16) {
        uint32_t mask =
            spf_match16(text.data + start, '<') & spf_match16(text.data + start + 1, '/');
        for (; mask; mask &= mask - 1) {
            size_t at = start + (size_t)__builtin_ctz(mask);
            if (at < length && is_end_tag(block, text, at))
                length = at;
        }
    }
    block->is_closed = length == 0;
    block->is_cut_short = text.length == 0;
    return (spf_text){text.data, length};
}

void spf_page_block_skip_rest(spf_page_block *block)
{
    while (!block->is_closed)
        spf_page_block_advance(block, peek_contents(block, WINDOW));
}

/* To its reader, a block that the page's end cuts off is damaged: the last line may be a part. */
static spf_status end_contents(const spf_page_block *block, spf_error *error)
{
    SPF_TRY(spf_input_status(block->page, error));
    return block->is_cut_short ? SPF_FAIL(error, SPF_ERR_FORMAT, "the page is cut short") : SPF_OK;
}

static spf_status read_text(void *context, char *out, size_t capacity, size_t *length,
                            spf_error *error)
{
    spf_page_block *block = context;
    spf_text text = peek_contents(block, capacity);
    memcpy(out, text.data, text.length);
    *length = text.length;
    spf_page_block_advance(block, text);
    return text.length ? SPF_OK : end_contents(block, error);
}

/* -1 for white space, padding and anything else. */
static int base64_value(char c)
{
    if (c >= 'A' && c <= 'Z')
        return c - 'A';
    if (c >= 'a' && c <= 'z')
        return c - 'a' + 26;
    if (spf_is_digit(c))
        return c - '0' + 52;
    return c == '+' ? 62 : c == '/' ? 63 : -1;
}

static spf_status read_base64(void *context, char *out, size_t capacity, size_t *length,
                              spf_error *error)
{
    spf_page_block *block = context;
    int8_t values[256];
    for (size_t i = 0; i < sizeof values; i++)
        values[i] = (int8_t)base64_value((char)i);
    uint32_t bits = block->base64_bits;
    unsigned bit_count = block->base64_bit_count;
    size_t decoded = 0;
    while (decoded == 0 && !block->is_closed) {
        spf_text text = peek_contents(block, capacity);
        for (size_t i = 0; i < text.length; i++) {
            int8_t value = values[(uint8_t)text.data[i]];
            if (value < 0)
                continue;
            bits = bits << 6 | (uint8_t)value;
            bit_count += 6;
            if (bit_count >= 8) {
                bit_count -= 8;
                out[decoded++] = (char)(bits >> bit_count);
            }
        }
        spf_page_block_advance(block, text);
    }
    block->base64_bits = bits;
    block->base64_bit_count = bit_count;
    *length = decoded;
    return decoded ? SPF_OK : end_contents(block, error);
}

spf_byte_source spf_page_block_text(spf_page_block *block)
{
    return (spf_byte_source){block, read_text, NULL};
}

spf_byte_source spf_page_block_base64(spf_page_block *block)
{
    return (spf_byte_source){block, read_base64, NULL};
}
