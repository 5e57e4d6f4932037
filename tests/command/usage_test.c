#include "command/captures.h"

Test(usage, every_command_has_help_with_examples)
{
    static const char *const commands[] = {"info", "convert", "stats", "nnapi", "formats"};
    for (size_t i = 0; i < SPF_COUNT(commands); i++) {
        expect_contains(output_of("spanfold --help"), format("\n  %s ", commands[i]));
        const char *help = output_of(format("spanfold %s --help", commands[i]));
        expect_contains(help, format("Examples:\n  spanfold %s", commands[i]));
        expect_text(output_of(format("spanfold help %s", commands[i])), help);
    }
    expect_text(output_of("spanfold --version | tr -d 0-9"), "spanfold ..\n");
}

Test(usage, the_manual_names_every_option)
{
    expect_text(output_of("for command in info convert stats; do spanfold $command -h; done | "
                          "grep -o -e '--[a-z-]*' | sort -u | while read -r option; do "
                          "grep -q -e \"$option\" '" PROJECT_ROOT
                          "/docs/commands.md' || echo $option; done"),
                "");
}

/* The input does not exist, so each mistake is shown to be found before any reading. */
Test(usage, mistakes_are_named_before_reading)
{
    static const char *const cases[][2] = {
        {"", "no command given"},
        {"covnert in", "did you mean 'convert'?"},
        {"xyzzy", "the choices are info, convert"},
        {"stats", "no input given"},
        {"stats in --strcit", "did you mean '--strict'?"},
        {"stats in -Z", "unknown option '-Z'"},
        {"stats in --by", "--by needs a value"},
        {"stats in --quiet=1", "--quiet takes no value"},
        {"stats in --by colour", "cannot group by 'colour'; the keys are name,"},
        {"stats in --by name,name", "given twice"},
        {"stats in --by arg:", "cannot group by 'arg:'"},
        {"stats in --table sched --by category", "cannot group by 'category'"},
        {"stats in --table sched --cpu-time", "only spans"},
        {"stats in --sort p42", "no column 'p42'"},
        {"stats in --top 0", "--top takes a whole number"},
        {"stats in --start 5", "--start takes a time with its unit"},
        {"stats in --start 2s --end 1s", "--end must be later"},
        {"stats in --pid 1,x", "--pid takes process ids"},
        {"stats in --memory lots", "--memory takes a size"},
        {"stats in --align end", "auto, start or none"},
        {"stats in --name '('", "name"},
        {"stats in --offset 3=1s", "names none of the inputs"},
        {"stats in --offset 1s in2 --offset 2s", "two offsets"},
        {"stats in --to perfetto", "the choices are csv, json, jsonl, text"},
        {"stats in --json --to csv", "different formats"},
        {"stats - -", "only once"},
        {"info in --to csv", "the choices are json, text"},
        {"convert in", "no output given"},
        {"convert in -o out.xlsx", "picks no format"},
        {"convert in -o -", "picks no format"},
        {"convert in --table span", "did you mean 'spans'?"},
        {"convert in --table spans -o out.pftrace", "picks no format"},
        {"formats extra", "unexpected argument 'extra'"},
    };
    for (size_t i = 0; i < SPF_COUNT(cases); i++)
        expect_failure(format("spanfold %s", cases[i][0]), 2, cases[i][1]);
}

Test(usage, a_second_value_does_not_replace_the_first)
{
    expect_failure("spanfold stats absent --by name --by thread", 2, "given 'name' and 'thread'");
    expect_failure("spanfold info absent --process a --process b", 2, "--process takes one value");
}

Test(usage, formats_lists_readers_and_writers)
{
    const char *listed = output_of("spanfold formats --to csv");
    expect_contains(listed, "\nreader,ftrace,,");
    expect_contains(listed, "\ntrace writer,chrome,.json,");
    expect_contains(listed, "\ntable writer,csv,.csv,");
}
