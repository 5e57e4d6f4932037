/* Profiles as text, for tests. */
#ifndef TESTS_READERS_ARM_PROFILES_H
#define TESTS_READERS_ARM_PROFILES_H

#include "support/support.h"

/* A line a row: REGION|COUNTER|UNIT SAMPLES TOTAL MIN MAX, where "-" is unknown. */
const char *dump_profile(spf_trace *trace);

spf_trace *load_at_rate(const char *contents, uint64_t clock_hz);

/* How many times anything was reported as damage. */
uint64_t damage_count(const spf_trace *trace);

#endif
