#ifndef SPF_WRITERS_TABLE_REPORT_H
#define SPF_WRITERS_TABLE_REPORT_H

#include "writers/table/json.h"
#include "writers/table/text.h"
#include "writers/writer.h"

static inline bool spf_can_write_report(const spf_writer *writer)
{
    return writer == &spf_text_writer || writer == &spf_json_writer;
}

static inline spf_status spf_write_report(const spf_writer *writer, const spf_report *report,
                                          spf_output *output, spf_error *error)
{
    return writer == &spf_json_writer ? spf_write_json_report(report, output, error)
                                      : spf_write_text_report(report, output, error);
}

#endif
