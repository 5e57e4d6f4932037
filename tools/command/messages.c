/* What a job says on standard error, and its exit status. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frame.h"

enum {
    EXIT_USAGE = 2,
    EXIT_GATE = 3,
    DETAILS_SHOWN = 3,
};

spf_status fail(job *self, spf_status code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(self->error.message, sizeof self->error.message, format, arguments);
    va_end(arguments);
    self->error.code = code;
    return code;
}

void say(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    spf_disarm_text(line);
    if (!hold_for_turn(line))
        print_above_progress(line);
}

void report_alignment(const job *self)
{
    for (size_t i = 0; i < spf_trace_source_count(self->trace); i++) {
        spf_source_info source = spf_trace_source(self->trace, i);
        if (*source.aligned_by)
            say("%s: aligned by %s%s%s", source.name, source.aligned_by,
                source.offset_ns ? "; moved by " : "",
                source.offset_ns ? spf_format_duration(source.offset_ns).text : "");
    }
}

static bool is_first_of_its_name(const spf_trace *trace, size_t index)
{
    const char *name = spf_trace_diagnostic(trace, index).name;
    while (index-- > 0)
        if (strcmp(spf_trace_diagnostic(trace, index).name, name) == 0)
            return false;
    return true;
}

/* One line for all the diagnostics that share the name of this one. */
static void report_diagnostic(const spf_trace *trace, size_t index)
{
    spf_diagnostic first = spf_trace_diagnostic(trace, index);
    uint64_t count = 0;
    size_t detail_count = 0;
    char details[800] = "";
    for (size_t i = index; i < spf_trace_diagnostic_count(trace); i++) {
        spf_diagnostic found = spf_trace_diagnostic(trace, i);
        if (strcmp(found.name, first.name) != 0)
            continue;
        count += found.count;
        size_t used = strlen(details);
        if (*found.detail && detail_count++ <= DETAILS_SHOWN)
            (void)snprintf(details + used, sizeof details - used, "%s%s", used ? ", " : ": ",
                           detail_count > DETAILS_SHOWN ? "..." : found.detail);
    }
    say("%s: %s (%" PRIu64 "%s%s%s): %s", spf_severity_name(first.severity), first.name, count,
        details, *first.place ? "; first at " : "", first.place, first.help);
}

void report_diagnostics(const spf_trace *trace)
{
    for (size_t i = 0; i < spf_trace_diagnostic_count(trace); i++)
        if (spf_trace_diagnostic(trace, i).severity != SPF_NOTE && is_first_of_its_name(trace, i))
            report_diagnostic(trace, i);
}

int report_outcome(const job *self, spf_status status)
{
    int done = self->has_failed_gate ? EXIT_GATE : EXIT_SUCCESS;
    if (status == SPF_ERR_CLOSED)
        return done;
    bool is_due = status == SPF_OK || status == SPF_ERR_FORMAT;
    if (self->trace && is_due && !self->is_quiet)
        report_diagnostics(self->trace);
    if (status == SPF_OK)
        return done;
    say("%s", self->error.message);
    if (status != SPF_ERR_USAGE)
        return EXIT_FAILURE;
    say("see `spanfold %s%s--help`", self->command ? self->command->name : "",
        self->command ? " " : "");
    return EXIT_USAGE;
}
