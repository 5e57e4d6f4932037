/* Reports say how long, and not when. So their spans are laid end to end, in the log's order. */
#ifndef SPF_READERS_ARM_LAYOUT_H
#define SPF_READERS_ARM_LAYOUT_H

#include "model/profile_report.h"
#include "readers/arm/log.h"

/* `line` is where the report starts. */
void spf_arm_lay_out(spf_arm_log *log, const spf_profile_report *report, uint64_t line);

#endif
