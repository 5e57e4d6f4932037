#include "io/archive_signature.h"

#include <stdlib.h>

enum {
    TAR_CHECKSUM_AT = 148,
    TAR_CHECKSUM_SIZE = 8,
};

bool spf_is_zip(spf_text head)
{
    return spf_starts_with(head, SPF_ZIP_ENTRY) || spf_starts_with(head, SPF_TEXT("PK\5\6")) ||
           spf_starts_with(head, SPF_TEXT("PK\7\10PK\3\4"));
}

/* The oldest tar has no magic number, but every kind has the checksum. */
bool spf_is_tar(spf_text head)
{
    if (head.length < SPF_TAR_BLOCK_SIZE)
        return false;
    char stated[TAR_CHECKSUM_SIZE + 1] = {0};
    memcpy(stated, head.data + TAR_CHECKSUM_AT, TAR_CHECKSUM_SIZE);
    unsigned long checksum = strtoul(stated, NULL, 8);
    if (checksum == 0)
        return false;
    unsigned long sum = (unsigned long)' ' * TAR_CHECKSUM_SIZE;
    for (size_t i = 0; i < SPF_TAR_BLOCK_SIZE; i++)
        if (i < TAR_CHECKSUM_AT || i >= TAR_CHECKSUM_AT + TAR_CHECKSUM_SIZE)
            sum += (unsigned char)head.data[i];
    return sum == checksum && memchr(head.data, '\0', SPF_TAR_BLOCK_SIZE);
}
