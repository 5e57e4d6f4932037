/* The kinds of value that the options of several subcommands take. */
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "frame.h"

const char *parse_flag(const char *text, void *field)
{
    (void)text;
    *(bool *)field = true;
    return NULL;
}

const char *parse_truth(const char *text, void *field)
{
    *(bool *)field = !text || strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0;
    bool is_good = *(bool *)field || strcasecmp(text, "false") == 0 || strcmp(text, "0") == 0;
    return is_good ? NULL : "True or False";
}

const char *parse_text(const char *text, void *field)
{
    *(const char **)field = text;
    return *text ? NULL : "some text";
}

const char *take_integer(const char *text, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return errno || end == text ? NULL : end;
}

const char *parse_count(const char *text, void *field)
{
    int64_t value;
    const char *end = take_integer(text, &value);
    if (!end || *end || value < 1 || value > UINT_MAX)
        return "a whole number from 1";
    *(unsigned *)field = (unsigned)value;
    return NULL;
}

const char *parse_duration(const char *text, void *field)
{
    bool is_good = spf_parse_duration(text, field) && *(int64_t *)field >= 0;
    return is_good ? NULL : "a time with its unit, such as 1.5s or 200ms";
}

const char *parse_fps(const char *text, void *field)
{
    char *end;
    double rate = *(double *)field = strtod(text, &end);
    return !*end && isfinite(rate) && rate > 0 ? NULL : "frames per second, such as 60 or 59.94";
}
