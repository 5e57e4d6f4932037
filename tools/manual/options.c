#include <string.h>

#include "manual.h"
#include "writers/writer.h"

const option_spec *option_at(const command *subject, size_t index)
{
    option_group groups[MAX_OPTION_GROUPS];
    size_t group_count = option_groups_of(subject, groups);
    for (size_t i = 0; i < group_count; i++)
        for (const option_spec *spec = groups[i].options; spec->name; spec++)
            if (index-- == 0)
                return spec;
    return NULL;
}

bool takes_file(const option_spec *spec)
{
    return strstr(spec->value_name, "FILE");
}

static const char *format_name_at(const void *context, size_t index)
{
    (void)context;
    return spf_writer_at(index) ? spf_writer_at(index)->name : NULL;
}

static name_lister *find_choices(const option_choices *choices, const char *option)
{
    for (; choices && choices->option; choices++)
        if (strcmp(choices->option, option) == 0)
            return choices->names;
    return NULL;
}

name_lister *choices_of(const command *subject, const option_spec *spec)
{
    name_lister *own = find_choices(subject->choices, spec->name);
    if (own)
        return own;
    if (strstr(spec->value_name, "FORMAT"))
        return format_name_at;
    if (strstr(spec->value_name, "PACK"))
        return pack_name_at;
    return find_choices(common_choices, spec->name);
}

void print_names(name_lister *names)
{
    for (size_t i = 0; names(NULL, i); i++)
        printf("%s%s", i ? " " : "", names(NULL, i));
}
