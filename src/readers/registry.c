#include "readers/reader.h"

const spf_reader *spf_reader_at(size_t index)
{
    static const spf_reader *const built_in[] = {
        &spf_ftrace_reader,       &spf_systrace_reader,   &spf_chrome_reader,
        &spf_perfetto_reader,     &spf_arm_reader,        &spf_vulkan_log_reader,
        &spf_vulkan_trace_reader, &spf_vulkan_csv_reader, &spf_tracedat_reader,
    };
    return index < SPF_COUNT(built_in) ? built_in[index] : NULL;
}
