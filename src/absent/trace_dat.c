#include "absent/absent.h"
#include "readers/tracedat/child.h"

spf_status spf_start_tracedat_child(int descriptor, const char *name, const spf_survey *survey,
                                    spf_child_outcome *outcome, spf_input **text, spf_error *error)
{
    (void)descriptor, (void)survey, (void)outcome;
    *text = NULL;
    return spf_fail_absent(error, name, "trace.dat files", "TRACE_DAT");
}
