/*
 * inih splits the lines. It passes on no line numbers, no sections without keys and no more than
 * the start of a long line or heading, so those are taken from the lines as it asks for them.
 */
#include "analyzers/phases/rule_set.h"

#include <ini.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/number.h"
#include "base/utf8.h"

#define HOW_TO_START "a section starts with [Layer/Phase]"

typedef struct parser parser;
typedef struct key_spec key_spec;

struct key_spec {
    const char *name;
    spf_status (*take)(parser *self, const key_spec *spec, spf_text value);
    spf_rule_key key;
    uint32_t rule; /* for a key above the sections */
};

struct parser {
    spf_rule_set *set;
    spf_rule_extent extent;
    spf_text rest;
    spf_text line;
    char line_end;
    const char *handed; /* inih's copy of the line */
    unsigned line_number;
    unsigned section_line; /* 0 above the first */
    unsigned run_detail_line;
    size_t key_indent; /* of the last key; SIZE_MAX after a heading */
    bool is_continued;
    bool has_layers;
    bool has_phases;
    unsigned keys_seen; /* a bit for each entry of the key table in use */
    spf_status status;
    spf_error *error;
};

SPF_PRINTF(2) static spf_status fail(parser *self, const char *format, ...)
{
    char cause[768];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return SPF_FAIL(self->error, SPF_ERR_USAGE, "%s:%u: %s", self->set->name, self->line_number,
                    cause);
}

/* A copy that lasts as long as the set, or NULL. */
static const char *keep(spf_rule_set *set, spf_text text)
{
    char *copy = strndup(text.data, text.length);
    if (copy && SPF_PUSH(set->strings, copy))
        return copy;
    free(copy);
    return NULL;
}

static uint32_t index_of(const spf_name_list *list, spf_text name)
{
    uint32_t index = 0;
    while (index < list->count && !spf_text_equals(name, spf_text_of(list->items[index])))
        index++;
    return index;
}

static spf_status add_name(parser *self, spf_name_list *list, spf_text name)
{
    bool is_layer = list == &self->set->layers;
    if (list->count == (is_layer ? SPF_MAX_LAYERS : SPF_MAX_SECTIONS))
        return fail(self, "more than %zu %s", list->count, is_layer ? "layers" : "phases");
    const char *kept = keep(self->set, name);
    return kept && SPF_PUSH(*list, kept) ? SPF_OK : spf_fail_memory(self->error);
}

static spf_status take_names(parser *self, spf_name_list *list, spf_text value)
{
    while (value.length) {
        spf_text name = spf_trim(spf_take_until(&value, ','));
        if (!name.length)
            return fail(self, "a name is missing before a comma");
        if (index_of(list, name) < list->count)
            return fail(self, "'%.*s' is listed twice", SPF_TEXT_ARGS(name));
        SPF_TRY(add_name(self, list, name));
    }
    return SPF_OK;
}

static spf_status take_layers(parser *self, const key_spec *spec, spf_text value)
{
    (void)spec;
    self->has_layers = true;
    if (spf_contains(value, SPF_TEXT("/")))
        return fail(self, "a layer's name cannot have a '/'");
    return take_names(self, &self->set->layers, value);
}

static spf_status take_phases(parser *self, const key_spec *spec, spf_text value)
{
    (void)spec;
    self->has_phases = true;
    return take_names(self, &self->set->phases, value);
}

static uint32_t rule_for(const parser *self, const key_spec *spec)
{
    return self->section_line ? (uint32_t)self->set->rules.count - 1 : spec->rule;
}

