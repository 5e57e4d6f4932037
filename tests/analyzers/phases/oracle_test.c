/* Random span trees and rules, against an oracle that looks at each microsecond in turn. */
#include "analyzers/phases/phases.h"
#include "support/support.h"

enum {
    THREADS = 3,
    LENGTH = 120,
    MOST_SPANS = 600,
    MOST_RULES = 80,
    NAMES = 7,
    CELLS = 4,
    NONE = -1,
};

typedef struct made_span {
    int thread, start, end, name, category;
    int run, cell;
} made_span;

typedef struct made_rule {
    int name, category, thread; /* each may be NONE */
    int cell;
} made_rule;

typedef struct world {
    uint64_t seed;
    made_span spans[MOST_SPANS]; /* a parent comes before its children */
    int span_count;
    made_rule rules[MOST_RULES];
    int rule_count;
    int run_name;
    bool runs_end_with_span;
    int run_starts[MOST_SPANS + 1];
    int run_ends[MOST_SPANS + 1];
    int run_count; /* with run 0 */
} world;

static int below(world *self, int bound)
{
    return (int)random_below(&self->seed, (uint64_t)bound);
}

static void add_spans(world *self, int thread, int start, int end, int depth)
{
    for (int at = start + below(self, 3); at < end && self->span_count < MOST_SPANS;) {
        int stop = at + 1 + below(self, SPF_MIN(end - at, 50));
        self->spans[self->span_count++] =
            (made_span){thread, at, stop, below(self, NAMES), below(self, 2)};
        if (depth < 5 && below(self, 4))
            add_spans(self, thread, at, stop, depth + 1);
        at = stop + below(self, 3);
    }
}

static spf_trace *load_spans(const world *self)
{
    spf_buffer text = {0};
    spf_buffer_add_char(&text, '[');
    for (int i = 0; i < THREADS; i++)
        spf_buffer_printf(&text,
                          "{\"ph\":\"M\",\"pid\":9,\"tid\":%d,\"name\":\"thread_name\",\"args\":{"
                          "\"name\":\"t%d\"}},",
                          i + 1, i);
    for (const made_span *span = self->spans; span < self->spans + self->span_count; span++)
        spf_buffer_printf(&text,
                          "{\"ph\":\"X\",\"pid\":9,\"tid\":%d,\"ts\":%d,\"dur\":%d,\"name\":\"name%"
                          "d\",\"cat\":\"c%d\"},",
                          span->thread + 1, span->start, span->end - span->start, span->name,
                          span->category);
    text.data[text.length - 1] = ']';
    spf_trace *trace = load_file(write_scratch("in.json", spf_buffer_text(&text)));
    spf_buffer_free(&text);
    return trace;
}

static const char *make_rules(world *self)
{
    const char *text = "layers = L0, L1\nphases = P0, P1\n";
    self->run_name = below(self, 3) ? below(self, NAMES) : NONE;
    self->runs_end_with_span = self->run_name != NONE && below(self, 2);
    if (self->run_name != NONE)
        text = format("%srun = name%d\nrun_thread = t0\nrun_ends = %s\n", text, self->run_name,
                      self->runs_end_with_span ? "span" : "next");
    /* Rules that match nothing push the others across the first word of a set of rules. */
    int idle_count = below(self, 2) * 58;
    self->rule_count = idle_count + 1 + below(self, 6);
    for (int i = 0; i < self->rule_count; i++) {
        made_rule rule = {i < idle_count ? NAMES : below(self, NAMES), below(self, 3) - 1,
                          below(self, 2) ? NONE : below(self, THREADS), below(self, CELLS)};
        self->rules[i] = rule;
        text = format("%s[L%d/P%d]\nname = ^name%d$\n%s%s", text, rule.cell / 2, rule.cell % 2,
                      rule.name,
                      rule.category == NONE ? "" : format("category = c%d\n", rule.category),
                      rule.thread == NONE ? "" : format("thread = t%d\n", rule.thread));
    }
    return write_scratch("rules.ini", spf_text_of(text));
}

