#include "writers/writer.h"

#pragma weak spf_perfetto_writer
#pragma weak spf_chrome_writer
#pragma weak spf_ftrace_writer
#pragma weak spf_systrace_writer
#pragma weak spf_folded_writer
#pragma weak spf_csv_writer
#pragma weak spf_json_writer
#pragma weak spf_jsonl_writer
#pragma weak spf_text_writer

const spf_writer *spf_writer_at(size_t index)
{
    static const spf_writer *const built_in[] = {
        &spf_perfetto_writer, &spf_chrome_writer, &spf_ftrace_writer,
        &spf_systrace_writer, &spf_folded_writer, &spf_csv_writer,
        &spf_json_writer,     &spf_jsonl_writer,  &spf_text_writer,
    };
    for (size_t i = 0; i < SPF_COUNT(built_in); i++)
        if (built_in[i] && index-- == 0)
            return built_in[i];
    return NULL;
}
