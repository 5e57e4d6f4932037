#include "base/plain.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

/* For this locale glibc and musl return a constant, which cannot fail and needs no freeing. */
static locale_t plain_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

int spf_vsnprintf(char *out, size_t size, const char *format, va_list arguments)
{
    locale_t earlier = uselocale(plain_locale());
    int length = vsnprintf(out, size, format, arguments);
    uselocale(earlier);
    return length;
}

int spf_snprintf(char *out, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = spf_vsnprintf(out, size, format, arguments);
    va_end(arguments);
    return length;
}

double spf_strtod(const char *text)
{
    return strtod_l(text, NULL, plain_locale());
}
