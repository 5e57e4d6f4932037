#include "analyzers/ledger.h"

#include "support/support.h"

static const char *const layers[] = {"App", "Kernel"};
static const char *const phases[] = {"Load", "Draw", "Save"};

static spf_ledger two_runs(bool keeps_bookings)
{
    spf_trace *trace = load_file(fixture_path("nnapi/rules/baseline.txt"));
    spf_ledger ledger =
        spf_ledger_start(trace, (spf_ledger_shape){layers, 2, phases, 3, keeps_bookings});
    cr_assert(spf_ledger_add_run(&ledger, (spf_ledger_run){0}));
    cr_assert(spf_ledger_add_run(&ledger, (spf_ledger_run){0}));
    spf_booking booking = {.start = 10, .end = 30, .track = 1, .run = 1, .layer = 1, .phase = 2};
    spf_ledger_book(&ledger, &booking);
    booking.excluded = 5;
    spf_ledger_book(&ledger, &booking);
    return ledger;
}

Test(ledger, adds_bookings_to_their_cell_alone)
{
    spf_ledger ledger = two_runs(false);
    cr_expect(spf_ledger_cell_at(&ledger, 1, 1, 2)->count == 2);
    cr_expect(spf_ledger_cell_at(&ledger, 1, 1, 2)->total == 35);
    cr_expect(spf_ledger_cell_at(&ledger, 0, 1, 2)->total == 0);
    cr_expect(ledger.bookings.count == 0);
    spf_ledger_free(&ledger);
}

Test(ledger, keeps_bookings_when_asked)
{
    spf_ledger ledger = two_runs(true);
    cr_assert(ledger.bookings.count == 2);
    cr_expect(SPF_ROW(spf_booking, &ledger.bookings, 1)->excluded == 5);
    spf_ledger_free(&ledger);
}

Test(ledger, a_total_stops_at_the_limit)
{
    spf_ledger ledger = two_runs(false);
    for (int i = 0; i < 3; i++)
        spf_ledger_book(&ledger, &(spf_booking){.end = INT64_MAX / 2});
    cr_expect(spf_ledger_cell_at(&ledger, 0, 0, 0)->total == SPF_LEDGER_LIMIT);
    spf_ledger_free(&ledger);
}

Test(ledger, its_table_has_a_row_for_each_cell)
{
    static const spf_ledger_column columns[] = {SPF_LEDGER_RUN, SPF_LEDGER_PHASE, SPF_LEDGER_COUNT,
                                                SPF_LEDGER_SELF};
    spf_ledger ledger = two_runs(false);
    spf_ledger_cell_at(&ledger, 1, 1, 2)->self = SPF_LEDGER_UNKNOWN;
    spf_table *table;
    spf_error error;
    spf_ledger_view view = {.columns = columns, .column_count = SPF_COUNT(columns)};
    cr_assert(spf_ledger_table(&ledger, view, &table, &error) == SPF_OK);
    spf_cell cells[SPF_COUNT(columns)];
    cr_assert(table->row_count == 12 && table->read_row(table, 11, cells));
    expect_text(table->columns[2].name, "count");
    cr_expect(cells[0].integer == 1 && cells[2].integer == 2 && cells[3].kind == SPF_CELL_EMPTY);
    cr_expect(spf_text_equals(cells[1].text, SPF_TEXT("Save")));
    spf_table_free(table);
    spf_ledger_free(&ledger);
}
