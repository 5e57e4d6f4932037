#include "readers/arm/log.h"

static const spf_diagnostic_kind garbled = {
    "profile_line_garbled", SPF_DAMAGE,
    "A line from the profiler is cut short, mixed with other output, or contradicts itself. It "
    "was skipped."};

static const spf_diagnostic_kind no_clock = {
    "clock_rate_unknown", SPF_WARNING,
    "The log counts cycles and does not give their rate, so these regions have no times and are "
    "left off the timeline. Give the rate, such as --clock-hz 400MHz; `profile` needs none."};

void spf_arm_report_garbled(const spf_arm_log *log, uint64_t line)
{
    spf_sink_report(log->sink, &garbled, SPF_NO_DETAIL, 1, SPF_AT_LINE(line));
}

void spf_arm_report_no_clock(const spf_arm_log *log, uint64_t line)
{
    if (spf_sink_wants(log->sink, SPF_NEED_SPANS))
        spf_sink_report(log->sink, &no_clock, SPF_NO_DETAIL, 1, SPF_AT_LINE(line));
}

void spf_arm_add_span(spf_arm_log *log, spf_record span)
{
    spf_sink *sink = log->sink;
    int64_t end = span.ts + span.value;
    /* Past the limit the sink drops the span, which then must not push later ones out. */
    if (end < SPF_TIME_LIMIT)
        log->end = SPF_MAX(log->end, end);
    if (!spf_sink_wants(sink, SPF_NEED_SPANS)) {
        spf_args_discard(&sink->args);
        spf_sink_note_time(sink, span.ts);
        spf_sink_note_time(sink, end);
        return;
    }
    spf_name name = spf_sink_name(sink, SPF_ARM_NAME);
    span.subject = spf_thread_key(sink, SPF_ARM_ID, SPF_ARM_ID, name, SPF_RANK_DECLARED);
    span.args = spf_args_finish(&sink->args);
    spf_emit(sink, span);
}
