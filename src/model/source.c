#include "model/source.h"

#include "base/utf8.h"

spf_source *spf_source_create(const char *name, const char *format)
{
    spf_source *source = malloc(sizeof *source);
    char *copy = strdup(name);
    if (!source || !copy) {
        free(source);
        free(copy);
        return NULL;
    }
    spf_make_printable(copy);
    *source = (spf_source){
        .name = copy,
        .format = format,
        .kernel_start = INT64_MIN,
        .first_ts = INT64_MAX,
        .last_ts = INT64_MIN,
        .aligned_by = "",
    };
    return source;
}

void spf_source_free(spf_source *source)
{
    free(source->name);
    SPF_FREE(source->clocks);
    SPF_FREE(source->true_ids);
    free(source);
}

const spf_clock_reading *spf_source_clock(const spf_source *source, spf_clock clock, spf_name mark)
{
    for (size_t i = 0; i < source->clocks.count; i++)
        if (source->clocks.items[i].clock == clock && source->clocks.items[i].mark == mark)
            return &source->clocks.items[i];
    return NULL;
}
