#include "base/console.h"

#include <ctype.h>

enum {
    MAX_TITLE = 256,
    MAX_PROMPT = 200,
    LEAST_DIGITS_OF_TIME = 6,
};

static spf_text take_any_of(spf_text *text, const char *characters)
{
    spf_text taken = {text->data, 0};
    while (taken.length < text->length && text->data[taken.length] &&
           strchr(characters, text->data[taken.length]))
        taken.length++;
    *text = spf_text_after(*text, taken.length);
    return taken;
}

/* It ends with a bell, or at the escape that starts its terminator. */
static bool take_title(spf_text *text)
{
    for (size_t i = 0; i < SPF_MIN(text->length, (size_t)MAX_TITLE); i++) {
        if (text->data[i] == '\a' || text->data[i] == SPF_ESCAPE) {
            *text = spf_text_after(*text, i + (text->data[i] == '\a'));
            return true;
        }
    }
    return false;
}

void spf_take_terminal_code(spf_text *text)
{
    if (spf_starts_with(*text, SPF_TEXT("]")) && take_title(text))
        return;
    unsigned char first_final = spf_take_prefix(text, SPF_TEXT("[")) ? '@' : '0';
    size_t length = 0;
    while (length < text->length && text->data[length] >= ' ' &&
           (unsigned char)text->data[length] < first_final)
        length++;
    bool has_final =
        length < text->length && text->data[length] >= ' ' && text->data[length] <= '~';
    *text = spf_text_after(*text, length + has_final);
}

static bool is_time(spf_text text)
{
    size_t digits = 0;
    for (size_t i = 0; i < text.length; i++)
        digits += spf_is_digit(text.data[i]);
    return digits >= LEAST_DIGITS_OF_TIME &&
           (memchr(text.data, ':', text.length) || memchr(text.data, '.', text.length));
}

/* "[   12.345678]" or "[2026-01-02 10:00:00]". The kernel may add a level, and who printed it. */
static bool take_bracketed_time(spf_text *rest)
{
    if (rest->length > 3 && rest->data[0] == '<' && rest->data[2] == '>')
        *rest = spf_text_after(*rest, 3);
    if (!spf_take_prefix(rest, SPF_TEXT("[")) || !is_time(take_any_of(rest, "0123456789 :./-TZ")))
        return false;
    if (spf_take_prefix(rest, SPF_TEXT("][")))
        take_any_of(rest, "0123456789 TC");
    return spf_take_prefix(rest, SPF_TEXT("]"));
}

/* "2026-01-02T10:00:00.1234567Z". */
static bool take_iso_time(spf_text *rest)
{
    return rest->length > 10 && rest->data[4] == '-' && rest->data[10] == 'T' &&
           is_time(take_any_of(rest, "0123456789:.+-TZ"));
}

bool spf_take_log_time(spf_text *line)
{
    spf_text rest = *line;
    if (!rest.length ||
        !(spf_is_digit(rest.data[0]) ? take_iso_time(&rest) : take_bracketed_time(&rest)) ||
        !spf_take_prefix(&rest, SPF_TEXT(" ")))
        return false;
    *line = rest;
    return true;
}

/* Such as "me@desk:~$", "[root@board /]#", "husky:/ $" or "PS C:\Users\me>". */
static bool starts_with_prompt(spf_text line)
{
    unsigned spaces = 0;
    for (size_t i = 0; i < SPF_MIN(line.length, (size_t)MAX_PROMPT); i++) {
        char c = line.data[i];
        spf_text before = {line.data, i};
        if (c == '>' && spf_contains(before, SPF_TEXT(":\\")))
            return true;
        bool is_sign = c == '$' || c == '#' || (c == '%' && memchr(before.data, '@', i));
        if (is_sign && spaces <= 2 && (i + 1 == line.length || line.data[i + 1] == ' '))
            return true;
        if (c == ' ' ? !i
                     : !isalnum((unsigned char)c) && !(c & 0x80) && !strchr("@:/\\~._-+[]()", c))
            return false;
        spaces += c == ' ';
    }
    return false;
}

static bool has_control(spf_text line)
{
    for (size_t i = 0; i < line.length; i++)
        if ((unsigned char)line.data[i] < ' ' && !spf_is_space(line.data[i]))
            return true;
    return false;
}

bool spf_is_console_line(spf_text line)
{
    static const spf_text words[] = {
        SPF_LITERAL("^C"),  SPF_LITERAL("exit"), SPF_LITERAL("logout"),
        SPF_LITERAL("```"), SPF_LITERAL("\x1A"),
    };
    take_any_of(&line, "\r");
    line = spf_trim_end(line);
    return spf_index_of_text(line, words, SPF_COUNT(words)) < SPF_COUNT(words) ||
           spf_starts_with(line, SPF_TEXT("Script done on ")) ||
           (starts_with_prompt(line) && !has_control(line));
}
