/* Regular expressions, through PCRE2. One thread uses a pattern at a time. */
#ifndef SPF_BASE_PATTERN_H
#define SPF_BASE_PATTERN_H

#include "base/error.h"
#include "base/text.h"

typedef struct spf_pattern spf_pattern;

/* A bad pattern is SPF_ERR_USAGE, in a message that starts with `origin`. */
spf_status spf_pattern_compile(spf_text source, const char *origin, spf_pattern **pattern,
                               spf_error *error);

/* For another thread. It borrows the compiled code, so free it first. NULL on failure. */
spf_pattern *spf_pattern_share(const spf_pattern *pattern);
void spf_pattern_free(spf_pattern *pattern);

/* Whether it matches any part of the text, which is valid UTF-8. */
bool spf_pattern_matches(spf_pattern *pattern, spf_text text);

/* SPF_ERR_LIMIT once a match has been given up as too costly; later ones then fail at once. */
spf_status spf_pattern_status(const spf_pattern *pattern, spf_error *error);

#endif
