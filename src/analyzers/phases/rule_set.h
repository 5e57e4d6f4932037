/* A rules file, parsed. docs/phases.md defines the language, which may only grow. */
#ifndef SPF_ANALYZERS_PHASES_RULE_SET_H
#define SPF_ANALYZERS_PHASES_RULE_SET_H

#include "base/buffer.h"
#include "base/pattern.h"

#define SPF_MAX_LAYERS 32
#define SPF_MAX_SECTIONS 1000

typedef enum spf_rule_key {
    SPF_IF_NAME,
    SPF_IF_CATEGORY,
    SPF_IF_THREAD,
    SPF_IF_PROCESS,
    SPF_IF_TRACK,
    SPF_IF_INSIDE,
    SPF_IF_MAIN_THREAD, /* this and the rest take yes or no, and not patterns */
    SPF_IF_SUBJECT,
    SPF_IF_STARTS_RUN,
    SPF_RULE_KEYS,
} spf_rule_key;

/* One line of a key's value. The key matches if any of its lines does. */
typedef struct spf_rule_pattern {
    spf_pattern *compiled;
    spf_text source;
    const char *origin; /* file and line */
    uint32_t rule;
    spf_rule_key key;
} spf_rule_pattern;

typedef struct spf_rule {
    unsigned keys;    /* a bit for each that it has */
    unsigned answers; /* a bit for each key that is set to yes */
    bool ignores;
    uint32_t layer;
    uint32_t phase;
} spf_rule;

/* The keys above the first section make rules too, which come first. */
enum {
    SPF_RULE_FITS,
    SPF_RULE_RUN,
    SPF_RULE_SUBJECT,
    SPF_FIRST_SECTION,
};

typedef SPF_ARRAY(const char *) spf_name_list;

typedef struct spf_rule_set {
    const char *name;
    const char *description;
    int64_t priority;
    bool runs_end_with_span;
    bool runs_of_busiest;
    spf_name_list layers;
    spf_name_list phases;
    SPF_ARRAY(spf_rule) rules;
    SPF_ARRAY(spf_rule_pattern) patterns;
    SPF_ARRAY(char *) strings; /* all that the members above point to */
} spf_rule_set;

typedef enum spf_rule_extent {
    SPF_WHOLE_FILE,
    SPF_ABOVE_SECTIONS,
} spf_rule_extent;

/* The set starts as all zero. Free it even if this fails. */
spf_status spf_rule_set_parse(spf_rule_set *set, const char *name, spf_text text,
                              spf_rule_extent extent, spf_error *error);
void spf_rule_set_free(spf_rule_set *set);

#endif
