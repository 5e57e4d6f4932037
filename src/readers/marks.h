/* A user's notes on a capture, from a CSV file. */
#ifndef SPF_READERS_MARKS_H
#define SPF_READERS_MARKS_H

#include "model/findings.h"

typedef struct spf_user_mark {
    int64_t ts;
    int64_t dur;
    int64_t pid; /* or SPF_NO_ID */
    spf_text name;
    spf_text track;
    uint64_t line;
} spf_user_mark;

/* Starts as all zero. Free it even if reading fails. */
typedef struct spf_user_marks {
    spf_buffer names; /* which the marks point into */
    SPF_ARRAY(spf_user_mark) rows;
} spf_user_marks;

/* The first mistake is an error, with its line. */
spf_status spf_user_marks_read(spf_user_marks *marks, const char *path, spf_error *error);
void spf_user_marks_free(spf_user_marks *marks);

/* Returns how many were drawn. Those before `earliest` are left out and reported. */
uint64_t spf_user_marks_draw(const spf_user_marks *marks, spf_findings *findings, int64_t earliest);

#endif
