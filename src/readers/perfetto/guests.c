/* Ties a guest's time to its host's, by the clock readings that the service exchanges. */
#include "proto/system.pb-c.h"
#include "readers/perfetto/scan.h"

/* Exchanges come in pairs, and pairs this far apart. */
#define ROUND_INTERVAL ((uint64_t)30 * 1000000000)

/* 0 if there is none. */
static uint64_t boot_time_in(const Spf__ClockSnapshot *snapshot)
{
    for (size_t i = 0; snapshot && i < snapshot->n_clocks; i++)
        if (snapshot->clocks[i]->clock_id == PB_CLOCK_BOOTTIME &&
            snapshot->clocks[i]->timestamp < (uint64_t)SPF_TIME_LIMIT)
            return snapshot->clocks[i]->timestamp;
    return 0;
}

/*
 * In a round the guest and the host read their clocks in turn, twice. If a message takes as long
 * each way, each inner reading is halfway between the other side's two.
 */
void spf_scan_host_sync(spf_scan *scan)
{
    const Spf__RemoteClockSync *sync =
        spf_unpack_payload(&scan->job, &spf__remote_clock_sync__descriptor);
    __extension__ __int128 lead = 0;
    int64_t estimates = 0;
    uint64_t latest = 0;
    for (size_t i = 1; sync && i < sync->n_synced_clocks; i++) {
        uint64_t guest[2];
        uint64_t host[2];
        for (size_t k = 0; k < 2; k++) {
            guest[k] = boot_time_in(sync->synced_clocks[i - 1 + k]->client_clocks);
            host[k] = boot_time_in(sync->synced_clocks[i - 1 + k]->host_clocks);
        }
        if (!guest[0] || !guest[1] || !host[0] || !host[1] || guest[1] - guest[0] >= ROUND_INTERVAL)
            continue;
        lead += (int64_t)((guest[0] + guest[1]) / 2 - host[0]);
        lead += (int64_t)(guest[1] - (host[0] + host[1]) / 2);
        estimates += 2;
        latest = host[1];
    }
    if (!estimates)
        return;
    scan->machine->host_boot_time = latest;
    scan->machine->own_boot_time = latest + (uint64_t)(lead / estimates);
}

static void mark_moment(spf_machine *machine, spf_sink *sink, uint64_t boot_time, const char *name)
{
    spf_clock_reading reading = {.clock = SPF_CLOCK_SYNC_MARK,
                                 .mark = spf_sink_name(sink, spf_text_of(name))};
    spf_clock_node *boot = spf_clock_node_of(&machine->clocks, PB_CLOCK_BOOTTIME, 0);
    if (!boot)
        return;
    spf_clock_convert(&machine->clocks, boot, boot_time, &reading.ts);
    spf_sink_clock(sink, reading);
}

void spf_link_guest(spf_machine *guest, spf_sink *guest_sink, spf_machine *host,
                    spf_sink *host_sink)
{
    if (!guest->host_boot_time || guest == host)
        return;
    mark_moment(guest, guest_sink, guest->own_boot_time, guest->source->name);
    mark_moment(host, host_sink, guest->host_boot_time, guest->source->name);
}
