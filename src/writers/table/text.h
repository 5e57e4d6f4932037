#ifndef SPF_WRITERS_TABLE_TEXT_H
#define SPF_WRITERS_TABLE_TEXT_H

#include "writers/table/rows.h"

/* Each section that has rows, under its name. */
spf_status spf_write_text_report(const spf_report *report, spf_output *output, spf_error *error);

#endif
