#include "model/jank.h"

void spf_describe_jank(uint64_t bits, spf_buffer *out)
{
    static const char reasons[][36] = {"None",
                                       "SurfaceFlinger Scheduling",
                                       "Prediction Error",
                                       "Display HAL",
                                       "SurfaceFlinger CPU Deadline Missed",
                                       "SurfaceFlinger GPU Deadline Missed",
                                       "App Deadline Missed",
                                       "Buffer Stuffing",
                                       "Unknown Jank",
                                       "SurfaceFlinger Stuffing",
                                       "Dropped Frame",
                                       "Non Animating",
                                       "App Resynced Jitter",
                                       "Display not ON",
                                       "ModeChange in progress",
                                       "PowerModeChange in progress"};
    const char *separator = "";
    for (size_t i = 0; i < SPF_COUNT(reasons); i++) {
        if (bits >> i & 1) {
            spf_buffer_printf(out, "%s%s", separator, reasons[i]);
            separator = ", ";
        }
    }
}
