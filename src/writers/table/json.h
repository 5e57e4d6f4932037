#ifndef SPF_WRITERS_TABLE_JSON_H
#define SPF_WRITERS_TABLE_JSON_H

#include "io/output.h"
#include "model/table.h"

/* One object with a member for each section: an object for a record, else an array of them. */
spf_status spf_write_json_report(const spf_report *report, spf_output *output, spf_error *error);

#endif
