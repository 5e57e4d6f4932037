#include "analyzers/phases/matcher.h"

#include "analyzers/phases/sieve.h"
#include "base/pipeline.h"

#define NAMES_IN_BLOCK 16384U
#define WANTED UINT32_MAX /* in place of a set, for a string that some span has */

typedef struct rule_bits {
    uint64_t words[(SPF_FIRST_SECTION + SPF_MAX_SECTIONS + 63) / 64];
} rule_bits;

typedef struct trial {
    spf_pattern_sieves sieves;
    spf_pattern *pattern;
    uint32_t rule;
} trial;

/* One thread's means to try strings. */
typedef struct tester {
    SPF_ARRAY(trial) trials[SPF_IF_MAIN_THREAD];
    uint32_t first_string;
    spf_interner sets;
} tester;

typedef struct matching {
    spf_matcher *matcher;
    const spf_trace *trace;
    spf_pool *sets;
    rule_bits without[SPF_RULE_KEYS]; /* the rules that have keys, but not this one */
    uint32_t string_count;
    uint32_t next_string;
    tester *testers[SPF_MAX_SLOTS];
} matching;

static void add_rule(rule_bits *bits, size_t rule)
{
    bits->words[rule / 64] |= (uint64_t)1 << rule % 64;
}

static void free_tester(tester *self)
{
    for (size_t key = 0; self && key < SPF_COUNT(self->trials); key++) {
        for (size_t i = 0; i < self->trials[key].count; i++)
            spf_pattern_free(self->trials[key].items[i].pattern);
        SPF_FREE(self->trials[key]);
    }
    free(self);
}

/* A pattern serves one thread at a time, and so each slot has its own share of it. */
static spf_status make_tester(matching *self, unsigned slot, spf_error *error)
{
    tester *made = self->testers[slot] = calloc(1, sizeof *made);
    if (!made)
        return spf_fail_memory(error);
    spf_interner_start(&made->sets, self->sets);
    const spf_rule_set *set = self->matcher->set;
    for (size_t i = 0; i < set->patterns.count; i++) {
        const spf_rule_pattern *given = &set->patterns.items[i];
        trial entry = {spf_sieves_of_pattern(given->source), spf_pattern_share(given->compiled),
                       given->rule};
        if (!entry.pattern || !SPF_PUSH(made->trials[given->key], entry)) {
            spf_pattern_free(entry.pattern);
            return spf_fail_memory(error);
        }
    }
    return SPF_OK;
}

static spf_status tester_status(const tester *self, spf_error *error)
{
    for (size_t key = 0; key < SPF_COUNT(self->trials); key++)
        for (size_t i = 0; i < self->trials[key].count; i++)
            SPF_TRY(spf_pattern_status(self->trials[key].items[i].pattern, error));
    return SPF_OK;
}

static rule_bits allowed_by(const matching *self, const tester *means, spf_rule_key key,
                            spf_text text)
{
    rule_bits allowed = self->without[key];
    spf_sieve sieve = spf_sieve_of_text(text);
    const trial *trials = means->trials[key].items;
    for (size_t i = 0, count = means->trials[key].count; i < count; i++)
        if (spf_sieve_passes(&trials[i].sieves, sieve) &&
            spf_pattern_matches(trials[i].pattern, text))
            add_rule(&allowed, trials[i].rule);
    return allowed;
}

static uint32_t number_of(const matching *self, tester *means, rule_bits bits)
{
    size_t size = self->matcher->words * sizeof bits.words[0];
    return spf_intern(&means->sets, (spf_text){(const char *)bits.words, size});
}

static spf_status take_block(void *context, unsigned slot, bool *is_last, spf_error *error)
{
    matching *self = context;
    if (!self->testers[slot])
        SPF_TRY(make_tester(self, slot, error));
    self->testers[slot]->first_string = self->next_string;
    *is_last = self->string_count - self->next_string <= NAMES_IN_BLOCK;
    self->next_string += NAMES_IN_BLOCK;
    return SPF_OK;
}

static spf_status try_block(void *context, unsigned slot, spf_error *error)
{
    const matching *self = context;
    tester *means = self->testers[slot];
    spf_matcher *matcher = self->matcher;
    const spf_trace *trace = self->trace;
    uint32_t first = means->first_string;
    uint32_t end = first + SPF_MIN(NAMES_IN_BLOCK, self->string_count - first);
    for (spf_name name = first; name < end; name++) {
        if (matcher->by_name[name])
            matcher->by_name[name] = number_of(
                self, means, allowed_by(self, means, SPF_IF_NAME, spf_trace_text(trace, name)));
        if (matcher->by_category[name])
            matcher->by_category[name] = number_of(
                self, means, allowed_by(self, means, SPF_IF_CATEGORY, spf_trace_text(trace, name)));
    }
    spf_store_relieve(trace->store);
    return tester_status(means, error);
}

static rule_bits answered(const matching *self, spf_rule_key key, bool answer)
{
    rule_bits allowed = self->without[key];
    const spf_rule_set *set = self->matcher->set;
    for (size_t i = 0; i < set->rules.count; i++) {
        const spf_rule *rule = &set->rules.items[i];
        if ((rule->keys >> key & 1) && (rule->answers >> key & 1) == answer)
            add_rule(&allowed, i);
    }
    return allowed;
}

static void narrow(rule_bits *bits, rule_bits other)
{
    for (size_t i = 0; i < SPF_COUNT(bits->words); i++)
        bits->words[i] &= other.words[i];
}

