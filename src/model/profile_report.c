#include "model/profile_report.h"

void spf_attach_profile_report(spf_sink *sink, const spf_profile_report *report)
{
    spf_text used =
        spf_text_between((const char *)report, (const char *)(report->figures + report->count));
    spf_args_add_text(&sink->args, spf_sink_name(sink, SPF_TEXT("report")), SPF_ARG_BYTES, used);
    spf_sink_attach(sink, SPF_ATTACHED_PROFILE_REPORT, spf_args_finish(&sink->args));
}

bool spf_next_profile_report(const spf_trace *trace, spf_cursor *attachments,
                             spf_profile_report *report)
{
    for (const spf_attachment *part; (part = SPF_NEXT(spf_attachment, attachments));) {
        spf_args args = part->args;
        spf_arg arg;
        if (part->kind == SPF_ATTACHED_PROFILE_REPORT &&
            spf_args_next(&args, trace->strings, &arg)) {
            memcpy(report, arg.text.data, arg.text.length);
            return true;
        }
    }
    return false;
}

const spf_profile_figure *spf_figure_in_role(const spf_profile_report *report, spf_figure_role role)
{
    for (size_t i = 0; i < report->count; i++)
        if (report->figures[i].role == role)
            return &report->figures[i];
    return NULL;
}

bool spf_npu_cycles(const spf_profile_report *report, uint64_t *cycles)
{
    const spf_profile_figure *total = spf_figure_in_role(report, SPF_FIGURE_NPU_TOTAL);
    if (total) {
        *cycles = total->total;
        return true;
    }
    const spf_profile_figure *active = spf_figure_in_role(report, SPF_FIGURE_NPU_ACTIVE);
    const spf_profile_figure *idle = spf_figure_in_role(report, SPF_FIGURE_NPU_IDLE);
    return active && idle && !__builtin_add_overflow(active->total, idle->total, cycles);
}

uint64_t spf_unit_rate(spf_text unit, uint64_t clock_hz)
{
    static const struct {
        const char *name;
        uint64_t rate;
    } units[] = {
        {"ms", 1000},       {"milliseconds", 1000},      {"us", 1000000}, {"microseconds", 1000000},
        {"ns", 1000000000}, {"nanoseconds", 1000000000},
    };
    for (size_t i = 0; i < SPF_COUNT(units); i++)
        if (spf_text_equals(unit, spf_text_of(units[i].name)))
            return units[i].rate;
    return spf_text_equals(unit, SPF_TEXT("cycles")) ? clock_hz : 0;
}

bool spf_ticks_to_ns(uint64_t count, uint64_t rate, int64_t *nanoseconds)
{
    if (!rate)
        return false;
    __uint128_t exact = ((__uint128_t)count * 1000000000 + rate / 2) / rate;
    *nanoseconds = (int64_t)exact;
    return exact < SPF_TIME_LIMIT;
}
