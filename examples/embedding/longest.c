/* A program that embeds the library: it prints the span names that take the most time. */
#include <spanfold/spanfold.h>

#include <inttypes.h>
#include <stdio.h>

static spf_status print_rows(const spf_table *table, spf_error *error)
{
    spf_walk *rows;
    spf_status status = spf_table_walk(table, "total_ns,count,name", &rows, error);
    if (status != SPF_OK)
        return status;
    for (const spf_value *row; (row = spf_walk_row(rows));) {
        char name[128];
        (void)snprintf(name, sizeof name, "%.*s", (int)row[2].text.length, row[2].text.data);
        spf_disarm_text(name);
        printf("%12s %8" PRId64 "  %s\n", spf_format_duration(row[0].integer).text, row[1].integer,
               name);
    }
    spf_walk_free(rows);
    return SPF_OK;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        (void)fputs("usage: longest CAPTURE...\n", stderr);
        return 2;
    }
    spf_stats_options stats = {.size = sizeof stats, .top = 10};
    spf_load_options load = {.size = sizeof load};
    spf_trace *trace = NULL;
    spf_table *table = NULL;
    spf_error error;
    bool is_done = spf_stats_needs(&stats, &load.needs, &error) == SPF_OK &&
                   spf_trace_load((const char *const *)argv + 1, (size_t)argc - 1, &load, &trace,
                                  &error) == SPF_OK &&
                   spf_stats(trace, &stats, &table, &error) == SPF_OK &&
                   print_rows(table, &error) == SPF_OK;
    if (!is_done)
        (void)fprintf(stderr, "longest: %s\n", error.message);
    spf_table_free(table);
    spf_trace_free(trace);
    return is_done ? 0 : 1;
}
