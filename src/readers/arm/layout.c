#include "readers/arm/layout.h"

#include "readers/arm/line.h"

static const spf_diagnostic_kind end_to_end = {
    "regions_laid_end_to_end", SPF_NOTE,
    "Reports give lengths and no start times. Each is one span for all its samples, placed where "
    "the one before it ends."};

/*
 * An NPU's clock stops while it sleeps and a CPU's may, so the longest count is nearest to the
 * time that passed. False if the report counts no cycles.
 */
static bool find_cycles(const spf_arm_log *log, const spf_profile_report *report, uint64_t *cycles)
{
    bool found = spf_npu_cycles(report, cycles);
    *cycles = found ? *cycles : 0;
    const spf_profile_figure *cpu = spf_figure_in_role(report, SPF_FIGURE_CPU_ACTIVE);
    const spf_profile_figure *npu = spf_figure_in_role(report, SPF_FIGURE_NPU_ACTIVE);
    uint64_t both;
    if (cpu && npu && !spf_figure_in_role(report, SPF_FIGURE_CPU_TOTAL) &&
        !__builtin_add_overflow(cpu->total, npu->total, &both))
        *cycles = SPF_MAX(*cycles, both);
    /* Other counters come second, as one dialect calls bus beats "cycles". */
    bool has_known = found || cpu || npu || spf_figure_in_role(report, SPF_FIGURE_CPU_TOTAL);
    for (size_t i = 0; i < report->count; i++) {
        const spf_profile_figure *figure = &report->figures[i];
        if (has_known
                ? figure->role != SPF_FIGURE_OTHER
                : spf_text_equals(spf_sink_text(log->sink, figure->unit), SPF_TEXT("cycles"))) {
            *cycles = SPF_MAX(*cycles, figure->total);
            found = true;
        }
    }
    return found;
}

static bool find_length(const spf_arm_log *log, const spf_profile_report *report, uint64_t *count,
                        uint64_t *rate)
{
    *rate = log->clock_hz;
    if (*rate && find_cycles(log, report, count))
        return true;
    for (size_t i = 0; i < report->count; i++) {
        *count = report->figures[i].total;
        *rate = spf_unit_rate(spf_sink_text(log->sink, report->figures[i].unit), 0);
        if (*rate)
            return true;
    }
    return false;
}

static void add_args(const spf_arm_log *log, const spf_profile_report *report)
{
    spf_sink *sink = log->sink;
    if (!report->is_mean)
        spf_args_add_natural(&sink->args, spf_sink_name(sink, SPF_TEXT("samples")), SPF_ARG_UINT,
                             report->samples);
    for (size_t i = 0; i < report->count; i++) {
        const spf_profile_figure *figure = &report->figures[i];
        /* Both come from one line, and repairing UTF-8 at most triples a length. */
        char key[3 * SPF_ARM_LINE_ROOM];
        char *end = spf_put_text(key, spf_sink_text(log->sink, figure->counter));
        end =
            spf_put_text(spf_put_text(end, SPF_TEXT(" ")), spf_sink_text(log->sink, figure->unit));
        spf_args_add_natural(&sink->args, spf_sink_name(sink, spf_text_between(key, end)),
                             SPF_ARG_UINT, figure->total);
    }
}

void spf_arm_lay_out(spf_arm_log *log, const spf_profile_report *report, uint64_t line)
{
    uint64_t count;
    uint64_t rate;
    if (!find_length(log, report, &count, &rate)) {
        spf_arm_report_no_clock(log, line);
        return;
    }
    spf_record span = {
        .kind = SPF_RECORD_COMPLETE,
        .ts = log->end,
        .name = report->region ? report->region : spf_sink_name(log->sink, SPF_TEXT("(unnamed)")),
        .other = 1,
    };
    if (!spf_ticks_to_ns(count, rate, &span.value))
        span.value = SPF_TIME_LIMIT; /* which the sink reports */
    spf_sink_report(log->sink, &end_to_end, SPF_NO_DETAIL, 1, SPF_AT_LINE(line));
    if (spf_sink_wants(log->sink, SPF_NEED_ARGS))
        add_args(log, report);
    spf_arm_add_span(log, span);
}