static spf_status take_pattern(parser *self, const key_spec *spec, spf_text value)
{
    spf_rule_set *set = self->set;
    char origin[512];
    (void)snprintf(origin, sizeof origin, "%s:%u", set->name, self->line_number);
    spf_rule_pattern pattern = {.source = {keep(set, value), value.length},
                                .origin = keep(set, spf_text_of(origin)),
                                .rule = rule_for(self, spec),
                                .key = spec->key};
    if (!pattern.source.data || !pattern.origin || !SPF_PUSH(set->patterns, pattern))
        return spf_fail_memory(self->error);
    set->rules.items[pattern.rule].keys |= 1U << spec->key;
    return spf_pattern_compile(value, origin, &SPF_LAST(set->patterns).compiled, self->error);
}

static spf_status take_either(parser *self, const key_spec *spec, spf_text value,
                              const char *const choices[2], bool *is_first)
{
    *is_first = spf_is_word(value, choices[0]);
    if (!self->is_continued && (*is_first || spf_is_word(value, choices[1])))
        return SPF_OK;
    return fail(self, "'%s' takes either %s or %s, not '%.*s'", spec->name, choices[0], choices[1],
                SPF_TEXT_ARGS(value));
}

static spf_status take_answer(parser *self, const key_spec *spec, spf_text value)
{
    bool is_yes;
    SPF_TRY(take_either(self, spec, value, (const char *[]){"yes", "no"}, &is_yes));
    if (spec->key != SPF_IF_MAIN_THREAD && !self->set->rules.items[SPF_RULE_RUN].keys)
        return fail(self, "'%s' needs a 'run' key above the first section", spec->name);
    spf_rule *rule = &self->set->rules.items[rule_for(self, spec)];
    rule->keys |= 1U << spec->key;
    rule->answers |= (unsigned)is_yes << spec->key;
    return SPF_OK;
}

static spf_status take_ending(parser *self, const key_spec *spec, spf_text value)
{
    return take_either(self, spec, value, (const char *[]){"span", "next"},
                       &self->set->runs_end_with_span);
}

static spf_status take_owners(parser *self, const key_spec *spec, spf_text value)
{
    return take_either(self, spec, value, (const char *[]){"busiest", "all"},
                       &self->set->runs_of_busiest);
}

static spf_status take_description(parser *self, const key_spec *spec, spf_text value)
{
    (void)spec;
    if (!self->is_continued)
        self->set->description = keep(self->set, value);
    return self->set->description ? SPF_OK : spf_fail_memory(self->error);
}

static spf_status take_priority(parser *self, const key_spec *spec, spf_text value)
{
    if (spf_parse_int(value, &self->set->priority))
        return SPF_OK;
    return fail(self, "'%s' takes a whole number, not '%.*s'", spec->name, SPF_TEXT_ARGS(value));
}

static const key_spec top_keys[] = {
    {.name = "layers", .take = take_layers},
    {.name = "phases", .take = take_phases},
    {"run", take_pattern, SPF_IF_NAME, SPF_RULE_RUN},
    {"run_category", take_pattern, SPF_IF_CATEGORY, SPF_RULE_RUN},
    {"run_thread", take_pattern, SPF_IF_THREAD, SPF_RULE_RUN},
    {"run_process", take_pattern, SPF_IF_PROCESS, SPF_RULE_RUN},
    {"run_track", take_pattern, SPF_IF_TRACK, SPF_RULE_RUN},
    {"run_main_thread", take_answer, SPF_IF_MAIN_THREAD, SPF_RULE_RUN},
    {"run_subject", take_pattern, SPF_IF_NAME, SPF_RULE_SUBJECT},
    {.name = "run_ends", .take = take_ending},
    {.name = "run_owners", .take = take_owners},
    {.name = "description", .take = take_description},
    {"fits", take_pattern, SPF_IF_NAME, SPF_RULE_FITS},
    {"fits_category", take_pattern, SPF_IF_CATEGORY, SPF_RULE_FITS},
    {.name = "priority", .take = take_priority},
    {0},
};

