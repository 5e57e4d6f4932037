/*
 * The analysis by rules. Its steps, each linear in the spans:
 *   rules.c       opens a file or a pack, or finds the pack that fits
 *   matcher.c     tries each distinct name against the patterns
 *   runs.c        finds where runs start and end, and what each is about
 *   accounting.c  books each span's time
 */
#ifndef SPF_ANALYZERS_PHASES_ANALYSIS_H
#define SPF_ANALYZERS_PHASES_ANALYSIS_H

#include "analyzers/phases/matcher.h"
#include "analyzers/phases/phases.h"
#include "spanfold/nnapi.h"

#define SPF_NNAPI_PACK "nnapi"

/* The spans of one name that are under no match. */
typedef struct spf_unclaimed {
    int64_t count;
    int64_t time; /* less that of their children */
    spf_name name;
    spf_name category; /* of the first */
} spf_unclaimed;

struct spf_phases {
    spf_trace *trace;
    const spf_rule_set *set;
    spf_nnapi *nnapi; /* if so, it has the ledger, and all that follows is empty */
    spf_ledger ledger;
    uint32_t *places;
    SPF_ARRAY(const spf_span *) run_spans; /* of spf_run_source; NULL for run 0 */
    uint32_t owner;                        /* the one process whose spans start runs, or 0 */
    SPF_ARRAY(spf_unclaimed) unclaimed;
    spf_phases_coverage coverage;
};

/* The set lasts as long as the rules. It is NNAPI's if it has no sections. */
spf_status spf_rules_for(spf_rules *rules, const spf_trace *trace, const spf_rule_set **set,
                         spf_error *error);

typedef void spf_pack_visitor(void *context, const char *name, const char *description);
spf_status spf_describe_packs(spf_pack_visitor *visit, void *context, spf_error *error);

spf_ledger_view spf_phases_ledger_view(const spf_phases *phases);

/* The trace whose spans start runs, which may be ones that a filter left out. */
const spf_trace *spf_run_source(const spf_phases *phases);
bool spf_starts_run(const spf_phases *phases, const spf_span *span, size_t run);

/* These yield false when memory runs out. */
bool spf_find_runs(spf_phases *phases, const spf_matcher *matcher); /* of spf_run_source */
bool spf_book_spans(spf_phases *phases, const spf_matcher *matcher, spf_thread_times *times);

/* Not for run 0. `main_thread` names the process's, which may be all that the capture has. */
bool spf_is_run_subject(const spf_phases *phases, size_t run, uint32_t process,
                        spf_name main_thread);

#endif
