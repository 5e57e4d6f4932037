/* A run as a JSON object, with its keys sorted and indented as AOSP's parser has them. */
#include <inttypes.h>

#include "base/number.h"
#include "model/json_text.h"
#include "writers/nnapi/report.h"

/* More than any one member takes: the largest has 120 figures, on lines of under 50 bytes. */
#define MEMBER_ROOM 8192

typedef struct json_key {
    char code[4];
    uint8_t index;
} json_key;

static const json_key row_keys[] = {{"LA", SPF_NN_APPLICATION}, {"LC", SPF_NN_CPU},
                                    {"LD", SPF_NN_DRIVER},      {"LI", SPF_NN_IPC},
                                    {"LR", SPF_NN_RUNTIME},     {"LT", SPF_NN_TOTAL_ROW}};

static const uint8_t sorted_phases[] = {
    SPF_NN_COMPILATION, SPF_NN_COMPUTATION,   SPF_NN_EXECUTION,   SPF_NN_INITIALIZATION,
    SPF_NN_IO,          SPF_NN_OVERALL,       SPF_NN_PREPARATION, SPF_NN_RESULTS,
    SPF_NN_TERMINATION, SPF_NN_TRANSFORMATION};

static const json_key shown_keys[] = {{"PC", SPF_NN_COMPILATION},    {"PE", SPF_NN_EXECUTION},
                                      {"PEO", SPF_NN_COMPUTE},       {"PEp", SPF_NN_PERCENTAGE},
                                      {"PI", SPF_NN_INITIALIZATION}, {"PIO", SPF_NN_IO},
                                      {"PO", SPF_NN_OVERALL},        {"PP", SPF_NN_PREPARATION},
                                      {"PR", SPF_NN_RESULTS},        {"PT", SPF_NN_TERMINATION}};

/* Every member is followed by a comma, and closing an object takes the last one back. */
static inline char *put_line_start(char *at, unsigned depth)
{
    spf_put_text(at, SPF_TEXT("\n               "));
    return at + 1 + 2 * depth;
}

/* A code has two or three letters. */
static inline char *put_code(char *at, const char code[4])
{
    spf_put_text(at, (spf_text){code, 4});
    return at + (code[2] ? 3 : 2);
}

static inline char *put_key_start(char *at, unsigned depth, const char code[4])
{
    return put_code(spf_put_text(put_line_start(at, depth), SPF_TEXT("\"")), code);
}

static char *open_object(char *at, unsigned depth, const char code[4])
{
    return spf_put_text(put_key_start(at, depth, code), SPF_TEXT("\": {"));
}

static char *close_object(char *at, unsigned depth)
{
    return spf_put_text(put_line_start(at - 1, depth), SPF_TEXT("},"));
}

static inline char *put_value(char *at, int64_t figure)
{
    at = spf_put_text(at, SPF_TEXT("\": "));
    at = figure == SPF_LEDGER_UNKNOWN ? spf_put_text(at, SPF_TEXT("null"))
                                      : spf_nn_put_figure(at, figure);
    *at++ = ',';
    return at;
}

static char *put_phase(char *at, unsigned depth, unsigned phase, const int64_t *figures)
{
    at = open_object(at, depth, spf_nn_phase_codes[phase]);
    for (size_t i = 0; i < SPF_COUNT(row_keys); i++)
        at = put_value(put_key_start(at, depth + 1, row_keys[i].code), figures[row_keys[i].index]);
    return close_object(at, depth);
}

static char *put_stage(char *at, unsigned stage, const int64_t (*columns)[SPF_NN_ROWS])
{
    at = open_object(at, 2, spf_nn_phase_codes[spf_nn_phase_of_stage(stage)]);
    for (size_t i = 0; i < SPF_COUNT(sorted_phases); i++)
        if (spf_nn_is_executing(sorted_phases[i]))
            at =
                put_phase(at, 3, sorted_phases[i], columns[spf_nn_column(stage, sorted_phases[i])]);
    return close_object(at, 2);
}

static void add_times(spf_buffer *out, spf_text opening, const int64_t (*columns)[SPF_NN_ROWS],
                      bool has_stages)
{
    char *at = spf_buffer_reserve(out, MEMBER_ROOM);
    if (!at)
        return;
    at = spf_put_text(at, opening);
    if (has_stages)
        at = put_stage(at, SPF_NN_IN_BENCHMARK, columns);
    for (size_t i = 0; i < SPF_COUNT(sorted_phases); i++)
        at = put_phase(at, 2, sorted_phases[i], columns[sorted_phases[i]]);
    if (has_stages)
        at = put_stage(at, SPF_NN_IN_WARMUP, columns);
    spf_buffer_advance(out, close_object(at, 1));
}

