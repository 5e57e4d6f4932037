/* One UART log being read: what the readers of its reports and of its timelines share. */
#ifndef SPF_READERS_ARM_LOG_H
#define SPF_READERS_ARM_LOG_H

#include "model/sink.h"

/* Firmware has no process or thread of its own, so it gets one of each. */
#define SPF_ARM_ID 1
#define SPF_ARM_NAME SPF_TEXT("firmware")

typedef struct spf_arm_log {
    spf_sink *sink;
    uint64_t clock_hz; /* from the user; 0 if not given */
    uint64_t line;     /* the number of the one being read */
    int64_t end;       /* of the latest span */
    uint64_t reports;
    uint64_t timeline_spans;
    bool has_timeline; /* then reports only sum up spans that are already there */
} spf_arm_log;

static inline void spf_arm_report(const spf_arm_log *log, const spf_diagnostic_kind *kind,
                                  uint64_t count)
{
    if (count)
        spf_sink_report(log->sink, kind, SPF_NO_DETAIL, count, SPF_AT_LINE(log->line));
}

void spf_arm_report_garbled(const spf_arm_log *log, uint64_t line);
void spf_arm_report_no_clock(const spf_arm_log *log, uint64_t line);

/* Adds a span to the firmware's one thread, with the args that are pending in the sink. */
void spf_arm_add_span(spf_arm_log *log, spf_record span);

#endif
