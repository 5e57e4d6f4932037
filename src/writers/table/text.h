#ifndef SPF_WRITERS_TABLE_TEXT_H
#define SPF_WRITERS_TABLE_TEXT_H

#include "io/output.h"
#include "model/table.h"

/* In the largest unit up to seconds that it fills, such as "1.250 ms". It needs 40 bytes. */
char *spf_put_duration(char *at, int64_t nanoseconds);

/* Each section that has rows, under its name. */
spf_status spf_write_text_report(const spf_report *report, spf_output *output, spf_error *error);

#endif
