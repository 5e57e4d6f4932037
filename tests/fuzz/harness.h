/* What libFuzzer drives and the test suite replays. A broken promise aborts, with its reason. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "base/buffer.h"
#include "spanfold/plugin.h"

/* An input is a file's bytes, which may be followed by this mark and eight bytes of choices. */
#define FUZZ_MARK "\n#choices"
#define FUZZ_TRAILER_SIZE (sizeof FUZZ_MARK - 1 + sizeof(uint64_t))

typedef struct fuzz_input {
    spf_text bytes;
    uint64_t choices; /* the job and its options. What is left as 0 takes the defaults. */
} fuzz_input;

fuzz_input fuzz_split(spf_text whole);

/* Takes the next choice, which is below `count`. */
unsigned fuzz_choose(fuzz_input *input, size_t count);
#define FUZZ_PICK(input, list) ((list)[fuzz_choose(input, SPF_COUNT(list))])

typedef struct fuzz_target {
    const char *name;
    bool (*run)(fuzz_input input); /* false if the input is another target's */
} fuzz_target;

/* NULL past the last. */
const fuzz_target *fuzz_target_at(size_t index);

bool fuzz_tracedat(fuzz_input input);
bool fuzz_settings(fuzz_input input);

/* Loads a capture, and gives it to one writer or analysis. The first choice says which. */
void fuzz_capture(fuzz_input input);
size_t fuzz_job_count(void);

/* Two of those jobs, for the paths of a user's files. Either path may be NULL. */
void fuzz_phases(fuzz_input capture, const char *rules);
void fuzz_annotate(fuzz_input capture, const char *rules, const char *marks);

/* The same for a table that --each saved. */
void fuzz_summary(fuzz_input choices, const char *table);

void fuzz_arguments(spf_text lines, spf_text capture);

#endif
