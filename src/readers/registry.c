#include "readers/reader.h"

#pragma weak spf_ftrace_reader
#pragma weak spf_systrace_reader
#pragma weak spf_chrome_reader
#pragma weak spf_perfetto_reader

const spf_reader *spf_reader_at(size_t index)
{
    static const spf_reader *const built_in[] = {
        &spf_ftrace_reader,       &spf_systrace_reader,   &spf_chrome_reader,
        &spf_perfetto_reader,     &spf_arm_reader,        &spf_vulkan_log_reader,
        &spf_vulkan_trace_reader, &spf_vulkan_csv_reader,
    };
    for (size_t i = 0; i < SPF_COUNT(built_in); i++)
        if (built_in[i] && index-- == 0)
            return built_in[i];
    return NULL;
}
