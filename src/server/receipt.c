#include "server/receipt.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* A client that neither hangs up nor resets in this time is taken to have read it. */
#define PATIENCE (2000 / SPF_RECEIPT_INTERVAL_MS)

typedef enum progress {
    PENDING,
    RECEIVED,
    BROKEN,
} progress;

bool spf_receipts_await(spf_receipts *receipts, int socket)
{
    int copy = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return false;
    if (SPF_PUSH(*receipts, (spf_receipt){.socket = copy}))
        return true;
    close(copy);
    return false;
}

/* A client that closes with bytes unread resets the connection, which shows as an error. */
static progress progress_of(spf_receipt *receipt)
{
    struct pollfd watch = {.fd = receipt->socket, .events = POLLRDHUP};
    int unacknowledged = 0;
    if (poll(&watch, 1, 0) < 0)
        return PENDING;
    if ((watch.revents & POLLERR) || ioctl(receipt->socket, SIOCOUTQ, &unacknowledged) != 0)
        return BROKEN;
    if (unacknowledged > 0)
        return PENDING;
    return (watch.revents & POLLRDHUP) || ++receipt->quiet_checks > PATIENCE ? RECEIVED : PENDING;
}

bool spf_receipts_check(spf_receipts *receipts)
{
    for (size_t i = receipts->count; i-- > 0;) {
        progress found = progress_of(&receipts->items[i]);
        if (found == RECEIVED)
            return true;
        if (found == BROKEN) {
            close(receipts->items[i].socket);
            receipts->items[i] = receipts->items[--receipts->count];
        }
    }
    return false;
}

void spf_receipts_free(spf_receipts *receipts)
{
    for (size_t i = 0; i < receipts->count; i++)
        close(receipts->items[i].socket);
    SPF_FREE(*receipts);
}
