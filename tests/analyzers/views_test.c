#include "model/table.h"
#include "support/support.h"

static bool read_first_row(spf_trace *trace, const char *name, spf_cell *cells)
{
    size_t index = 0;
    while (strcmp(spf_view_at(index)->name, name) != 0)
        index++;
    spf_table *table;
    spf_error error;
    cr_assert_eq(spf_trace_view(trace, spf_view_at(index), false, &table, &error), SPF_OK);
    bool is_shown = table->read_row(table, 0, cells);
    spf_table_free(table);
    return is_shown;
}

Test(views, a_log_line_is_in_logs_and_not_in_events)
{
    spf_trace *trace = spf_trace_create(&(spf_load_options){0});
    spf_args_builder args = {.arena.store = trace->store};
    spf_args_add_text(&args, spf_intern(&trace->names, SPF_TEXT("message")), SPF_ARG_STRING,
                      SPF_TEXT("slow, again"));
    spf_args_add_int(&args, spf_intern(&trace->names, SPF_TEXT("priority")), 5);
    *SPF_APPEND(spf_event, &trace->events) =
        (spf_event){.ts = 7,
                    .args = spf_args_finish(&args),
                    .name = spf_intern(&trace->names, SPF_TEXT("Choreographer")),
                    .domain = SPF_EVENT_LOG};
    spf_buffer_free(&args.pending);

    spf_cell cells[SPF_MAX_COLUMNS];
    cr_expect_not(read_first_row(trace, "events", cells));
    cr_assert(read_first_row(trace, "logs", cells));
    expect_text(format("%ld %ld %.*s: %.*s", cells[0].integer, cells[5].integer,
                       SPF_TEXT_ARGS(cells[6].text), SPF_TEXT_ARGS(cells[7].text)),
                "7 5 Choreographer: slow, again");
    cr_expect(cells[7].traits & SPF_HAS_COMMA);
    spf_trace_free(trace);
}
