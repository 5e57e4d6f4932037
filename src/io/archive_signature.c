#include "io/archive_signature.h"

#include <stdlib.h>

enum {
    TAR_CHECKSUM_AT = 148,
    TAR_CHECKSUM_SIZE = 8,
};

/* A zip that was to be split, but fitted in one part, starts with one of two marks. */
bool spf_is_zip(spf_text head)
{
    if (!spf_take_prefix(&head, SPF_TEXT("PK\7\10")))
        spf_take_prefix(&head, SPF_TEXT("PK00"));
    return spf_starts_with(head, SPF_ZIP_ENTRY) || spf_starts_with(head, SPF_TEXT("PK\5\6"));
}

/* The oldest tar has no magic number, but every kind has the checksum. Some sum signed bytes. */
bool spf_is_tar(spf_text head)
{
    if (head.length < SPF_TAR_BLOCK_SIZE)
        return false;
    char stated[TAR_CHECKSUM_SIZE + 1] = {0};
    memcpy(stated, head.data + TAR_CHECKSUM_AT, TAR_CHECKSUM_SIZE);
    long checksum = strtol(stated, NULL, 8);
    if (checksum <= 0)
        return false;
    long sum = (long)' ' * TAR_CHECKSUM_SIZE;
    long high_bytes = 0;
    for (size_t i = 0; i < SPF_TAR_BLOCK_SIZE; i++) {
        if (i < TAR_CHECKSUM_AT || i >= TAR_CHECKSUM_AT + TAR_CHECKSUM_SIZE) {
            sum += (unsigned char)head.data[i];
            high_bytes += (unsigned char)head.data[i] >> 7;
        }
    }
    return (checksum == sum || checksum == sum - 256 * high_bytes) &&
           memchr(head.data, '\0', SPF_TAR_BLOCK_SIZE);
}
