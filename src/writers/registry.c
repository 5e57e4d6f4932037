#include "writers/writer.h"

const spf_writer *spf_writer_at(size_t index)
{
    static const spf_writer *const built_in[] = {
        &spf_perfetto_writer, &spf_chrome_writer,   &spf_ftrace_writer, &spf_systrace_writer,
        &spf_folded_writer,   &spf_csv_writer,      &spf_json_writer,   &spf_jsonl_writer,
        &spf_text_writer,     &spf_markdown_writer, &spf_png_writer,    &spf_svg_writer,
        &spf_pdf_writer,
    };
    return index < SPF_COUNT(built_in) ? built_in[index] : NULL;
}

spf_picture_format spf_picture_of(const spf_writer *writer)
{
    if (writer == &spf_png_writer)
        return SPF_PICTURE_PNG;
    if (writer == &spf_svg_writer)
        return SPF_PICTURE_SVG;
    return writer == &spf_pdf_writer ? SPF_PICTURE_PDF : SPF_PICTURE_NONE;
}
