/* Sorting by text, some bytes at a time, so that each text is fetched only a few times. */
#ifndef SPF_BASE_TEXT_SORT_H
#define SPF_BASE_TEXT_SORT_H

#include "base/stored_sort.h"
#include "base/text.h"

typedef struct spf_text_ordering {
    spf_text (*text_of)(const void *context, uint64_t value);
    const void *context;
    bool is_descending;
} spf_text_ordering;

/*
 * The values must ascend, and do so among equal texts afterwards. The keys are overwritten. False
 * when memory runs out.
 */
bool spf_sort_by_text(spf_store *store, spf_keyed *items, size_t count, spf_text_ordering ordering);

#endif
