/* How an output format plugs in. */
#ifndef SPF_WRITERS_WRITER_H
#define SPF_WRITERS_WRITER_H

#include "io/output.h"
#include "model/trace.h"

struct spf_table;

typedef enum spf_picture_format {
    SPF_PICTURE_NONE,
    SPF_PICTURE_PNG,
    SPF_PICTURE_SVG,
    SPF_PICTURE_PDF,
} spf_picture_format;

/* It has one of the two functions. What it cannot express, it counts with spf_trace_report. */
typedef struct spf_writer {
    const char *name;        /* for --to */
    const char *description; /* one line, for `formats` */
    const char *extensions;  /* with their dots, parted by spaces */
    unsigned needs;          /* what write_trace uses */
    spf_status (*write_trace)(spf_trace *trace, spf_output *output, spf_error *error);
    spf_status (*write_table)(const struct spf_table *table, spf_output *output, spf_error *error);
    spf_picture_format picture; /* for one that draws plots, in place of a function */
} spf_writer;

extern const spf_writer spf_perfetto_writer;
extern const spf_writer spf_chrome_writer;
extern const spf_writer spf_ftrace_writer;
extern const spf_writer spf_systrace_writer;
extern const spf_writer spf_folded_writer;
extern const spf_writer spf_csv_writer;
extern const spf_writer spf_json_writer;
extern const spf_writer spf_jsonl_writer;
extern const spf_writer spf_text_writer;
extern const spf_writer spf_png_writer;
extern const spf_writer spf_svg_writer;
extern const spf_writer spf_pdf_writer;

/* NULL past the last. */
const spf_writer *spf_writer_at(size_t index);

#endif
