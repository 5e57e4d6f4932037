/* How much memory a job may use, and how that is shared out. */
#ifndef SPF_BASE_BUDGET_H
#define SPF_BASE_BUDGET_H

#include "spanfold/trace.h" /* spf_memory_budget */

/*
 * The tightest limit on the cgroups that the file `membership` lists and on their ancestors, whose
 * folders are under `mount`. UINT64_MAX if there is none.
 */
uint64_t spf_cgroup_memory_limit(const char *membership, const char *mount);

/* What is left for a store, after the program itself and its threads' buffers. */
uint64_t spf_budget_for_store(uint64_t budget);

/* The most threads whose buffers fit. */
unsigned spf_budget_threads(uint64_t budget);

#endif
