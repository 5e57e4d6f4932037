#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "analyzers/phases/analysis.h"
#include "io/text_file.h"
#include "model/unfiltered.h"

#define LARGEST_FILE ((size_t)1 << 20)

/* The build makes this list from the files in packs/. */
static const spf_pack packs[] = {
#include "packs.inc"
};

struct spf_rules {
    spf_rule_set given; /* without a name if a pack is to be chosen */
    /* These are parsed on first use, under the lock, and then only read. */
    pthread_mutex_t lock;
    spf_rule_set tops[SPF_COUNT(packs)];
    spf_rule_set chosen[SPF_COUNT(packs)];
};

const spf_pack *spf_pack_at(size_t index)
{
    return index < SPF_COUNT(packs) ? &packs[index] : NULL;
}

static spf_status parse_pack(spf_rule_set *set, const spf_pack *pack, spf_rule_extent extent,
                             spf_error *error)
{
    bool is_nnapi = strcmp(pack->name, SPF_NNAPI_PACK) == 0;
    return spf_rule_set_parse(set, pack->name, spf_text_of(pack->text),
                              is_nnapi ? SPF_ABOVE_SECTIONS : extent, error);
}

spf_status spf_describe_packs(spf_pack_visitor *visit, void *context, spf_error *error)
{
    spf_status status = SPF_OK;
    for (size_t i = 0; status == SPF_OK && i < SPF_COUNT(packs); i++) {
        spf_rule_set top = {0};
        status = parse_pack(&top, &packs[i], SPF_ABOVE_SECTIONS, error);
        if (status == SPF_OK)
            visit(context, packs[i].name, top.description);
        spf_rule_set_free(&top);
    }
    return status;
}

/* Ends the error's message with the names of the packs. */
static spf_status add_pack_names(spf_error *error)
{
    for (size_t i = 0; i < SPF_COUNT(packs); i++) {
        spf_error before = *error;
        spf_set_error(error, before.code, "%s%s %s", before.message, i ? "," : "", packs[i].name);
    }
    return error->code;
}

static spf_status parse_stream(void *set, spf_input *input, spf_error *error)
{
    const char *name = spf_input_name(input);
    spf_text text = spf_input_peek(input, LARGEST_FILE + 1);
    if (text.length > LARGEST_FILE)
        return SPF_FAIL(error, SPF_ERR_USAGE, "%s: not a rules file, which is text of up to 1 MB",
                        name);
    return spf_rule_set_parse(set, name, text, SPF_WHOLE_FILE, error);
}

static spf_status read_file(spf_rule_set *set, const char *path, spf_error *error)
{
    if (strcmp(path, "-") != 0 && access(path, F_OK) != 0 && errno == ENOENT) {
        spf_set_error(error, strpbrk(path, "./") ? SPF_ERR_IO : SPF_ERR_USAGE,
                      "%s: no such rules file or pack; the packs are", path);
        return add_pack_names(error);
    }
    return spf_read_text_file(path, "a rules file", parse_stream, set, error);
}

static spf_status open_choice(spf_rule_set *set, const char *choice, spf_error *error)
{
    for (size_t i = 0; i < SPF_COUNT(packs); i++)
        if (strcmp(choice, packs[i].name) == 0)
            return parse_pack(set, &packs[i], SPF_WHOLE_FILE, error);
    return read_file(set, choice, error);
}

