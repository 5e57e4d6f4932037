/* libtracecmd and the libtraceevent that it links, loaded on first use. */
#ifndef SPF_READERS_TRACEDAT_LIBTRACECMD_H
#define SPF_READERS_TRACEDAT_LIBTRACECMD_H

#include <trace-cmd.h>

#include "base/error.h"

#define SPF_LIBTRACECMD_FUNCTIONS(X)   \
    X(tracecmd_open_fd)                \
    X(tracecmd_get_tep)                \
    X(tracecmd_buffer_instances)       \
    X(tracecmd_buffer_instance_handle) \
    X(tracecmd_read_data)              \
    X(tracecmd_free_record)            \
    X(tracecmd_set_loglevel)           \
    X(tep_set_loglevel)                \
    X(tep_find_event)                  \
    X(tep_find_function)               \
    X(tep_data_comm_from_pid)          \
    X(tep_is_file_bigendian)           \
    X(tep_get_header_page_size)        \
    X(tep_print_event)                 \
    X(trace_seq_init)                  \
    X(trace_seq_reset)

typedef struct spf_libtracecmd {
#define SPF_AS_POINTER(name) __typeof__(name) *(name);
    SPF_LIBTRACECMD_FUNCTIONS(SPF_AS_POINTER)
#undef SPF_AS_POINTER
} spf_libtracecmd;

/* `subject` names the input that needs it. */
spf_status spf_libtracecmd_load(spf_libtracecmd *library, const char *subject, spf_error *error);

#endif
