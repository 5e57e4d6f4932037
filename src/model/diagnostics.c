#include "model/diagnostics.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/utf8.h"
#include "model/trace.h"

enum {
    MAX_DETAILED = 100
};

static spf_tally *find(const spf_tallies *tallies, const spf_diagnostic_kind *kind,
                       const char *detail)
{
    for (size_t i = 0; i < tallies->count; i++)
        if (tallies->items[i].kind == kind && strcmp(tallies->items[i].detail, detail) == 0)
            return &tallies->items[i];
    return NULL;
}

spf_tally *spf_tally_add(spf_tallies *tallies, const spf_diagnostic_kind *kind, spf_text detail,
                         uint64_t count, spf_place place)
{
    char printable[sizeof tallies->items->detail];
    detail.length = SPF_MIN(detail.length, sizeof printable - 1);
    *spf_put_text(printable, detail) = '\0';
    spf_make_printable(printable);

    spf_tally *tally = find(tallies, kind, printable);
    if (!tally && detail.length && tallies->count >= MAX_DETAILED) {
        strcpy(printable, "others");
        tally = find(tallies, kind, printable);
    }
    if (!tally) {
        if (!SPF_PUSH(*tallies, (spf_tally){.kind = kind, .place = place}))
            return NULL;
        tally = &SPF_LAST(*tallies);
        strcpy(tally->detail, printable);
    }
    if (__builtin_add_overflow(tally->count, count, &tally->count))
        tally->count = UINT64_MAX;
    return tally;
}

void spf_tallies_free(spf_tallies *tallies)
{
    for (size_t i = 0; i < tallies->count; i++)
        free(tallies->items[i].place_text);
    SPF_FREE(*tallies);
    *tallies = (spf_tallies){0};
}

/* NULL when memory runs out. */
static char *describe(spf_place place)
{
    spf_buffer text = {0};
    spf_buffer_printf(&text, "%s", place.file ? place.file : "");
    const char *gap = place.file ? ", " : "";
    if (place.line) {
        spf_buffer_printf(&text, place.file ? ":%" PRIu64 : "line %" PRIu64, place.line);
    } else if (place.has_offset) {
        spf_buffer_printf(&text, "%sbyte %" PRIu64, gap, place.offset);
    } else if (place.has_ts) {
        char seconds[SPF_NUMBER_ROOM + 1];
        *spf_put_scaled(seconds, place.ts, 9) = '\0';
        spf_buffer_printf(&text, "%s%s s", gap, seconds);
    }
    if (text.failed)
        spf_buffer_free(&text);
    else
        spf_make_printable(text.data);
    return text.data;
}

void spf_trace_report(spf_trace *trace, const spf_diagnostic_kind *kind, spf_text detail,
                      uint64_t count, spf_place place)
{
    if (count == 0)
        return;
    spf_tally *tally = spf_tally_add(&trace->diagnostics, kind, detail, count, place);
    if (tally && !tally->place_text)
        tally->place_text = describe(tally->place);
    if (!tally || !tally->place_text)
        spf_store_fail_memory(trace->store);
}

size_t spf_trace_diagnostic_count(const spf_trace *trace)
{
    return trace->diagnostics.count;
}

spf_diagnostic spf_trace_diagnostic(const spf_trace *trace, size_t index)
{
    const spf_tally *tally = &trace->diagnostics.items[index];
    return (spf_diagnostic){
        .name = tally->kind->name,
        .help = tally->kind->help,
        .detail = tally->detail,
        .place = tally->place_text ? tally->place_text : "",
        .severity = tally->kind->severity,
        .count = tally->count,
    };
}