spf_status spf_rules_open(const char *choice, spf_rules **rules, spf_error *error)
{
    spf_rules *self = calloc(1, sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    self->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    spf_status status = choice ? open_choice(&self->given, choice, error) : SPF_OK;
    if (status == SPF_OK)
        *rules = self;
    else
        spf_rules_free(self);
    return status;
}

void spf_rules_free(spf_rules *rules)
{
    if (!rules)
        return;
    spf_rule_set_free(&rules->given);
    for (size_t i = 0; i < SPF_COUNT(packs); i++) {
        spf_rule_set_free(&rules->tops[i]);
        spf_rule_set_free(&rules->chosen[i]);
    }
    free(rules);
}

unsigned spf_rules_needs(const spf_rules *rules)
{
    const unsigned by_owner = 1U << SPF_IF_THREAD | 1U << SPF_IF_PROCESS | 1U << SPF_IF_SUBJECT;
    unsigned keys = rules->given.name ? 0 : by_owner;
    for (size_t i = 0; i < rules->given.rules.count; i++)
        keys |= rules->given.rules.items[i].keys;
    return SPF_NEED_SPANS | SPF_NEED_CONTEXT | (keys & by_owner ? SPF_NEED_THREAD_NAMES : 0);
}

/* Each pack's `fits` as a section of one set, so that a single pass tries them all. */
static bool gather_signs(spf_rule_set *signs, const spf_rule_set *tops)
{
    bool is_good = SPF_EXTEND(signs->rules, SPF_FIRST_SECTION);
    for (size_t i = 0; is_good && i < SPF_COUNT(packs); i++) {
        for (size_t j = 0; is_good && j < tops[i].patterns.count; j++) {
            spf_rule_pattern pattern = tops[i].patterns.items[j];
            if (pattern.rule != SPF_RULE_FITS)
                continue;
            pattern.rule = (uint32_t)signs->rules.count;
            is_good = SPF_PUSH(signs->patterns, pattern);
        }
        is_good = is_good && SPF_PUSH(signs->rules, tops[i].rules.items[SPF_RULE_FITS]);
    }
    return is_good;
}

/* Leaves *best alone if no pack fits. */
static spf_status find_best(const spf_rule_set *tops, const spf_trace *trace, size_t *best,
                            spf_error *error)
{
    _Static_assert(SPF_FIRST_SECTION + SPF_COUNT(packs) <= 64, "the packs fit in a word");
    spf_rule_set signs = {0};
    spf_matcher matcher = {0};
    spf_status status = gather_signs(&signs, tops)
                            ? spf_matcher_start(&matcher, &signs, trace, error)
                            : spf_fail_memory(error);
    uint64_t met = 0;
    spf_cursor cursor = {.rows = &trace->spans};
    for (const spf_span *span; status == SPF_OK && (span = SPF_NEXT(spf_span, &cursor));)
        met |= spf_rules_met(&matcher, span, 0);
    for (size_t i = 0; i < SPF_COUNT(packs); i++)
        if ((met >> (SPF_FIRST_SECTION + i) & 1) &&
            (*best == SPF_COUNT(packs) || tops[i].priority > tops[*best].priority))
            *best = i;
    spf_matcher_free(&matcher);
    SPF_FREE(signs.rules);
    SPF_FREE(signs.patterns);
    return status;
}

static spf_status parse_once(spf_rules *rules, size_t pack, spf_rule_extent extent,
                             spf_error *error)
{
    spf_rule_set *set = extent == SPF_WHOLE_FILE ? &rules->chosen[pack] : &rules->tops[pack];
    pthread_mutex_lock(&rules->lock);
    spf_status status = set->name ? SPF_OK : parse_pack(set, &packs[pack], extent, error);
    if (status != SPF_OK)
        spf_rule_set_free(set);
    pthread_mutex_unlock(&rules->lock);
    return status;
}

static spf_status choose_pack(spf_rules *rules, const spf_trace *trace, size_t *best,
                              spf_error *error)
{
    for (size_t i = 0; i < SPF_COUNT(packs); i++)
        SPF_TRY(parse_once(rules, i, SPF_ABOVE_SECTIONS, error));
    *best = SPF_COUNT(packs);
    SPF_TRY(find_best(rules->tops, trace, best, error));
    if (*best < SPF_COUNT(packs))
        return SPF_OK;
    const char *name = spf_trace_name(trace);
    if (trace->spans.count == 0)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "%s: there are no spans to sort into phases", name);
    spf_set_error(error, SPF_ERR_FORMAT,
                  "%s: no rule pack fits. Write a file with a line such as [App/Load] and under it "
                  "name = PATTERN, and give it to --rules; `spanfold stats` shows the names. "
                  "`spanfold formats --pack NAME` prints a pack to start from:",
                  name);
    return add_pack_names(error);
}

spf_status spf_rules_for(spf_rules *rules, const spf_trace *trace, const spf_rule_set **set,
                         spf_error *error)
{
    *set = &rules->given;
    if (rules->given.name)
        return SPF_OK;
    size_t best;
    spf_status found = choose_pack(rules, trace, &best, error);
    if (found == SPF_ERR_FORMAT && trace->unfiltered)
        found = choose_pack(rules, trace->unfiltered->trace, &best, error);
    SPF_TRY(found);
    *set = &rules->chosen[best];
    return parse_once(rules, best, SPF_WHOLE_FILE, error);
}