static const key_spec section_keys[] = {
    {.name = "name", .take = take_pattern, .key = SPF_IF_NAME},
    {.name = "category", .take = take_pattern, .key = SPF_IF_CATEGORY},
    {.name = "thread", .take = take_pattern, .key = SPF_IF_THREAD},
    {.name = "process", .take = take_pattern, .key = SPF_IF_PROCESS},
    {.name = "track", .take = take_pattern, .key = SPF_IF_TRACK},
    {.name = "inside", .take = take_pattern, .key = SPF_IF_INSIDE},
    {.name = "main_thread", .take = take_answer, .key = SPF_IF_MAIN_THREAD},
    {.name = "starts_run", .take = take_answer, .key = SPF_IF_STARTS_RUN},
    {.name = "subject", .take = take_answer, .key = SPF_IF_SUBJECT},
    {0},
};

static const key_spec *find_key(const key_spec *keys, spf_text name)
{
    while (keys->name && !spf_is_word(name, keys->name))
        keys++;
    return keys->name ? keys : NULL;
}

/* In another letter case, the word may as well be part of a title or a pattern. */
static bool is_exact_key(const key_spec *keys, spf_text word)
{
    const key_spec *spec = find_key(keys, word);
    return spec && spf_text_equals(word, spf_text_of(spec->name));
}

static spf_status fail_with_choices(parser *self, const char *kind, spf_text given,
                                    spf_buffer *choices)
{
    spf_status status = fail(self, "unknown %s '%.*s'; the choices are %.*s", kind,
                             SPF_TEXT_ARGS(given), SPF_TEXT_ARGS(spf_buffer_text(choices)));
    spf_buffer_free(choices);
    return status;
}

static spf_status fail_unknown_key(parser *self, const key_spec *keys, spf_text name)
{
    if (find_key(top_keys, name))
        return fail(self, "'%.*s' belongs above the first section", SPF_TEXT_ARGS(name));
    if (find_key(section_keys, name))
        return fail(self, "'%.*s' belongs in a section; " HOW_TO_START, SPF_TEXT_ARGS(name));
    spf_buffer choices = {0};
    for (; keys->name; keys++)
        spf_buffer_printf(&choices, "%s%s", choices.length ? ", " : "", keys->name);
    return fail_with_choices(self, "key", name, &choices);
}

static spf_text without_comment(spf_text text)
{
    for (size_t i = 1; i < text.length; i++)
        if (text.data[i] == ';' && spf_is_space(text.data[i - 1]))
            text.length = i;
    return spf_trim(text);
}

static bool looks_like_key(const key_spec *keys, spf_text value)
{
    return spf_contains(value, SPF_TEXT("=")) &&
           is_exact_key(keys, spf_trim(spf_take_until(&value, '=')));
}

static spf_status take_entry(parser *self, spf_text name, const char *value_start)
{
    const key_spec *keys = self->section_line ? section_keys : top_keys;
    const key_spec *spec = find_key(keys, name);
    if (!spec)
        return fail_unknown_key(self, keys, name);
    spf_text uncommented = without_comment(self->line);
    size_t offset = (size_t)(value_start - self->handed) - self->is_continued;
    spf_text value = spf_trim(spf_text_after(uncommented, SPF_MIN(offset, uncommented.length)));
    unsigned bit = 1U << (spec - keys);
    if (self->is_continued && looks_like_key(keys, value))
        return fail(self, "this key is indented, which makes it part of '%s' above", spec->name);
    if (!self->is_continued && (self->keys_seen & bit))
        return fail(self, "'%s' is given twice; put a further value on an indented line",
                    spec->name);
    self->keys_seen |= bit;
    if (spf_starts_with(spf_text_of(spec->name), SPF_TEXT("run_")))
        self->run_detail_line = self->line_number;
    if (!value.length)
        return fail(self, "'%s' has no value", spec->name);
    if (value.length > 1 && strchr("\"'", value.data[0]) &&
        spf_text_end(value)[-1] == value.data[0])
        return fail(self, "write the value without quotes; to match a quote, put \\ before it");
    return spec->take(self, spec, value);
}