static void try_tracks(const matching *self, tester *means)
{
    const spf_trace *trace = self->trace;
    const rule_bits by_role[] = {answered(self, SPF_IF_MAIN_THREAD, false),
                                 answered(self, SPF_IF_MAIN_THREAD, true)};
    for (size_t i = 0; i < trace->tracks.count; i++) {
        if (!self->matcher->by_track[i])
            continue;
        const spf_track *track = &trace->tracks.items[i];
        const spf_thread *thread = &trace->threads.items[track->thread];
        const spf_process *process = &trace->processes.items[track->process];
        rule_bits allowed = by_role[track->thread && track->process && thread->tid == process->pid];
        narrow(&allowed,
               allowed_by(self, means, SPF_IF_THREAD, spf_trace_text(trace, thread->name)));
        narrow(&allowed,
               allowed_by(self, means, SPF_IF_PROCESS, spf_trace_text(trace, process->name)));
        narrow(&allowed, allowed_by(self, means, SPF_IF_TRACK, spf_trace_text(trace, track->name)));
        self->matcher->by_track[i] = number_of(self, means, allowed);
    }
}

static void try_surroundings(const matching *self, tester *means)
{
    spf_matcher *matcher = self->matcher;
    const spf_rule_set *set = matcher->set;
    for (unsigned part = 0; part < SPF_PARTS; part++) {
        rule_bits sections = answered(self, SPF_IF_SUBJECT, part & SPF_OF_SUBJECT);
        narrow(&sections, answered(self, SPF_IF_STARTS_RUN, part & SPF_STARTS_RUN));
        sections.words[0] &= UINT64_MAX << SPF_FIRST_SECTION;
        matcher->by_part[part] = number_of(self, means, sections);
    }
    spf_buffer cell = {0};
    for (size_t i = 0; i < set->rules.count; i++) {
        const spf_rule *rule = &set->rules.items[i];
        cell.length = 0;
        if (i >= SPF_FIRST_SECTION && !rule->ignores && means->trials[SPF_IF_INSIDE].count)
            spf_buffer_printf(&cell, "%s/%s", set->layers.items[rule->layer],
                              set->phases.items[rule->phase]);
        matcher->by_outer[i] =
            number_of(self, means, allowed_by(self, means, SPF_IF_INSIDE, spf_buffer_text(&cell)));
    }
    if (cell.failed)
        spf_store_fail_memory(self->trace->store);
    spf_buffer_free(&cell);
}

static bool list_sets(const matching *self)
{
    spf_matcher *matcher = self->matcher;
    matcher->sets = SPF_ALLOCATE(uint64_t, matcher->store, self->sets->count * matcher->words);
    for (uint32_t i = 0; matcher->sets && i < self->sets->count; i++)
        spf_put_text((char *)&matcher->sets[i * matcher->words],
                     spf_string_text(spf_pool_get(self->sets, i)));
    return matcher->sets;
}

static spf_status try_all(matching *self, spf_error *error)
{
    spf_matcher *matcher = self->matcher;
    spf_cursor cursor = {.rows = &self->trace->spans};
    for (const spf_span *span; (span = SPF_NEXT(spf_span, &cursor));)
        matcher->by_name[span->name] = matcher->by_category[span->category] =
            matcher->by_track[span->track] = WANTED;

    SPF_TRY(make_tester(self, 0, error));
    tester *means = self->testers[0];
    try_tracks(self, means);
    try_surroundings(self, means);
    spf_pipeline pipeline = {.context = self,
                             .threads = self->trace->threads_to_use,
                             .take = take_block,
                             .work = try_block};
    SPF_TRY(spf_pipeline_run(&pipeline, error));
    SPF_TRY(tester_status(means, error));
    return list_sets(self) ? spf_store_status(self->trace->store, error) : spf_fail_memory(error);
}

spf_status spf_matcher_start(spf_matcher *matcher, const spf_rule_set *set, const spf_trace *trace,
                             spf_error *error)
{
    matching self = {.matcher = matcher, .trace = trace, .string_count = trace->strings->count};
    *matcher = (spf_matcher){
        .set = set,
        .store = trace->store,
        .words = (set->rules.count + 63) / 64,
        .by_name = spf_store_allocate(trace->store, self.string_count, sizeof(uint32_t)),
        .by_category = spf_store_allocate(trace->store, self.string_count, sizeof(uint32_t)),
        .by_track = spf_store_allocate(trace->store, trace->tracks.count, sizeof(uint32_t)),
        .by_outer = calloc(set->rules.count, sizeof(uint32_t))};
    if (!matcher->by_name || !matcher->by_category || !matcher->by_track || !matcher->by_outer ||
        !(self.sets = spf_pool_create(trace->store, false)))
        return spf_fail_memory(error);
    for (size_t i = 0; i < set->rules.count; i++)
        for (unsigned key = 0; key < SPF_RULE_KEYS; key++)
            if (set->rules.items[i].keys && !(set->rules.items[i].keys >> key & 1))
                add_rule(&self.without[key], i);
    spf_status status = try_all(&self, error);
    for (size_t slot = 0; slot < SPF_COUNT(self.testers); slot++)
        free_tester(self.testers[slot]);
    spf_pool_destroy(self.sets);
    return status;
}

void spf_matcher_free(spf_matcher *matcher)
{
    spf_store_free(matcher->store, matcher->sets);
    spf_store_free(matcher->store, matcher->by_name);
    spf_store_free(matcher->store, matcher->by_category);
    spf_store_free(matcher->store, matcher->by_track);
    free(matcher->by_outer);
}
