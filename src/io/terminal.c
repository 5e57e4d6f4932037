#include "io/terminal.h"

#include "base/utf8.h"

static bool goes_on(const spf_terminal *self, char next)
{
    return self->held[0] == '\r' ? next == '\n' : spf_continues_character(next);
}

static void show_byte(spf_terminal *self, char c, spf_buffer *shown)
{
    if (self->held_count && (self->held_count == sizeof self->held || !goes_on(self, c))) {
        spf_buffer_add_char(shown, '?');
        self->held_count = 0;
    }
    self->held[self->held_count++] = c;
    spf_text character = {self->held, self->held_count};
    if (c == '\r' || spf_utf8_valid_length(character) < character.length)
        return;
    bool is_harmless = c == '\n' || c == '\t' || !spf_control_length(character);
    spf_buffer_add(shown, is_harmless ? character : SPF_TEXT("?"));
    self->held_count = 0;
}

void spf_terminal_show(spf_terminal *terminal, spf_text text, spf_buffer *shown)
{
    for (size_t i = 0; i < text.length; i++)
        show_byte(terminal, text.data[i], shown);
}
