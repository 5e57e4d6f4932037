/* Keeps apart the CPUs, pids and tids of captures from different machines. */
#ifndef SPF_MODEL_MACHINES_H
#define SPF_MODEL_MACHINES_H

#include "model/trace.h"

/* The source that stands for all that are known to share its machine. */
static inline const spf_source *spf_machine_root(const spf_source *source)
{
    while (source->same_machine_as)
        source = source->same_machine_as;
    return source;
}

/* Sets each source's machine and first CPU, and the trace's CPU count. */
spf_status spf_number_machines(spf_trace *trace, bool one_machine, spf_error *error);

/* Gives processes and threads the ids that their sources could only write stand-ins for. */
void spf_restore_true_ids(spf_trace *trace);

/* Renumbers ids that an earlier machine has too, and labels each process with its capture. */
void spf_separate_machines(spf_trace *trace);

#endif
