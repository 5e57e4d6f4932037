/* The built-in writers. What one cannot express, it counts with spf_trace_report. */
#ifndef SPF_WRITERS_WRITER_H
#define SPF_WRITERS_WRITER_H

#include "io/output.h"
#include "model/trace.h"
#include "spanfold/plugin.h"

typedef enum spf_picture_format {
    SPF_PICTURE_NONE,
    SPF_PICTURE_PNG,
    SPF_PICTURE_SVG,
    SPF_PICTURE_PDF,
} spf_picture_format;

extern const spf_writer spf_perfetto_writer;
extern const spf_writer spf_chrome_writer;
extern const spf_writer spf_ftrace_writer;
extern const spf_writer spf_systrace_writer;
extern const spf_writer spf_folded_writer;
extern const spf_writer spf_csv_writer;
extern const spf_writer spf_json_writer;
extern const spf_writer spf_jsonl_writer;
extern const spf_writer spf_text_writer;
extern const spf_writer spf_markdown_writer;
extern const spf_writer spf_png_writer;
extern const spf_writer spf_svg_writer;
extern const spf_writer spf_pdf_writer;

/* Those that draw plots have neither function. */
spf_picture_format spf_picture_of(const spf_writer *writer);

/* Of those built in. NULL past the last. */
const spf_writer *spf_writer_at(size_t index);

#endif
