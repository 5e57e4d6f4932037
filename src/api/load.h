#ifndef SPF_API_LOAD_H
#define SPF_API_LOAD_H

#include "spanfold/trace.h"

struct spf_copier;

/* As spf_trace_load. The copier, if any, starts if all the input is one Perfetto file. */
spf_status spf_trace_load_copying(const char *const *paths, size_t path_count,
                                  const spf_load_options *options, struct spf_copier *copier,
                                  spf_trace **trace, spf_error *error);

/* Whether a load would read a stream that starts so as Perfetto protobuf. */
bool spf_is_perfetto(const spf_registry *registry, spf_text head);

#endif