static void add_shown(spf_buffer *out, const spf_nn_figures *figures)
{
    char *at = spf_buffer_reserve(out, MEMBER_ROOM);
    if (!at)
        return;
    at = spf_put_text(at, SPF_TEXT("\n  \"template_inputs\": {"));
    for (const json_key *row = row_keys; row < row_keys + SPF_COUNT(row_keys); row++) {
        for (const json_key *key = shown_keys; key < shown_keys + SPF_COUNT(shown_keys); key++) {
            if (row->index == SPF_NN_TOTAL_ROW && key->index == SPF_NN_PERCENTAGE)
                continue;
            at = spf_put_text(put_key_start(at, 2, row->code), SPF_TEXT("_"));
            at = put_value(put_code(at, key->code), figures->shown[key->index][row->index]);
        }
    }
    spf_buffer_advance(out, close_object(at, 1));
}

static void add_counts(spf_buffer *out, const spf_nn_run *run)
{
    static const unsigned stages[] = {SPF_NN_IN_BENCHMARK, SPF_NN_WHOLE_RUN, SPF_NN_IN_WARMUP};
    char *at = spf_buffer_reserve(out, MEMBER_ROOM);
    if (!at)
        return;
    at = spf_put_text(at, SPF_TEXT("\n  \"execution_counts\": {"));
    for (size_t i = 0; i < SPF_COUNT(stages); i++) {
        at = put_key_start(at, 2, spf_nn_phase_codes[spf_nn_phase_of_stage(stages[i])]);
        at =
            spf_put_int(spf_put_text(at, SPF_TEXT("\": ")), spf_nn_execution_count(run, stages[i]));
        *at++ = ',';
    }
    spf_buffer_advance(out, close_object(at, 1));
}

static void add_gaps(spf_buffer *out, const spf_nnapi *nnapi, uint32_t first)
{
    static const char *const lacks[] = {[SPF_NN_NO_END] = "end",
                                        [SPF_NN_NO_BEGIN] = "begin",
                                        [SPF_NN_NO_WAIT] = "wait",
                                        [SPF_NN_NO_CALLBACK] = "callback"};
    spf_buffer_add(out, SPF_TEXT("\n  \"incomplete\": true,\n  \"incomplete_spans\": ["));
    for (uint32_t index = first; index; index = nnapi->gaps.items[index].next) {
        const spf_nn_gap *gap = &nnapi->gaps.items[index];
        spf_buffer_printf(out, "\n    {\"lacks\": \"%s\", \"name\": ", lacks[gap->kind]);
        if (gap->name)
            spf_json_add_name(out, spf_trace_string(nnapi->trace, gap->name));
        else
            spf_buffer_add(out, SPF_TEXT("null"));
        spf_buffer_printf(out, ", \"tid\": %" PRId64 ", \"ts_ns\": %" PRId64 "}%s",
                          nnapi->trace->threads.items[gap->thread].tid, gap->ts,
                          gap->next ? "," : "\n  ],");
    }
}

static void add_starting_mark(spf_buffer *out, const spf_nn_report *report, size_t run)
{
    spf_buffer heading = {0};
    spf_nn_add_heading(&heading, report, run);
    spf_buffer_add(out, SPF_TEXT("\n  \"starting_mark\": "));
    spf_json_add_string(out, spf_buffer_text(&heading), SPF_JSON_ESCAPED);
    spf_buffer_add_char(out, ',');
    out->failed |= heading.failed;
    spf_buffer_free(&heading);
}

void spf_nn_add_json(spf_buffer *out, const spf_nn_report *report, size_t run)
{
    const spf_nn_run *counts = &report->nnapi->runs.items[run];
    spf_nn_figures gathered;
    spf_nn_gather_figures(report, run, &gathered);
    const spf_nn_figures *figures = &gathered;

    spf_buffer_add(out, spf_text_of(run == 0 ? "[\n{" : ",\n{"));
    add_counts(out, counts);
    if (counts->first_gap)
        add_gaps(out, report->nnapi, counts->first_gap);
    add_times(out, SPF_TEXT("\n  \"self_times\": {"), figures->selves, figures->has_stages);
    add_starting_mark(out, report, run);
    add_shown(out, figures);
    add_times(out, SPF_TEXT("\n  \"times\": {"), figures->totals, figures->has_stages);
    spf_buffer_add(out, SPF_TEXT("\n  \"version\": 1\n}\n"));
    if (run + 1 == report->nnapi->runs.count)
        spf_buffer_add(out, SPF_TEXT("]\n"));
}
