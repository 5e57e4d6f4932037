#include "split.h"

#include <ctype.h>
#include <sys/resource.h>

#define LEAST_SIZE 1000

/* Upload limits are often in decimal megabytes, so "MB" is taken as the smaller, as by split(1). */
static uint64_t as_decimal_if_so_written(const char *text, uint64_t bytes)
{
    static const char prefixes[] = "KMGT";
    size_t length = strlen(text);
    bool ends_in_b = length > 2 && toupper((unsigned char)text[length - 1]) == 'B';
    const char *prefix =
        ends_in_b ? strchr(prefixes, toupper((unsigned char)text[length - 2])) : NULL;
    for (const char *step = prefixes; prefix && step <= prefix; step++)
        bytes = bytes / 1024 * 1000 + bytes % 1024 * 1000 / 1024;
    return bytes;
}

const char *parse_split(const char *text, void *field)
{
    spf_split_options *split = field;
    int64_t nanoseconds;
    uint64_t bytes;
    bool is_time = spf_parse_duration(text, &nanoseconds) && nanoseconds > 0;
    bool is_size = spf_parse_size(text, &bytes) && bytes >= LEAST_SIZE;
    if (is_time == is_size)
        return is_time ? "M for megabytes or min for minutes, as m could be either"
                       : "a size from 1KB such as 100M, or a time such as 10s";
    if (is_time)
        split->longest_ns = nanoseconds;
    else
        split->most_bytes = as_decimal_if_so_written(text, bytes);
    return NULL;
}

/* Parts wait, open and nameless, until the last is written. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    (void)setrlimit(RLIMIT_NOFILE, &limit);
}

void ask_for_parts(job *self, spf_split_options *split)
{
    if (!split->most_bytes && !split->longest_ns)
        return;
    split->size = sizeof *split;
    split->is_strict = self->is_strict;
    self->split = split;
    allow_many_files();
}

static spf_status write_parts(job *self, spf_parts *parts, unsigned needs,
                              const spf_view_info *view, bool with_args)
{
    TRY(load_whole_spans(self, needs));
    TRY(view ? spf_parts_write_view(parts, self->trace, view, with_args, &self->error)
             : spf_parts_write_trace(parts, self->trace, &self->error));
    return check_damage(self);
}

/* The list takes the place of the output, which only said what format the parts have. */
static spf_status list_parts(job *self, const spf_table *list)
{
    self->output_path = self->format = NULL;
    TRY(open_output(self, SPF_CONTENT_TABLE));
    return spf_write_table(self->target, list, &self->error);
}

unsigned needs_of_conversion(const job *self, const spf_view_info *view, bool with_args)
{
    if (spf_target_takes_trace(self->target))
        return SPF_NEED_FINDINGS | spf_target_needs(self->target);
    return SPF_NEED_FINDINGS | view->needs | (with_args && view->has_args ? SPF_NEED_ARGS : 0);
}

spf_status convert_to_parts(job *self, const spf_view_info *view, bool with_args)
{
    unsigned needs = needs_of_conversion(self, view, with_args);
    view = spf_target_takes_trace(self->target) ? NULL : view;
    if (self->turn)
        return write_parts(self, self->turn->parts, needs, view, with_args);
    spf_target_options options =
        target_options_of(self, view ? SPF_CONTENT_TABLE : SPF_CONTENT_TRACE);
    spf_target_abandon(self->target);
    self->target = NULL;
    spf_parts *parts;
    TRY(spf_parts_open(&options, self->split, &parts, &self->error));
    spf_table *list = NULL;
    spf_status status = write_parts(self, parts, needs, view, with_args);
    if (status == SPF_OK && !self->is_quiet)
        status = spf_parts_table(parts, &list, &self->error);
    if (status == SPF_OK)
        status = spf_parts_commit(parts, &self->error);
    else
        spf_parts_abandon(parts);
    if (status == SPF_OK && list)
        status = list_parts(self, list);
    spf_table_free(list);
    return status;
}
