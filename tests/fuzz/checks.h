/* What must hold, whatever the input. */
#ifndef TESTS_FUZZ_CHECKS_H
#define TESTS_FUZZ_CHECKS_H

#include "model/trace.h"

_Noreturn void fuzz_fail(const char *promise, const char *detail);

#define REQUIRE_THAT(condition, detail) ((condition) ? (void)0 : fuzz_fail(#condition, detail))
#define REQUIRE(condition) REQUIRE_THAT(condition, __func__)

/* True on success. A failure must be the input's fault, and have a message. */
bool check_status(spf_status status, const spf_error *error);

void check_model(const spf_trace *trace);

/* `trace` is what was written, or NULL if the bytes hold something else. */
void check_output(const char *format, spf_text bytes, const spf_trace *trace);

#endif