static spf_status look_up(parser *self, spf_name_list *list, bool is_closed, spf_text name,
                          uint32_t *index)
{
    *index = index_of(list, name);
    if (*index < list->count)
        return SPF_OK;
    if (!is_closed)
        return add_name(self, list, name);
    spf_buffer choices = {0};
    for (size_t i = 0; i < list->count; i++)
        spf_buffer_printf(&choices, "%s%s", i ? ", " : "", list->items[i]);
    return fail_with_choices(self, list == &self->set->layers ? "layer" : "phase", name, &choices);
}

static spf_status end_section(parser *self)
{
    if (!self->section_line || self->keys_seen)
        return SPF_OK;
    self->line_number = self->section_line;
    return fail(self, "the section is empty; give it a key, such as name = PATTERN");
}

static spf_status start_section(parser *self)
{
    SPF_TRY(end_section(self));
    spf_rule_set *set = self->set;
    spf_text heading = spf_text_after(without_comment(self->line), 1);
    if (!spf_ends_with(heading, SPF_TEXT("]")))
        return fail(self, "the line does not end with ']'; " HOW_TO_START);
    if (set->rules.count == SPF_FIRST_SECTION + SPF_MAX_SECTIONS)
        return fail(self, "more than %d sections", SPF_MAX_SECTIONS);
    heading.length--;
    spf_rule rule = {.ignores = spf_text_equals(spf_trim(heading), SPF_TEXT("ignore"))};
    if (!rule.ignores) {
        spf_text layer = spf_trim(spf_take_until(&heading, '/'));
        spf_text phase = spf_trim(heading);
        if (!layer.length || !phase.length)
            return fail(self, "a layer or a phase is missing; " HOW_TO_START);
        SPF_TRY(look_up(self, &set->layers, self->has_layers, layer, &rule.layer));
        SPF_TRY(look_up(self, &set->phases, self->has_phases, phase, &rule.phase));
    }
    self->section_line = self->line_number;
    self->keys_seen = 0;
    self->key_indent = SIZE_MAX;
    return SPF_PUSH(set->rules, rule) ? SPF_OK : spf_fail_memory(self->error);
}

static bool note(parser *self, spf_status status)
{
    self->status = status;
    return status == SPF_OK;
}

/* A line that goes on from the one above may be a pattern that starts with a class. */
static bool looks_like_heading(spf_text line)
{
    if (!spf_take_prefix(&line, SPF_TEXT("[")))
        return false;
    spf_text name = spf_take_until(&line, ']');
    return !line.length &&
           (spf_contains(name, SPF_TEXT("/")) || spf_text_equals(name, SPF_TEXT("ignore")));
}

/*
 * A title, or a console's prompt, above the first key. A line that may be a mistyped key or heading
 * is not one, as skipping it would change the results.
 */
static bool is_title(spf_text line)
{
    if (line.data[0] == '[') {
        spf_text rest = without_comment(line);
        bool has_slash = spf_contains(spf_take_until(&rest, ']'), SPF_TEXT("/"));
        return rest.length &&
               (!has_slash || rest.data[0] == '$' || spf_contains(line, SPF_TEXT("@")));
    }
    spf_text word = {line.data, 0};
    while (word.length < line.length && !strchr(" \t=:", line.data[word.length]))
        word.length++;
    spf_text rest = spf_trim_start(spf_text_after(line, word.length));
    bool is_key = is_exact_key(top_keys, word) || is_exact_key(section_keys, word);
    bool is_lower_case = true;
    for (size_t i = 0; i < word.length; i++)
        is_lower_case &= word.data[i] == '_' || (word.data[i] >= 'a' && word.data[i] <= 'z');
    bool is_assigned = spf_starts_with(rest, SPF_TEXT("=")) ||
                       (is_lower_case && spf_starts_with(rest, SPF_TEXT(":")));
    return !is_key && !(word.length && is_assigned);
}

