#include "manual.h"

/* Escapes what roff would obey, or would typeset as a character that a shell does not take. */
static void print_text(const char *text)
{
    printf("\\&");
    for (; *text; text++) {
        switch (*text) {
        case '\n':
            printf("\n.PP\n\\&");
            break;
        case '-':
            printf("\\-");
            break;
        case '\\':
            printf("\\e");
            break;
        case '\'':
            printf("\\(aq");
            break;
        case '`':
            printf("\\(ga");
            break;
        case '^':
            printf("\\(ha");
            break;
        case '~':
            printf("\\(ti");
            break;
        default:
            putchar(*text);
        }
    }
}

static void print_between(const char *before, const char *text, const char *after)
{
    printf("%s", before);
    print_text(text);
    printf("%s", after);
}

static void print_options(const option_spec *options)
{
    for (const option_spec *spec = options; spec->name; spec++) {
        printf(".TP\n");
        if (spec->letter)
            printf("\\fB\\-%c\\fR, ", spec->letter);
        print_between("\\fB\\-\\-", spec->name, "\\fR");
        if (spec->value_name)
            print_between(" \\fI", spec->value_name, "\\fR");
        print_between("\n", spec->help, ".\n");
    }
}

static bool has_group(const command *subject, const option_spec *options)
{
    for (size_t i = 0; option_at(subject, i); i++)
        if (option_at(subject, i) == options)
            return true;
    return false;
}

static void print_command(const command *subject)
{
    print_between(".SS spanfold ", subject->name, " ");
    print_between("", subject->arguments, "\n");
    print_between("", subject->description, "\n");
    if (subject->options)
        print_options(subject->options);
    printf(".PP\nExamples:\n");
    for (const example *shown = subject->examples; shown->arguments; shown++) {
        print_between(".TP\n\\fBspanfold ", shown->arguments, "\\fR\n");
        print_between("", shown->purpose, ".\n");
    }
}

/* Under the first subcommand that has it, so that each group comes once. */
static void print_common_group(const option_group *group, size_t owner)
{
    for (size_t i = 0; i < owner; i++)
        if (has_group(command_at(i), group->options))
            return;
    printf(".SS %s\nFor \\fB%s\\fR", group->title, command_at(owner)->name);
    for (size_t i = owner + 1; command_at(i); i++)
        if (has_group(command_at(i), group->options))
            printf(", \\fB%s\\fR", command_at(i)->name);
    printf(".\n");
    print_options(group->options);
}

static void print_values(const char *value_name)
{
    printf(".TP\n.I %s\n", value_name);
    name_lister *names =
        choices_of(command_at(0), &(option_spec){.name = "", .value_name = value_name});
    for (size_t i = 0; names(NULL, i); i++)
        print_between(i ? ", " : "", names(NULL, i), "");
    printf("\n");
}

void print_man(void)
{
    for (size_t i = 0; command_at(i); i++) {
        print_between(".TP\n.B ", command_at(i)->name, "\n");
        print_between("", command_at(i)->summary, ".\n");
    }
    printf(".SH COMMANDS\n");
    for (size_t i = 0; command_at(i); i++)
        print_command(command_at(i));
    printf(".SH COMMON OPTIONS\n");
    for (size_t i = 0; command_at(i); i++) {
        option_group groups[MAX_OPTION_GROUPS];
        size_t group_count = option_groups_of(command_at(i), groups);
        for (size_t group = 0; group < group_count; group++)
            if (groups[group].is_common)
                print_common_group(&groups[group], i);
    }
    printf(".SH VALUES\n");
    print_values("FORMAT");
    print_values("PACK");
}
