/* The C library's conversions, as the "C" locale has them, whatever the program's is. */
#ifndef SPF_BASE_PLAIN_H
#define SPF_BASE_PLAIN_H

#include <stdarg.h>

#include "base/error.h"

SPF_PRINTF(3) int spf_snprintf(char *out, size_t size, const char *format, ...);
__attribute__((format(printf, 3, 0))) int spf_vsnprintf(char *out, size_t size, const char *format,
                                                        va_list arguments);
double spf_strtod(const char *text);

#endif