/* Whether to go on. A line that inih is not to see is left empty. */
static bool take_line(parser *self)
{
    spf_text whole = spf_take_until(&self->rest, self->line_end);
    spf_text line = self->line = spf_trim(whole);
    size_t indent = (size_t)(line.data - whole.data);
    self->line_number++;
    self->is_continued = indent > self->key_indent && !looks_like_heading(without_comment(line));
    bool is_above = !self->section_line && !self->keys_seen;
    if (!line.length || line.data[0] == ';' || line.data[0] == '#' ||
        (is_above && !memchr(line.data, '\0', line.length) && is_title(line))) {
        self->line.length = 0;
        return true;
    }
    if (memchr(line.data, '\0', line.length) || spf_utf8_valid_length(line) < line.length)
        return note(self, fail(self, "this is not text in UTF-8 or UTF-16"));
    if (self->is_continued)
        return true;
    if (line.data[0] != '[') {
        self->key_indent = indent;
        return true;
    }
    bool goes_on = self->extent == SPF_WHOLE_FILE && note(self, start_section(self));
    self->line.length = 0;
    return goes_on;
}

static char *hand_over_line(char *out, int room, void *context)
{
    parser *self = context;
    if (self->status != SPF_OK || !self->rest.length || !take_line(self))
        return NULL;
    (void)snprintf(out, (size_t)room - 1, "%s%.*s", self->is_continued ? " " : "",
                   SPF_TEXT_ARGS(self->line));
    self->handed = out;
    return out;
}

static int on_entry(void *context, const char *section, const char *name, const char *value)
{
    (void)section;
    note(context, take_entry(context, spf_text_of(name), value));
    return true;
}

static spf_status check_whole(parser *self)
{
    SPF_TRY(end_section(self));
    const spf_rule *rules = self->set->rules.items;
    self->line_number = SPF_MAX(self->line_number, 1);
    if (self->run_detail_line && !rules[SPF_RULE_RUN].keys) {
        self->line_number = self->run_detail_line;
        return fail(self, "this key says more of runs, but there is no 'run' key");
    }
    for (size_t i = SPF_FIRST_SECTION; i < self->set->rules.count; i++)
        if (!rules[i].ignores)
            return SPF_OK;
    return fail(self, "the file ends without a rule; " HOW_TO_START);
}

spf_status spf_rule_set_parse(spf_rule_set *set, const char *name, spf_text text,
                              spf_rule_extent extent, spf_error *error)
{
    set->name = keep(set, spf_text_of(name));
    if (!set->name || !SPF_EXTEND(set->rules, SPF_FIRST_SECTION))
        return spf_fail_memory(error);
    spf_take_prefix(&text, SPF_TEXT("\xEF\xBB\xBF"));
    parser self = {.set = set,
                   .extent = extent,
                   .rest = text,
                   .line_end = spf_contains(text, SPF_TEXT("\n")) ? '\n' : '\r',
                   .key_indent = SIZE_MAX,
                   .error = error};
    int bad_line = ini_parse_stream(hand_over_line, &self, on_entry, &self);
    if (bad_line < 0)
        return spf_fail_memory(error);
    if (bad_line > 0) {
        self.line_number = (unsigned)bad_line;
        return fail(&self, "expected KEY = VALUE, [Layer/Phase] or a comment");
    }
    SPF_TRY(self.status);
    return extent == SPF_WHOLE_FILE ? check_whole(&self) : SPF_OK;
}

void spf_rule_set_free(spf_rule_set *set)
{
    for (size_t i = 0; i < set->patterns.count; i++)
        spf_pattern_free(set->patterns.items[i].compiled);
    for (size_t i = 0; i < set->strings.count; i++)
        free(set->strings.items[i]);
    SPF_FREE(set->patterns);
    SPF_FREE(set->strings);
    SPF_FREE(set->rules);
    SPF_FREE(set->layers);
    SPF_FREE(set->phases);
    *set = (spf_rule_set){0};
}
