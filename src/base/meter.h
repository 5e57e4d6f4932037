/* Counts a job's bytes for its caller, who may cancel it. One thread uses it at a time. */
#ifndef SPF_BASE_METER_H
#define SPF_BASE_METER_H

#include "base/error.h"

typedef struct spf_meter {
    spf_progress progress;
    spf_watcher watcher;
    spf_stage stage;
    double share; /* of a stage that bytes do not measure; 0 if unknown */
    uint64_t done;
    uint64_t total;
    bool is_cancelled;
} spf_meter;

static inline spf_status spf_meter_advance(spf_meter *meter, size_t count, spf_error *error)
{
    meter->done += count;
    /* A file may grow while it is read. */
    uint64_t total = meter->total && meter->total < meter->done ? meter->done : meter->total;
    if (meter->watcher.report) {
        bool is_by_bytes = meter->stage == SPF_STAGE_READING && total;
        double share = is_by_bytes ? (double)meter->done / (double)total : meter->share;
        meter->watcher.report(meter->watcher.context, meter->stage,
                              meter->stage == SPF_STAGE_RESOLVING ? 0 : meter->done,
                              share > 0 ? share : -1);
    }
    if (meter->progress.report && !meter->is_cancelled)
        meter->is_cancelled = !meter->progress.report(meter->progress.context, meter->done, total);
    return meter->is_cancelled ? SPF_FAIL(error, SPF_ERR_CANCELLED, "cancelled") : SPF_OK;
}

#endif
