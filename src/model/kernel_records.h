/* How the records of kernel events use their fields. `subject` is always the running task. */
#ifndef SPF_MODEL_KERNEL_RECORDS_H
#define SPF_MODEL_KERNEL_RECORDS_H

#include "model/record.h"

/*
 * Kind            other                 name           value                     flags
 * SWITCH          next task             previous task  spf_switch_detail
 * WAKEUP          woken task                           spf_wakeup_detail         spf_wakeup_kind
 * BLOCKED         blocked task          function       whether it waits for I/O
 * NEW_TASK        new task                             whether it is a thread
 * TASK_FREED      freed task
 * RSS             address space, or 0   counter        bytes                     SPF_OWN_MEMORY
 * BINDER_SEND                                          transaction id            spf_binder_flag
 * BINDER_RECEIVE                                       transaction id
 * BINDER_LOCK                                          spf_binder_lock_step
 */

typedef union spf_switch_detail {
    struct {
        int16_t priority;
        spf_task_state prev_state;
        int16_t prev_priority;
        uint16_t unused;
    };
    int64_t value;
} spf_switch_detail;

typedef union spf_wakeup_detail {
    struct {
        int16_t priority;
        uint16_t target_cpu;
        uint32_t unused;
    };
    int64_t value;
} spf_wakeup_detail;

#define SPF_OWN_MEMORY 1

enum spf_binder_flag {
    SPF_BINDER_ONE_WAY = 1 << 0,
    SPF_BINDER_REPLY = 1 << 1,
};

typedef enum spf_binder_lock_step {
    SPF_BINDER_LOCK,
    SPF_BINDER_LOCKED,
    SPF_BINDER_UNLOCK,
} spf_binder_lock_step;

#endif
