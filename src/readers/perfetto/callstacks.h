/* The call stack of a track event, as an arg that reads "innermost<-caller<-...". */
#ifndef SPF_READERS_PERFETTO_CALLSTACKS_H
#define SPF_READERS_PERFETTO_CALLSTACKS_H

#include "readers/perfetto/worker.h"

/* What to intern for an entry of one of the tables of InternedStacks. */
spf_name spf_stack_entry_to_intern(spf_worker *worker, uint32_t kind, spf_text entry);

void spf_add_inline_callstack(const spf_job *job, spf_text callstack);
void spf_add_interned_callstack(const spf_job *job, uint64_t iid);

#endif