static void find_runs(world *self)
{
    self->run_count = 1;
    for (const made_span *span = self->spans; span < self->spans + self->span_count; span++) {
        if (span->thread || span->name != self->run_name ||
            span->start < self->run_ends[self->run_count - 1])
            continue;
        self->run_starts[self->run_count] = span->start;
        self->run_ends[self->run_count++] = self->runs_end_with_span ? span->end : 0;
    }
}

static void classify(const world *self, made_span *span)
{
    for (int run = 0; run < self->run_count; run++)
        span->run = self->run_starts[run] <= span->start ? run : span->run;
    if (self->runs_end_with_span)
        span->end = SPF_MIN(span->end, self->run_ends[span->run]);
    span->cell = NONE;
    for (int i = self->rule_count; span->start < span->end && i-- > 0;) {
        const made_rule *rule = &self->rules[i];
        if (rule->name == span->name &&
            (rule->category == NONE || rule->category == span->category) &&
            (rule->thread == NONE || rule->thread == span->thread))
            span->cell = rule->cell;
    }
}

typedef struct expected {
    spf_ledger_cell cells[MOST_SPANS + 1][CELLS];
    int64_t covered;
} expected;

static void count_moment(const world *self, int thread, int moment, expected *sums)
{
    const made_span *matches[MOST_SPANS];
    int count = 0;
    bool is_covered = false;
    for (const made_span *span = self->spans; span < self->spans + self->span_count; span++) {
        if (span->thread != thread || moment < span->start || moment >= span->end)
            continue;
        is_covered = true;
        if (span->cell == NONE)
            continue;
        bool is_repeat = false;
        for (int i = 0; i < count; i++)
            is_repeat |= matches[i]->run == span->run && matches[i]->cell == span->cell;
        sums->cells[span->run][span->cell].total += is_repeat ? 0 : 1000;
        sums->cells[span->run][span->cell].count += moment == span->start;
        matches[count++] = span;
    }
    sums->covered += is_covered ? 1000 : 0;
    if (count)
        sums->cells[matches[count - 1]->run][matches[count - 1]->cell].self += 1000;
}

static void compare(const world *self, const expected *sums, const spf_phases *phases, int round)
{
    const spf_ledger *ledger = spf_phases_ledger(phases);
    cr_assert_eq(ledger->runs.count, (size_t)self->run_count, "round %d", round);
    int64_t self_time = 0;
    int64_t count = 0;
    for (int i = 0; i < self->run_count * CELLS; i++) {
        const spf_ledger_cell *got = spf_ledger_cell_at(ledger, i / CELLS, i % CELLS / 2, i % 2);
        if (memcmp(got, &sums->cells[i / CELLS][i % CELLS], sizeof *got) != 0)
            cr_assert_fail("round %d, run %d, cell %d", round, i / CELLS, i % CELLS);
        self_time += got->self;
        count += got->count;
    }
    spf_phases_coverage coverage = spf_phases_coverage_of(phases);
    cr_assert_eq(self_time, coverage.claimed_ns, "round %d", round);
    cr_assert_eq(self_time + coverage.unclaimed_ns, sums->covered, "round %d", round);
    cr_assert_eq(ledger->bookings.count, (size_t)count, "round %d", round);
}

Test(phases_oracle, agrees_on_random_trees)
{
    for (int round = 0; round < 150; round++) {
        world self = {.seed = (uint64_t)round + 1};
        for (int thread = 0; thread < THREADS; thread++)
            add_spans(&self, thread, 0, LENGTH, 0);
        spf_trace *trace = load_spans(&self);
        spf_rules *rules;
        spf_phases *phases;
        spf_error error;
        cr_assert(spf_rules_open(make_rules(&self), &rules, &error) == SPF_OK, "%s", error.message);
        cr_assert(spf_phases_analyze(trace, rules, &(spf_phases_options){.keeps_intervals = true},
                                     &phases, &error) == SPF_OK);

        find_runs(&self);
        for (int i = 0; i < self.span_count; i++)
            classify(&self, &self.spans[i]);
        expected sums = {0};
        for (int i = 0; i < THREADS * LENGTH; i++)
            count_moment(&self, i / LENGTH, i % LENGTH, &sums);
        compare(&self, &sums, phases, round);
        spf_phases_free(phases);
        spf_rules_free(rules);
    }
}
