#include "model/damage.h"

#include "analyzers/findings/findings.h"

static spf_name name_of(spf_findings *findings, const char *text)
{
    return spf_intern(&findings->trace->names, spf_text_of(text));
}

static void add_text(spf_findings *findings, const char *key, const char *value)
{
    if (*value)
        spf_args_add_text(&findings->args, name_of(findings, key), SPF_ARG_STRING,
                          spf_text_of(value));
}

void spf_draw_damage(spf_findings *findings, int64_t earliest)
{
    const spf_trace *trace = findings->trace;
    for (size_t i = 0; i < trace->diagnostics.count; i++) {
        const spf_tally *tally = &trace->diagnostics.items[i];
        if (!spf_casts_doubt(tally->kind))
            continue;
        spf_diagnostic found = spf_trace_diagnostic(trace, i);
        spf_place place = tally->place;
        bool is_placed = place.has_ts && place.ts >= trace->start && place.ts <= trace->end;
        uint32_t track = spf_findings_track(findings, 0, SPF_TEXT("damage"));
        spf_args_add_natural(&findings->args, name_of(findings, "count"), SPF_ARG_UINT,
                             found.count);
        add_text(findings, "detail", found.detail);
        add_text(findings, "first_at", found.place);
        add_text(findings, "help", found.help);
        spf_findings_add(findings, track, name_of(findings, found.name),
                         SPF_MAX(is_placed ? place.ts : trace->start, earliest), 0);
    }
}
