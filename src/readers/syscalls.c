#include "readers/syscalls.h"

#include <seccomp.h>

#include "base/number.h"
#include "io/library.h"

static const spf_diagnostic_kind unnamed = {
    "syscalls_unnamed", SPF_NOTE,
    "System calls are shown by number, as the capture does not name an architecture that "
    "libseccomp knows, or that library is missing. The events in the group `syscalls` have names."};

typedef struct libseccomp {
    __typeof__(seccomp_arch_resolve_name) *architecture_of;
    __typeof__(seccomp_syscall_resolve_num_arch) *name_of;
} libseccomp;

static const char *as_seccomp_names_it(const char *machine)
{
    if (spf_starts_with(spf_text_of(machine), SPF_TEXT("armv")))
        return "arm";
    return machine[0] == 'i' && spf_ends_with(spf_text_of(machine), SPF_TEXT("86")) ? "x86"
                                                                                    : machine;
}

static void load(spf_syscalls *self)
{
    static const spf_symbol symbols[] = {
        {"seccomp_arch_resolve_name", offsetof(libseccomp, architecture_of)},
        {"seccomp_syscall_resolve_num_arch", offsetof(libseccomp, name_of)},
    };
    libseccomp library;
    self->loaded_for = self->machine;
    self->architecture = 0;
    if (!self->machine || !*self->machine ||
        spf_library_load("libseccomp.so.2", symbols, SPF_COUNT(symbols), &library))
        return;
    self->architecture = library.architecture_of(as_seccomp_names_it(self->machine));
    self->name_of = library.name_of;
}

/* Its name, or else its number. */
static spf_text call_of(spf_syscalls *self, spf_sink *sink, int64_t number)
{
    if (self->loaded_for != self->machine)
        load(self);
    spf_name name = (spf_name)spf_map_get(&self->names, self->architecture, (uint64_t)number);
    if (!name) {
        char digits[SPF_NUMBER_ROOM];
        bool may_have_name = self->architecture && number >= 0 && number <= INT32_MAX;
        char *known = may_have_name ? self->name_of(self->architecture, (int)number) : NULL;
        name = spf_sink_name(sink, known ? spf_text_of(known)
                                         : spf_text_between(digits, spf_put_int(digits, number)));
        free(known);
        if (!name || !spf_map_set(&self->names, self->architecture, (uint64_t)number, name))
            spf_sink_fail_memory(sink);
    }
    return spf_sink_text(sink, name);
}

void spf_syscall_enter(spf_syscalls *self, const spf_kernel_event *event, int64_t number,
                       spf_args args)
{
    if (spf_kernel_skips(event, SPF_NEED_SPANS, 0))
        return;
    spf_kernel_syscall_enter(event, call_of(self, event->sink, number), args);
    if (!self->architecture)
        spf_sink_report(event->sink, &unnamed, SPF_NO_DETAIL, 1, event->place);
}

void spf_syscall_exit(spf_syscalls *self, const spf_kernel_event *event, int64_t number,
                      int64_t result)
{
    if (spf_kernel_skips(event, SPF_NEED_SPANS, 0))
        return;
    spf_text call = call_of(self, event->sink, number);
    /* The return from a signal handler replaces the registers, and its own number with them. */
    if (number == -1 && self->architecture)
        call = SPF_TEXT("rt_sigreturn");
    spf_kernel_syscall_exit(event, call, result);
}

void spf_syscalls_free(spf_syscalls *self)
{
    spf_map_free(&self->names);
}
