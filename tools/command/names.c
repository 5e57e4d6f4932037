/* Choosing by name, with a suggestion for a slip of the fingers. */
#include <stdio.h>
#include <string.h>

#include "frame.h"

enum {
    LONGEST_NAME = 32
};

static size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The fewest letters to add, drop, change or swap with a neighbour. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_NAME);
    size_t columns = strnlen(b, LONGEST_NAME);
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = lesser(lesser(cost[i - 1][j], cost[i][j - 1]) + 1,
                                cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = lesser(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *nearest_name(const char *given, name_lister *names, const void *context)
{
    size_t length = strlen(given);
    size_t best_distance = length > 4 ? 3 : 2;
    const char *best = NULL;
    const char *name;
    for (size_t i = 0; (name = names(context, i)); i++) {
        bool is_prefix = length > 1 && strncmp(given, name, length) == 0;
        size_t distance = is_prefix ? 1 : edit_distance(given, name);
        if (distance < best_distance) {
            best = name;
            best_distance = distance;
        }
    }
    return best;
}

spf_status choose_name(job *self, const char *kind, const char *given, name_lister *names,
                       const void *context, size_t *index)
{
    char choices[512] = "";
    const char *name;
    for (*index = 0; (name = names(context, *index)); ++*index) {
        if (strcmp(given, name) == 0)
            return SPF_OK;
        size_t used = strlen(choices);
        (void)snprintf(choices + used, sizeof choices - used, "%s%s", used ? ", " : "", name);
    }
    const char *nearest = nearest_name(given, names, context);
    if (nearest)
        return fail(self, SPF_ERR_USAGE, "unknown %s '%s'; did you mean '%s'?", kind, given,
                    nearest);
    return fail(self, SPF_ERR_USAGE, "unknown %s '%s'; the choices are %s", kind, given, choices);
}

size_t find_name(name_lister *names, const char *text, size_t length)
{
    size_t index = 0;
    for (const char *name; (name = names(NULL, index)); index++)
        if (strlen(name) == length && memcmp(name, text, length) == 0)
            break;
    return index;
}

const char *pack_name_at(const void *context, size_t index)
{
    (void)context;
    return spf_pack_at(index) ? spf_pack_at(index)->name : NULL;
}
