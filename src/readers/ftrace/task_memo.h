/* Remembers the key for the text that names a task, as the same few fill most lines. */
#ifndef SPF_READERS_FTRACE_TASK_MEMO_H
#define SPF_READERS_FTRACE_TASK_MEMO_H

#include "base/scan.h"
#include "model/record.h"

#define SPF_MEMO_BITS 10

typedef struct spf_memo_entry {
    spf_key key; /* 0 until the caller fills it in */
    uint32_t length;
    char text[56];
} spf_memo_entry;

/* Starts as all zero. */
typedef struct spf_task_memo {
    spf_memo_entry entries[1 << SPF_MEMO_BITS];
    spf_memo_entry unkept; /* for text of a length that is not worth keeping */
} spf_task_memo;

static inline uint64_t spf_load_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

/* The place of the text's key. */
static inline spf_key *spf_memo_slot(spf_task_memo *memo, spf_text text)
{
    if (text.length < 8 || text.length > sizeof memo->unkept.text) {
        memo->unkept.key = 0;
        return &memo->unkept.key;
    }
    /* The tid is in the last eight bytes, or with a tgid column in the eight before. */
    uint64_t tail = spf_load_word(spf_text_end(text) - 8);
    uint64_t middle = spf_load_word(text.data + (text.length > 16 ? text.length - 16 : 0));
    uint64_t hash = (tail * 0x9E3779B97F4A7C15 + middle + text.length) * 0xD6E8FEB86659FD93;
    spf_memo_entry *entry = &memo->entries[hash >> (64 - SPF_MEMO_BITS)];
    if (!spf_text_equals((spf_text){entry->text, entry->length}, text)) {
        entry->key = 0;
        entry->length = (uint32_t)text.length;
        memcpy(entry->text, text.data, text.length);
    }
    return &entry->key;
}

#endif
