/* System calls that a capture gives by number. Their names come from libseccomp. */
#ifndef SPF_READERS_SYSCALLS_H
#define SPF_READERS_SYSCALLS_H

#include "readers/kernel.h"

/* Starts as all zero. One thread uses it at a time. */
typedef struct spf_syscalls {
    const char *machine; /* as `uname -m` prints it; NULL or empty if unknown */
    const char *loaded_for;
    uint32_t architecture; /* 0 if there are no names */
    char *(*name_of)(uint32_t architecture, int number);
    spf_map names; /* architecture, number */
} spf_syscalls;

void spf_syscall_enter(spf_syscalls *self, const spf_kernel_event *event, int64_t number,
                       spf_args args);
void spf_syscall_exit(spf_syscalls *self, const spf_kernel_event *event, int64_t number,
                      int64_t result);
void spf_syscalls_free(spf_syscalls *self);

#endif
