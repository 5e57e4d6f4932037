/* usage: write_manual man|bash|zsh TEMPLATE OUTPUT */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "manual.h"

typedef void printer(void);

static printer *printer_of(const char *kind)
{
    if (strcmp(kind, "man") == 0)
        return print_man;
    if (strcmp(kind, "bash") == 0)
        return print_bash;
    return strcmp(kind, "zsh") == 0 ? print_zsh : NULL;
}

static void fill_in(FILE *template, printer *print)
{
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, template) > 0;) {
        const char *version = strstr(line, "@VERSION@");
        if (strstr(line, "@GENERATED@"))
            print();
        else if (version)
            printf("%.*s%s%s", (int)(version - line), line, spf_version(),
                   version + strlen("@VERSION@"));
        else
            printf("%s", line);
    }
    free(line);
}

int main(int argc, char **argv)
{
    printer *print = argc == 4 ? printer_of(argv[1]) : NULL;
    if (!print)
        errx(2, "usage: write_manual man|bash|zsh TEMPLATE OUTPUT");
    FILE *template = fopen(argv[2], "r");
    if (!template)
        err(1, "%s", argv[2]);
    if (!freopen(argv[3], "w", stdout))
        err(1, "%s", argv[3]);
    fill_in(template, print);
    if (ferror(template) || fclose(template) != 0 || ferror(stdout) || fclose(stdout) != 0)
        err(1, "%s", argv[3]);
    return 0;
}
