/* Values of a trace, as tables show them. */
#ifndef SPF_ANALYZERS_CELLS_H
#define SPF_ANALYZERS_CELLS_H

#include "model/table.h"
#include "model/trace.h"

static inline int64_t spf_pid_of(const spf_trace *trace, uint32_t process)
{
    return process ? trace->processes.items[process].pid : SPF_NO_ID;
}

static inline int64_t spf_tid_of(const spf_trace *trace, uint32_t thread)
{
    return thread ? trace->threads.items[thread].tid : SPF_NO_ID;
}

static inline spf_cell spf_sample_cell(const spf_counter *sample)
{
    return sample->is_real ? spf_real_cell(sample->real) : spf_integer_cell(sample->integer);
}

#endif
