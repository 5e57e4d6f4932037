/* Telling an archive by its first bytes, which needs no library. */
#ifndef SPF_IO_ARCHIVE_SIGNATURE_H
#define SPF_IO_ARCHIVE_SIGNATURE_H

#include "base/text.h"

#define SPF_TAR_BLOCK_SIZE 512
#define SPF_ZIP_ENTRY SPF_TEXT("PK\3\4")

bool spf_is_zip(spf_text head);
bool spf_is_tar(spf_text head);

#endif
