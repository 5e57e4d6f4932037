/* The arms of a case statement on "COMMAND OPTION". */
#include "manual.h"

static void print_value_arm(const command *subject, const option_spec *spec)
{
    printf("    '%s --%s'", subject->name, spec->name);
    if (spec->letter)
        printf(" | '%s -%c'", subject->name, spec->letter);
    printf(") offered='");
    if (choices_of(subject, spec))
        print_names(choices_of(subject, spec));
    printf("' takes_files=%s ;;\n", takes_file(spec) ? "true" : "false");
}

static void print_command_arms(const command *subject)
{
    const option_spec *spec;
    printf("    '%s ') offered='", subject->name);
    for (size_t i = 0; (spec = option_at(subject, i)); i++)
        printf("%s--%s", i ? " " : "", spec->name);
    printf("' takes_files=%s ;;\n", subject->max_inputs ? "true" : "false");
    for (size_t i = 0; (spec = option_at(subject, i)); i++)
        if (spec->value_name)
            print_value_arm(subject, spec);
}

void print_bash(void)
{
    printf("    'help ') offered='");
    print_names(command_name_at);
    printf("' takes_files=false ;;\n");
    for (size_t i = 0; command_at(i); i++)
        print_command_arms(command_at(i));
}
