/* Help, made from the tables that subcommands declare. */
#include <stdio.h>
#include <string.h>

#include "frame.h"

enum {
    LINE_WIDTH = 80,
    HELP_COLUMN = 24,
};

/* Carries on from `column` of the current line, and indents further lines as far. */
static void print_wrapped(const char *text, int indent)
{
    int column = indent;
    while (*text) {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > LINE_WIDTH) {
            printf("\n%*s", indent, "");
            column = indent;
        }
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        if (*text == '\n') {
            printf("\n\n%*s", indent, "");
            column = indent;
        }
        text += *text != '\0';
    }
    printf("\n");
}

static void print_option(const option_spec *spec)
{
    int column = spec->letter ? printf("  -%c, ", spec->letter) : printf("  ");
    column += printf("--%s", spec->name);
    if (spec->value_name)
        column += printf(" %s", spec->value_name);
    if (column + 2 > HELP_COLUMN)
        printf("\n%*s", HELP_COLUMN, "");
    else
        printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(spec->help, HELP_COLUMN);
}

static void print_example(const example *shown)
{
    printf("  spanfold %s\n      ", shown->arguments);
    print_wrapped(shown->purpose, 6);
}

void print_help(const command *subject)
{
    printf("Usage: spanfold %s %s%s[OPTIONS]\n\n", subject->name, subject->arguments,
           *subject->arguments ? " " : "");
    print_wrapped(subject->description, 0);
    printf("\nExamples:\n");
    for (const example *shown = subject->examples; shown->arguments; shown++)
        print_example(shown);
    option_group groups[MAX_OPTION_GROUPS];
    size_t group_count = option_groups_of(subject, groups);
    for (size_t i = 0; i < group_count; i++) {
        printf("\n%s:\n", groups[i].title);
        for (const option_spec *spec = groups[i].options; spec->name; spec++)
            print_option(spec);
    }
}

void print_overview(void)
{
    printf("Usage: spanfold COMMAND [IN...] [OPTIONS]\n\n");
    print_wrapped("Converts and analyses performance captures. Inputs are recognised by their "
                  "content, compressed or not, and - is standard input.",
                  0);
    printf("\nCommands:\n");
    for (size_t i = 0; command_at(i); i++)
        printf("  %-10s%s\n", command_at(i)->name, command_at(i)->summary);
    printf("\nExamples:\n");
    for (size_t i = 0; command_at(i); i++)
        print_example(command_at(i)->examples);
    printf("\n`spanfold COMMAND --help` has the options, and `spanfold --version` the version.\n"
           "Exit status: 0 done, 1 could not read or write, 2 wrong usage, 3 a failed gate.\n");
}
