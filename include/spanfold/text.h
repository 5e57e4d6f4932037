/* Text to and from people. */
#ifndef SPANFOLD_TEXT_H
#define SPANFOLD_TEXT_H

#include "spanfold/trace.h"

SPF_BEGIN_PUBLIC

/* Exact, from such as "1.5s", "-200ms", "3us", "40ns", "2min" or "1h". Only 0 needs no unit. */
bool spf_parse_duration(const char *text, int64_t *nanoseconds);

/* From such as "4096", "64K", "1.5GB" or "512MiB". Every unit is a power of 1024. */
bool spf_parse_size(const char *text, uint64_t *bytes);

/* From such as "25000000", "25e6", "400MHz" or "1.2G", to the nearest hertz, which is not 0. */
bool spf_parse_frequency(const char *text, uint64_t *hertz);

typedef struct spf_duration_text {
    char text[40];
} spf_duration_text;

/* Rounded for reading, such as "1.250 ms". */
spf_duration_text spf_format_duration(int64_t nanoseconds);

static inline const char *spf_severity_name(spf_severity severity)
{
    static const char *const names[] = {"note", "warning", "damage"};
    return names[severity];
}

/* Overwrites with '?' whatever could drive a terminal. */
void spf_disarm_text(char *text);

SPF_END_PUBLIC

#endif
