/* A capture in every format, and what a trace says as a set of facts that can be compared. */
#ifndef TESTS_DAMAGE_SAMPLES_H
#define TESTS_DAMAGE_SAMPLES_H

#include "support/support.h"

typedef struct sample {
    const char *name;
    spf_text bytes;
    SPF_ARRAY(size_t) ends; /* of its units, each of which can be read once it is whole */
    size_t *spans_by;       /* by unit: how many spans have begun up to its end; NULL if unknown */
    bool has_no_times;      /* rows are laid end to end, so one that is lost moves the rest */
    const spf_registry *registry; /* NULL for the built-in readers */
} sample;

enum {
    MADE_FORMATS = 11
};

/* One with this many groups of events. It lasts until the next call. */
const sample *made_sample(unsigned which, unsigned groups);

/* A file of ours with an event a line. It lasts until the next call. */
const sample *fixture_sample(const char *path);

/* How many of its units lie within the first `length` bytes. */
size_t whole_units(const sample *from, size_t length);

/* Each is a row's time and name with one more of its values. Sorted, and repeats count. */
typedef struct facts {
    SPF_ARRAY(char *) lines;
    size_t span_count;
    const char *format;
    bool is_refused;
    bool tells_of_damage;
    bool doubts_last_line; /* it has no ending, so nothing shows whether it is whole */
} facts;

/* Loads the bytes, at most `piece` of them a read. */
facts facts_of(const sample *from, spf_text bytes, size_t piece);
void free_facts(facts *found);

/* A fact of `part` that is in neither of the others; NULL if none is. `second` may be NULL. */
const char *fact_not_in(const facts *part, const facts *first, const facts *second);

#endif
