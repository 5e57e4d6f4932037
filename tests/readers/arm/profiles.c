#include "readers/arm/profiles.h"

#include <inttypes.h>

#include "spanfold/profile.h"

static const char *known(uint64_t value, bool is_known)
{
    return is_known ? format("%" PRIu64, value) : "-";
}

const char *dump_profile(spf_trace *trace)
{
    spf_profile *profile;
    spf_error error;
    cr_assert(spf_profile_analyze(trace, NULL, &profile, &error) == SPF_OK, "%s", error.message);
    const char *text = "";
    const spf_profile_row *row;
    for (size_t i = 0; (row = spf_profile_row_at(profile, i)); i++)
        text = format("%s%s|%s|%s %" PRIu64 " %s %s %s\n", text, row->region, row->counter,
                      row->unit, row->samples, known(row->total, row->has_total),
                      known(row->min, row->has_min), known(row->max, row->has_max));
    spf_profile_free(profile);
    return text;
}

spf_trace *load_at_rate(const char *contents, uint64_t clock_hz)
{
    const char *path = write_scratch("uart.log", spf_text_of(contents));
    return load_files(&path, 1, &(spf_load_options){.needs = SPF_NEED_ALL, .clock_hz = clock_hz});
}

uint64_t damage_count(const spf_trace *trace)
{
    uint64_t count = 0;
    for (size_t i = 0; i < spf_trace_diagnostic_count(trace); i++) {
        spf_diagnostic found = spf_trace_diagnostic(trace, i);
        count += found.severity == SPF_DAMAGE ? found.count : 0;
    }
    return count;
}
