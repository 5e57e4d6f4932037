/* An array for _describe, and a case statement of specifications for _arguments. */
#include <string.h>

#include "manual.h"

/* For use inside single quotes. */
static void print_escaped(const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            printf("'\\''");
        else
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

static void print_action(const command *subject, const option_spec *spec)
{
    name_lister *names = choices_of(subject, spec);
    if (!names) {
        printf("%s", takes_file(spec) ? "_files" : " ");
        return;
    }
    /* The first space keeps _arguments from adding options of its own to the call. */
    if (takes_file(spec))
        print_escaped(" _alternative files:file:_files \"names:name:", ":");
    printf("(");
    print_names(names);
    printf(")%s", takes_file(spec) ? "\"" : "");
}

/* Any option may come again. */
static void print_option(const command *subject, const option_spec *spec)
{
    const char *equals = spec->value_name ? "=" : "";
    if (spec->letter)
        printf("        '*'{-%c%s,--%s%s}'[", spec->letter, spec->value_name ? "+" : "", spec->name,
               equals);
    else
        printf("        '*--%s%s[", spec->name, equals);
    print_escaped(spec->help, "\\[]");
    printf("]");
    if (spec->value_name) {
        printf(":");
        print_escaped(spec->value_name, "\\:");
        printf(":");
        print_action(subject, spec);
    }
    printf("'\n");
}

void print_zsh(void)
{
    printf("commands=(\n");
    for (size_t i = 0; command_at(i); i++) {
        printf("    '%s:", command_at(i)->name);
        print_escaped(command_at(i)->summary, "\\");
        printf("'\n");
    }
    printf(")\ncase $words[2] in\n");
    const command *subject;
    for (size_t i = 0; (subject = command_at(i)); i++) {
        printf("    %s) specs=(\n", subject->name);
        for (size_t option = 0; option_at(subject, option); option++)
            print_option(subject, option_at(subject, option));
        printf("%s    ) ;;\n", subject->max_inputs ? "        '*:capture:_files'\n" : "");
    }
    printf("esac\n");
}
