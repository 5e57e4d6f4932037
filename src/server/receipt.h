/* Whether a client took a whole response. The kernel's taking the last byte does not say so. */
#ifndef SPF_SERVER_RECEIPT_H
#define SPF_SERVER_RECEIPT_H

#include "base/buffer.h"

#define SPF_RECEIPT_INTERVAL_MS 10

typedef struct spf_receipt {
    int socket;
    unsigned quiet_checks; /* since the client's kernel got the last byte */
} spf_receipt;

/* Starts as all zero. */
typedef SPF_ARRAY(spf_receipt) spf_receipts;

/* Watches a copy of a socket whose response is all written. False, with errno, on failure. */
bool spf_receipts_await(spf_receipts *receipts, int socket);

/* True once any client has all of it. Call it at each interval while any is awaited. */
bool spf_receipts_check(spf_receipts *receipts);

void spf_receipts_free(spf_receipts *receipts);

#endif
