/* The contents of a page's script element, as a stream of their own. */
#ifndef SPF_READERS_SYSTRACE_BLOCK_H
#define SPF_READERS_SYSTRACE_BLOCK_H

#include "io/input.h"

/* Starts as {page, lines}, with the page just inside the element. */
typedef struct spf_page_block {
    spf_input *page;
    uint64_t lines; /* of the page, consumed so far */
    /* Nothing escapes an end tag in a marker, so one in kernel text counts only after a gap. */
    bool is_kernel_text;
    bool is_closed;
    bool is_cut_short;
    char last[2]; /* the bytes before the page's next */
    uint32_t base64_bits;
    unsigned base64_bit_count;
} spf_page_block;

spf_byte_source spf_page_block_text(spf_page_block *block);
spf_byte_source spf_page_block_base64(spf_page_block *block);

/* Consumes bytes that the page's last peek gave. */
void spf_page_block_advance(spf_page_block *block, spf_text consumed);

/* Leaves the page at the end tag. */
void spf_page_block_skip_rest(spf_page_block *block);

#endif
