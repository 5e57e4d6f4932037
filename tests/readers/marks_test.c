#include "readers/marks.h"

#include <inttypes.h>

#include "support/support.h"

/* A line a mark, or the message without the file's folder. */
static const char *parsed(spf_text contents)
{
    spf_user_marks marks = {0};
    spf_error error;
    const char *dump = "";
    if (spf_user_marks_read(&marks, write_scratch("m.csv", contents), &error) != SPF_OK)
        dump = format("%s", strstr(error.message, "m.csv"));
    else
        for (size_t i = 0; i < marks.rows.count; i++) {
            const spf_user_mark *mark = &marks.rows.items[i];
            dump = format("%s%" PRId64 " %" PRId64 " %.*s <%.*s>\n", dump, mark->ts, mark->dur,
                          SPF_TEXT_ARGS(mark->name), SPF_TEXT_ARGS(mark->track));
        }
    spf_user_marks_free(&marks);
    return dump;
}

#define HEADER "ts_ns,dur_ns,name\n"

Test(marks, files_as_people_save_them)
{
    const char *const files[] = {
        HEADER "5,7,a b",
        "\xEF\xBB\xBF"
        "ts_ns,dur_ns,name\r\n5,7,a b\r\n",
        "ts_ns,dur_ns,name\r5,7,a b\r",
        "Name;Other;DUR_NS;Ts_Ns\n\"a b\";1,5;7;5\n;;;\n",
        "sep=;\nts_ns;dur_ns;name\n5;7;a b\n",
        "\n\nts_ns\tdur_ns\tname\n\n5\t7\ta b\n\n",
        "\"ts_ns\", \"dur_ns\" , name ,track\n 5 , \"7\", a b\n",
        HEADER "5.0,7e0,a b,,\n",
        "Notes, \"first try\n\nts_ns;dur_ns;name\n5,0;7,00;a b\nts_ns;dur_ns;name\n",
    };
    for (size_t i = 0; i < SPF_COUNT(files); i++)
        expect_text(parsed(spf_text_of(files[i])), "5 7 a b <>\n");
}

Test(marks, utf16)
{
    spf_buffer wide = {0};
    spf_buffer_add(&wide, SPF_TEXT("\xFF\xFE"));
    for (const char *at = HEADER "5,7,a\n"; *at; at++)
        spf_buffer_add(&wide, (spf_text){(char[]){*at, 0}, 2});
    expect_text(parsed(spf_buffer_text(&wide)), "5 7 a <>\n");
    spf_buffer_free(&wide);
}

Test(marks, values)
{
    expect_text(parsed(SPF_TEXT("ts_ns,dur_ns,name,track\n"
                                "1700000000123456789,,\"a,\"\"b\"\"\nc\",mine\n"
                                "-3,1.234E+3,'=sum,'tis\n")),
                "1700000000123456789 0 a,\"b\"\nc <mine>\n-3 1234 =sum <'tis>\n");
    expect_text(parsed(SPF_TEXT(HEADER)), "");
}

Test(marks, mistakes_have_their_line)
{
    const char *const cases[][2] = {
        {"", "m.csv:1: no column is named ts_ns"},
        {"5,7,a\n", "m.csv:1: no column is named ts_ns"},
        {"\nts_ns,dur,name\n", "m.csv:2: no column is named dur_ns"},
        {"ts_ns,dur_ns,name,NAME\n", "m.csv:1: two columns are named name"},
        {HEADER "1,1,\"a\nb\"\n1.23E+15,1,a\n",
         "m.csv:4: ts_ns is 1.23E+15, which has lost digits"},
        {"ts_ns;dur_ns;name\n1,23E+15;1;a\n", "m.csv:2: ts_ns is 1,23E+15, which has lost digits"},
        {HEADER "1,5ms,a\n", "m.csv:2: dur_ns is '5ms', not a plain whole number"},
        {HEADER "1.5,1,a\n", "m.csv:2: ts_ns is '1.5', not a plain whole number"},
        {HEADER "1,1.000,a\n", "m.csv:2: dur_ns is '1.000', which may have a fraction"},
        {HEADER ",1,a\n", "m.csv:2: ts_ns is empty"},
        {HEADER "1,-1,a\n", "m.csv:2: dur_ns is negative"},
        {HEADER "1,1\n", "m.csv:2: the row ends before its name"},
        {HEADER "1,1,a,b\n", "m.csv:2: 4 cells under a header of 3"},
        {HEADER "1,1,\"a\n\n", "m.csv:2: a quote is never closed"},
        {HEADER "1,1,\"a\"b\n", "m.csv:2: text follows a closing quote"},
        {HEADER "1,9223372036854775807,a\n", "m.csv:2: the mark is more than 146 years"},
    };
    for (size_t i = 0; i < SPF_COUNT(cases); i++)
        expect_contains(parsed(spf_text_of(cases[i][0])), cases[i][1]);
}

Test(marks, rows_may_cross_what_is_read_at_once)
{
    enum {
        ROWS = 100000
    };
    spf_buffer file = {0};
    spf_buffer_add(&file, SPF_TEXT(HEADER));
    for (int i = 0; i < ROWS; i++)
        spf_buffer_printf(&file, "%d,1,\"two\r\n\"\"lines\"\"\"\r\n", i);
    spf_user_marks marks = {0};
    spf_error error;
    cr_assert_eq(
        spf_user_marks_read(&marks, write_scratch("m.csv", spf_buffer_text(&file)), &error),
        SPF_OK);
    cr_assert_eq(marks.rows.count, ROWS);
    size_t right = 0;
    for (size_t i = 0; i < ROWS; i++) {
        const spf_user_mark *mark = &marks.rows.items[i];
        right += mark->ts == (int64_t)i && mark->line == 2 + 2 * i &&
                 spf_text_equals(mark->name, SPF_TEXT("two\r\n\"lines\""));
    }
    cr_expect_eq(right, ROWS);
    spf_user_marks_free(&marks);
    spf_buffer_free(&file);
}
