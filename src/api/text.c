#include "spanfold/text.h"

#include <strings.h>

#include "base/number.h"
#include "base/utf8.h"
#include "writers/table/readable.h"

typedef struct time_unit {
    const char *name;
    int decimals;
    int64_t multiple;
} time_unit;

bool spf_parse_duration(const char *text, int64_t *nanoseconds)
{
    static const time_unit units[] = {
        {"ns", 0, 1}, {"us", 3, 1}, {"\xC2\xB5s", 3, 1}, {"ms", 6, 1},
        {"s", 9, 1},  {"m", 9, 60}, {"min", 9, 60},      {"h", 9, 3600},
    };
    spf_text number = spf_text_of(text + (text[0] == '+'));
    for (size_t i = 0; i < SPF_COUNT(units); i++) {
        spf_text rest = number;
        int64_t value;
        if (spf_take_scaled(&rest, units[i].decimals, &value) &&
            spf_text_equals(spf_trim_start(rest), spf_text_of(units[i].name)))
            return !__builtin_mul_overflow(value, units[i].multiple, nanoseconds);
    }
    *nanoseconds = 0;
    return strcmp(text, "0") == 0;
}

bool spf_parse_size(const char *text, uint64_t *bytes)
{
    static const char prefixes[] = "KMGT";
    spf_text rest = spf_text_of(text);
    int64_t thousandths;
    if (!spf_take_scaled(&rest, 3, &thousandths) || thousandths < 0)
        return false;
    const char *unit = spf_trim_start(rest).data;
    uint64_t multiple = 1;
    for (size_t i = 0; multiple == 1 && prefixes[i]; i++) {
        if (strncasecmp(unit, &prefixes[i], 1) == 0) {
            multiple <<= 10 * (i + 1);
            unit += unit[1] == 'i' ? 2 : 1;
        }
    }
    if ((*unit && strcasecmp(unit, "B") != 0) ||
        __builtin_mul_overflow(thousandths, multiple, bytes))
        return false;
    *bytes /= 1000;
    return true;
}

bool spf_parse_frequency(const char *text, uint64_t *hertz)
{
    static const char *const units[][2] = {{"", "Hz"}, {"k", "kHz"}, {"M", "MHz"}, {"G", "GHz"}};
    for (size_t i = 0; i < SPF_COUNT(units); i++) {
        spf_text rest = spf_text_of(text);
        int64_t value;
        if (!spf_take_scaled(&rest, 3 * (int)i, &value) || value <= 0)
            continue;
        const char *unit = spf_trim_start(rest).data;
        *hertz = (uint64_t)value;
        if (strcasecmp(unit, units[i][0]) == 0 || strcasecmp(unit, units[i][1]) == 0)
            return true;
    }
    return false;
}

spf_duration_text spf_format_duration(int64_t nanoseconds)
{
    spf_duration_text duration;
    *spf_put_duration(duration.text, nanoseconds) = '\0';
    return duration;
}

void spf_disarm_text(char *text)
{
    spf_make_printable(text);
}
