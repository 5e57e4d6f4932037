#include "analyzers/phases/rule_set.h"

#include "spanfold/phases.h"
#include "support/support.h"

/* Empty if there is none. */
static const char *mistake_in(const char *text)
{
    spf_rule_set set = {0};
    spf_error error = {0};
    spf_status status =
        spf_rule_set_parse(&set, "r.ini", spf_text_of(text), SPF_WHOLE_FILE, &error);
    spf_rule_set_free(&set);
    cr_expect(status == SPF_OK || status == SPF_ERR_USAGE);
    return format("%s", error.message);
}

/* The patterns, each followed by a line break. */
static const char *patterns_of(const char *text)
{
    spf_rule_set set = {0};
    spf_error error;
    cr_assert(spf_rule_set_parse(&set, "r.ini", spf_text_of(text), SPF_WHOLE_FILE, &error) ==
                  SPF_OK,
              "%s", error.message);
    const char *all = "";
    for (size_t i = 0; i < set.patterns.count; i++)
        all = format("%s%s\n", all, set.patterns.items[i].source.data);
    spf_rule_set_free(&set);
    return all;
}

Test(rule_set, reports_each_mistake_with_its_line)
{
    static const char *const cases[][2] = {
        {"", "r.ini:1: the file ends without a rule"},
        {"[ignore]\nname = a\n", "r.ini:2: the file ends without a rule"},
        {"[A/B]\n\n; x\nnmae = a\n", "r.ini:4: unknown key 'nmae'; the choices are name, cat"},
        {"layer = A\n", "r.ini:1: unknown key 'layer'; the choices are layers,"},
        {"name = a\n", "r.ini:1: 'name' belongs in a section"},
        {"[A/B]\nrun = a\n", "r.ini:2: 'run' belongs above the first section"},
        {"layers = A, C\n[B/X]\nname = a\n", "r.ini:2: unknown layer 'B'; the choices are A, C"},
        {"phases = X\n[B/Y]\nname = a\n", "r.ini:2: unknown phase 'Y'"},
        {"layers = A, B, A\n", "r.ini:1: 'A' is listed twice"},
        {"layers = A,, B\n", "r.ini:1: a name is missing"},
        {"layers = A/B\n", "r.ini:1: a layer's name cannot have a '/'"},
        {"[A/B]\nname = a\n  b(\n", "r.ini:3: missing closing parenthesis"},
        {"[A/B]\n\n[A/C]\nname = a\n", "r.ini:1: the section is empty"},
        {"[A/B]\nname = a\n[A/C]\n; none\n", "r.ini:3: the section is empty"},
        {"[A/B]\nname = a\nname = b\n", "r.ini:3: 'name' is given twice"},
        {"[A/B]\nname = ; why\n", "r.ini:2: 'name' has no value"},
        {"[A/B]\nname = a\n thread = b\n", "r.ini:3: this key is indented"},
        {"[A/B]\nname\nnmae = a\n", "r.ini:2: expected KEY = VALUE"},
        {"[A/B\nname = a\n", "r.ini:1: the line does not end with ']'"},
        {"[A]\nname = a\n", "r.ini:1: a layer or a phase is missing"},
        {"[A/B]\nname = caf\xE9\n", "r.ini:2: this is not text"},
        {"[A/B]\nmain_thread = true\n", "r.ini:2: 'main_thread' takes either yes or no"},
        {"[A/B]\nsubject = yes\n", "r.ini:2: 'subject' needs a 'run' key"},
        {"\nrun_ends = span\n[A/B]\nname = a\n", "r.ini:2: this key says more of runs"},
        {"[A/B]\rname = \"a\"\r", "r.ini:2: write the value without quotes"},
        {"priority = high\n", "r.ini:1: 'priority' takes a whole number"},
    };
    for (size_t i = 0; i < SPF_COUNT(cases); i++)
        expect_contains(mistake_in(cases[i][0]), cases[i][1]);
}

Test(rule_set, takes_a_pattern_as_it_is_written)
{
    expect_text(patterns_of("[A/B]\r\nname = a;b #c=d:e ; note\r\n\t[xy]z ; note\r\n"),
                "a;b #c=d:e\n[xy]z\n");
    expect_text(patterns_of("[A/B]\nname = a \\; b"), "a \\; b\n");
    expect_text(patterns_of("[A/B]\n  name = a\n  thread = b\n[A/C]\n name = c\n"), "a\nb\nc\n");
}

Test(rule_set, has_no_limit_on_a_line_or_a_heading)
{
    for (int length = 180; length < 3000; length += length < 210 ? 1 : 700)
        expect_text(patterns_of(format("; %0*d\n[A/B]\nname = %0*d ; x\n %0*d", length, 0, length,
                                       1, length, 2)),
                    format("%0*d\n%0*d\n", length, 1, length, 2));
    const char *phase = format("%0300d", 1);
    expect_text(mistake_in(format("phases = %s\n[A/%s]\nname = a", phase, phase)), "");
}

Test(rule_set, refuses_what_is_past_its_limits)
{
    spf_buffer text = {0};
    for (int i = 0; i <= SPF_MAX_SECTIONS; i++)
        spf_buffer_printf(&text, "[A/B]\nmain_thread = no\n");
    expect_contains(mistake_in(format("%.*s", SPF_TEXT_ARGS(spf_buffer_text(&text)))),
                    "r.ini:2001: more than 1000 sections");
    text.length = 0;
    for (int i = 0; i <= SPF_MAX_LAYERS; i++)
        spf_buffer_printf(&text, "[L%d/B]\nname = a\n", i);
    expect_contains(mistake_in(format("%.*s", SPF_TEXT_ARGS(spf_buffer_text(&text)))),
                    "r.ini:65: more than 32 layers");
    spf_buffer_free(&text);
}

Test(rule_set, every_pack_opens)
{
    size_t count = 0;
    for (const spf_pack *pack; (pack = spf_pack_at(count)); count++) {
        spf_rules *rules = NULL;
        spf_error error;
        cr_expect(spf_rules_open(pack->name, &rules, &error) == SPF_OK, "%s", error.message);
        spf_rules_free(rules);
        expect_contains(pack->text, "\ndescription = ");
    }
    cr_expect(count >= 6);
}
