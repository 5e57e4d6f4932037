#include "base/csv.h"

#include <inttypes.h>

#include "support/support.h"

static bool has_name(void *context, const spf_csv *csv)
{
    (void)context;
    return spf_csv_find_column(csv, "name", 0) != SPF_CSV_NO_COLUMN;
}

/* "LINE [CELL][CELL]" for the header and each row, then any message. */
static const char *rows_of(const char *text)
{
    spf_csv csv = {.rest = spf_text_of(text)};
    const char *dump = "";
    spf_csv_result result = spf_csv_take_header(&csv, has_name, NULL);
    for (; result == SPF_CSV_ROW; result = spf_csv_take_row(&csv)) {
        dump = format("%s%" PRIu64 " ", dump, csv.line);
        for (size_t i = 0; i < csv.filled; i++)
            dump = format("%s[%.*s]", dump, SPF_TEXT_ARGS(csv.cells.items[i]));
        dump = format("%s\n", dump);
    }
    spf_error error;
    if (spf_csv_status(&csv, result, "t.csv", &error) != SPF_OK)
        dump = format("%s%s", dump, error.message);
    spf_csv_free(&csv);
    return dump;
}

Test(csv, splits_rows)
{
    const char *const cases[][2] = {
        {"name,n\r\n\"a,\"\"b\"\"\nc\" , 1\r\n,,\r\nd\"\"e,\"\"\"\"",
         "1 [name][n]\n2 [a,\"b\"\nc][1]\n5 [d\"\"e][\"]\n"},
        {"sep=;\nA \"title, or so\n\nN;NAME\n1,5;a,b\n", "4 [N][NAME]\n5 [1,5][a,b]\n"},
        {"\tname\r1\ta;b\r", "1 [][name]\n2 [1][a;b]\n"},
        {"name\n1,5\n", "1 [name]\n2 [1,5]\n"},
        {"other\n1\n", ""},
        {"name,n\n\"a\n", "1 [name][n]\nt.csv:2: a quote is never closed"},
    };
    for (size_t i = 0; i < SPF_COUNT(cases); i++)
        expect_text(rows_of(cases[i][0]), cases[i][1]);
}

Test(csv, undoes_number_formats)
{
    const char *const cases[][3] = {
        {"1,5", "1.5", "1.5"},
        {"-1.234,5", "-1234.5", "-1234.5"},
        {"1,234,567.25", "1234567.25", "1234567.25"},
        {"1 234", "1234", "1234"},
        {"1,234", "1.234", "1234"},
        {"0,234", "0.234", "0.234"},
        {"1,234E+05", "1.234E+05", "1.234E+05"},
        {"1.234.5", "1.234.5", "1.234.5"},
        {"none", "none", "none"},
    };
    for (size_t i = 0; i < SPF_COUNT(cases); i++) {
        for (int is_whole = 0; is_whole < 2; is_whole++) {
            char room[SPF_NUMBER_ROOM];
            spf_text plain = spf_csv_plain_number(spf_text_of(cases[i][0]), is_whole, room);
            expect_text(format("%.*s", SPF_TEXT_ARGS(plain)), cases[i][1 + is_whole]);
        }
    }
}
