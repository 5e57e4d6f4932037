/*
 * Only writing a part tells its size, so a part is a draft until it is known to fit. The last part
 * says how many rows to try, and most first drafts are kept.
 */
#include "api/parts.h"

#include <inttypes.h>
#include <stdio.h>

#include "api/target.h"
#include "base/sized.h"
#include "model/splitter.h"
#include "model/table.h"
#include "model/tables.h"

/* Shares of the limit. */
#define AIM 0.93
#define FULL 0.75
#define FULL_BEFORE_A_SPIKE 0.5
#define HOPELESS 2.0
#define CRAMPED 0.75

#define BEARABLE_REPEATED_BYTES 256e6

enum {
    FIRST_BYTES_PER_ROW = 400,
    MOST_GROWTH = 32,
    MOST_DRAFTS = 12,
    PARTS_PER_CHECK = 32,
};

static const spf_diagnostic_kind part_too_large = {
    "part_too_large", SPF_WARNING,
    "A part is over the size, as the events of one moment, with the spans, counters and names that "
    "reach it, take more. Give a larger size, compress, or leave things out with --drop."};

static const spf_diagnostic_kind flow_between_parts = {
    "flow_between_parts", SPF_WARNING, "An arrow whose two spans share no part was left out."};

typedef struct part_facts {
    int64_t start; /* from the trace's */
    int64_t duration;
    uint64_t bytes;
} part_facts;

struct spf_parts {
    spf_target_options target;
    spf_split_options split;
    const char *label;
    spf_part_files files;
    SPF_ARRAY(part_facts) written;
    spf_error failure; /* of the write, which also fails the commit */
};

typedef struct draft {
    spf_target *target; /* NULL for none, or once it is known to be too large */
    int64_t end;
    size_t rows; /* beyond those of earlier parts */
    uint64_t bytes;
    size_t new_flows;
    spf_tallies diagnostics;
} draft;

typedef struct splitting {
    spf_parts *parts;
    const spf_view_info *view; /* NULL for the trace itself */
    bool with_args;
    spf_splitter splitter;
    size_t row_count;
    size_t rows_done;
    size_t rows_at_check;
    size_t flows_done;
    uint64_t bytes_done;
    double rows_to_try;
    bool was_too_large;

    /* Of the draft being written. */
    size_t rows;
    double most_bytes; /* past which it is given up; 0 for no bound */
    bool was_given_up;
    uint64_t bytes_told; /* these two never go back when a draft is thrown away */
    double share_told;
} splitting;

static spf_status check_no_input(void *context, const char *path, spf_error *error)
{
    spf_target_options options = *(const spf_target_options *)context;
    options.path = path;
    return spf_protect_inputs(&options, error);
}

spf_status spf_parts_open_among(const spf_target_options *target, const spf_split_options *split,
                                const spf_part_company *company, const char *label,
                                spf_parts **parts, spf_error *error)
{
    spf_parts own = {.label = label, .failure = {SPF_ERR_USAGE, "no part was written"}};
    SPF_TRY(SPF_ADOPT_TARGET(&own.target, target, error));
    SPF_TRY(SPF_ADOPT(&own.split, split, error));
    if (own.split.longest_ns < 0 || (!own.split.longest_ns && !own.split.most_bytes))
        return SPF_FAIL(error, SPF_ERR_USAGE, "parts need a size or a duration above 0");
    spf_parts *self = malloc(sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    *self = own;
    spf_status status = spf_part_files_start(&self->files, own.target.path, company, check_no_input,
                                             &own.target, error);
    if (status == SPF_OK)
        *parts = self;
    else
        spf_parts_abandon(self);
    return status;
}

spf_status spf_parts_open(const spf_target_options *target, const spf_split_options *split,
                          spf_parts **parts, spf_error *error)
{
    return spf_parts_open_among(target, split, NULL, NULL, parts, error);
}

static bool follow_bytes(void *context, uint64_t done, uint64_t total)
{
    splitting *self = context;
    spf_progress caller = self->parts->target.progress;
    if (caller.report && !caller.report(caller.context, self->bytes_told, total))
        return false;
    self->was_given_up = self->most_bytes > 0 && (double)done > self->most_bytes;
    return !self->was_given_up;
}

static void follow_share(void *context, spf_stage stage, uint64_t bytes, double share)
{
    splitting *self = context;
    double rows = (double)self->rows_done + (double)self->rows * SPF_MAX(share, 0.0);
    self->share_told = SPF_MAX(self->share_told, rows / (double)SPF_MAX(self->row_count, 1U));
    self->bytes_told = SPF_MAX(self->bytes_told, self->bytes_done + bytes);
    spf_watcher caller = self->parts->target.watcher;
    if (caller.report)
        caller.report(caller.context, stage, self->bytes_told, self->share_told);
}

static void discard(draft *unwanted)
{
    spf_target_abandon(unwanted->target);
    unwanted->target = NULL;
    spf_tallies_free(&unwanted->diagnostics);
}

static spf_status write_content(const splitting *self, spf_target *target, spf_error *error)
{
    spf_trace *part = self->splitter.part;
    if (!self->view)
        return spf_write_trace(target, part, error);
    spf_table *table;
    SPF_TRY((target->label ? spf_trace_full_view : spf_trace_view)(part, self->view,
                                                                   self->with_args, &table, error));
    spf_status status = spf_write_table(target, table, error);
    spf_table_free(table);
    SPF_TRY(status);
    SPF_TRY(spf_target_note_damage(target, self->splitter.whole, error));
    return spf_target_warn(target, error);
}

static void pass_back(spf_trace *whole, const spf_tallies *tallies)
{
    for (size_t i = 0; i < tallies->count; i++) {
        const spf_tally *tally = &tallies->items[i];
        spf_trace_report(whole, tally->kind, spf_text_of(tally->detail), tally->count,
                         tally->place);
    }
}

/* On failure there is nothing to discard. */
static spf_status write_draft(splitting *self, int64_t end, double most_bytes, draft *made,
                              spf_error *error)
{
    spf_splitter *splitter = &self->splitter;
    spf_parts *parts = self->parts;
    self->rows = spf_splitter_rows_before(splitter, end) - self->rows_done;
    self->most_bytes = most_bytes;
    self->was_given_up = false;
    *made = (draft){.end = end, .rows = self->rows};
    SPF_TRY(spf_splitter_fill(splitter, end, error));
    made->new_flows = splitter->new_flows;

    spf_target_options options = parts->target;
    options.path = spf_part_name(&parts->files, parts->written.count + 1);
    options.progress = (spf_progress){follow_bytes, self};
    options.watcher = (spf_watcher){follow_share, self};
    if (!options.path)
        return spf_fail_memory(error);
    SPF_TRY(spf_target_open(&options, &made->target, error));
    made->target->label = parts->label;
    spf_status status = write_content(self, made->target, error);
    if (status == SPF_OK)
        status = spf_output_finish(made->target->output, &made->bytes, error);
    made->diagnostics = splitter->part->diagnostics;
    splitter->part->diagnostics = (spf_tallies){0};
    if (status != SPF_OK)
        discard(made);
    if (!self->was_given_up)
        return status;
    made->bytes = (uint64_t)(2 * most_bytes);
    return SPF_OK;
}

/* The drafts on either side of the limit. One with no bytes is yet to be found. */
typedef struct bracket {
    draft fits;
    draft spills;
    double limit;
    unsigned drafts;
} bracket;

static double scaled_rows(const draft *from, double limit)
{
    double factor = AIM * limit / (double)SPF_MAX(from->bytes, 1U);
    return (double)from->rows * SPF_MIN(factor, (double)MOST_GROWTH);
}

static double next_guess(const bracket *known)
{
    const draft *low = &known->fits;
    const draft *high = &known->spills;
    if (!high->bytes)
        return SPF_MAX(scaled_rows(low, known->limit), 1.25 * (double)low->rows);
    if (!low->target)
        return SPF_MIN(scaled_rows(high, known->limit),
                       (double)high->rows / (known->drafts > 1 ? 2 : 1));
    double way = (AIM * known->limit - (double)low->bytes) / (double)(high->bytes - low->bytes);
    return (double)low->rows + SPF_MIN(SPF_MAX(way, 0.25), 0.75) * (double)(high->rows - low->rows);
}

static bool is_settled(const bracket *known, int64_t latest_end)
{
    bool has_spike = known->spills.bytes && known->drafts > 2;
    double enough = (has_spike ? FULL_BEFORE_A_SPIKE : FULL) * known->limit;
    return known->fits.target &&
           (known->fits.end == latest_end || (double)known->fits.bytes >= enough ||
            (known->spills.bytes && known->drafts >= MOST_DRAFTS));
}

/* An end that takes in the moment of the first row at `ts` or later. */
static int64_t end_after(const splitting *self, int64_t ts)
{
    int64_t moment = spf_splitter_next_time(&self->splitter, ts);
    return moment == INT64_MAX ? moment : spf_splitter_next_time(&self->splitter, moment + 1);
}

static spf_status report_too_large(const splitting *self, uint64_t bytes, spf_error *error)
{
    const spf_parts *parts = self->parts;
    char detail[80];
    (void)snprintf(detail, sizeof detail, "part %zu needs %" PRIu64 " bytes",
                   parts->written.count + 1, bytes);
    if (parts->split.is_strict)
        return SPF_FAIL(error, SPF_ERR_LIMIT, "%s: %s. %s", parts->target.path, detail,
                        part_too_large.help);
    spf_trace_report(self->splitter.whole, &part_too_large, spf_text_of(detail), 1, SPF_NOWHERE);
    return SPF_OK;
}

/*
 * Where not even one moment fits, that moment is a part alone. If the next does not fit either, the
 * cause is in every part, so they grow to twice the least: else the output would have no bound.
 */
static spf_status find_end(splitting *self, int64_t latest_end, bracket *known, spf_error *error)
{
    int64_t least_end = SPF_MIN(end_after(self, self->splitter.window.start), latest_end);
    bool was_too_large = self->was_too_large;
    self->was_too_large = false;
    for (double rows = was_too_large ? 0 : self->rows_to_try; !is_settled(known, latest_end);) {
        size_t row = self->rows_done + (size_t)SPF_MIN(rows, (double)self->row_count);
        int64_t end = spf_splitter_time_of_row(&self->splitter, row);
        end = SPF_MAX(end, known->fits.target ? end_after(self, known->fits.end) : least_end);
        end = SPF_MIN(end, latest_end);
        if (known->fits.target && known->spills.bytes && end >= known->spills.end)
            break;
        draft made;
        SPF_TRY(
            write_draft(self, end, end > least_end ? HOPELESS * known->limit : 0, &made, error));
        known->drafts++;
        bool fits = (double)made.bytes <= known->limit;
        if (!fits && end > least_end) {
            discard(&made);
            known->spills = made;
        } else {
            discard(&known->fits);
            known->fits = made;
        }
        if (!fits && end == least_end) {
            self->was_too_large = true;
            SPF_TRY(report_too_large(self, made.bytes, error));
            if (!was_too_large)
                return SPF_OK;
            known->limit = 2 * (double)made.bytes;
        }
        rows = was_too_large && known->drafts == 1 ? self->rows_to_try : next_guess(known);
    }
    double rows = (double)known->fits.rows;
    self->rows_to_try = SPF_MIN(SPF_MAX(scaled_rows(&known->fits, known->limit), rows), 4 * rows);
    return SPF_OK;
}

static spf_status keep(splitting *self, draft *kept, spf_error *error)
{
    spf_trace *whole = self->splitter.whole;
    int64_t start = SPF_MAX(self->splitter.window.start, whole->start);
    int64_t end = SPF_MAX(SPF_MIN(kept->end, whole->end), start);
    if (!SPF_PUSH(self->parts->written,
                  (part_facts){start - whole->start, end - start, kept->bytes}))
        return spf_fail_memory(error);
    pass_back(whole, &kept->diagnostics);
    self->rows_done += kept->rows;
    self->flows_done += kept->new_flows;
    self->bytes_done += kept->bytes;
    spf_output *output = kept->target->output;
    kept->target->output = NULL;
    return spf_part_files_add(&self->parts->files, output, error);
}

static spf_status write_part(splitting *self, int64_t latest_end, int64_t *end, spf_error *error)
{
    bracket known = {.limit = (double)self->parts->split.most_bytes};
    spf_status status = known.limit > 0 ? find_end(self, latest_end, &known, error)
                                        : write_draft(self, latest_end, 0, &known.fits, error);
    if (status == SPF_OK)
        status = keep(self, &known.fits, error);
    *end = known.fits.end;
    discard(&known.fits);
    return status;
}

typedef struct period {
    int64_t start;
    int64_t end;
} period;

/* Periods count from the trace's start. Without a duration, there is one. */
static period period_of(const splitting *self, int64_t ts)
{
    int64_t length = self->parts->split.longest_ns;
    int64_t origin = self->splitter.whole->start;
    if (!length || ts == INT64_MAX)
        return (period){origin, INT64_MAX};
    period found = {ts <= origin ? origin : ts - (ts - origin) % length, 0};
    /* What happens just as the trace ends does not need a part of its own. */
    if (__builtin_add_overflow(found.start, length, &found.end) ||
        found.end >= self->splitter.whole->end)
        found.end = INT64_MAX;
    return found;
}

static spf_status fail_too_many(const splitting *self, spf_error *error)
{
    return SPF_FAIL(error, SPF_ERR_LIMIT, "%s: there would be more than %d parts; make them larger",
                    self->parts->target.path, SPF_MAX_PARTS);
}

static spf_status check_period_count(const splitting *self, spf_error *error)
{
    int64_t ts = spf_splitter_next_time(&self->splitter, INT64_MIN);
    for (size_t count = 0; ts != INT64_MAX; count++) {
        if (count == SPF_MAX_PARTS)
            return fail_too_many(self, error);
        ts = spf_splitter_next_time(&self->splitter, period_of(self, ts).end);
    }
    return SPF_OK;
}

/*
 * Just above what a part keeps on entry, a size leaves so little room that parts never end. So now
 * and then a part is tried with no rows of its own, and the rest are reckoned from the latest.
 */
static spf_status check_room(splitting *self, spf_error *error)
{
    const spf_parts *parts = self->parts;
    uint64_t limit = parts->split.most_bytes;
    if (!limit || parts->written.count % PARTS_PER_CHECK)
        return SPF_OK;
    double rows = (double)SPF_MAX(self->rows_done - self->rows_at_check, 1U) / PARTS_PER_CHECK;
    double parts_left = (double)(self->row_count - self->rows_done) / rows;
    self->rows_at_check = self->rows_done;
    draft empty;
    SPF_TRY(write_draft(self, self->splitter.window.start, 0, &empty, error));
    discard(&empty);
    if ((double)empty.bytes < CRAMPED * (double)limit ||
        (double)empty.bytes * parts_left < BEARABLE_REPEATED_BYTES)
        return SPF_OK;
    return SPF_FAIL(error, SPF_ERR_LIMIT,
                    "%s: a part needs %" PRIu64 " bytes for the spans, counters and names that it "
                    "keeps on entry, so there would be about %.0f parts; give a size of several "
                    "times that, compress, or use --drop",
                    parts->target.path, empty.bytes, (double)parts->written.count + parts_left);
}

static spf_status write_parts(splitting *self, spf_error *error)
{
    spf_splitter *splitter = &self->splitter;
    SPF_TRY(check_period_count(self, error));
    self->row_count = spf_splitter_rows_before(splitter, INT64_MAX);
    for (int64_t next = spf_splitter_next_time(splitter, INT64_MIN);;) {
        int64_t end;
        SPF_TRY(write_part(self, period_of(self, next).end, &end, error));
        next = spf_splitter_next_time(splitter, end);
        if (next == INT64_MAX)
            break;
        if (self->parts->written.count == SPF_MAX_PARTS)
            return fail_too_many(self, error);
        SPF_TRY(spf_splitter_advance(splitter, SPF_MAX(end, period_of(self, next).start), error));
        SPF_TRY(check_room(self, error));
    }
    size_t flows_lost = splitter->whole->flows.count - self->flows_done;
    spf_trace_report(splitter->whole, &flow_between_parts, SPF_NO_DETAIL, flows_lost, SPF_NOWHERE);
    return spf_store_status(splitter->whole->store, error);
}

spf_status spf_parts_write_view(spf_parts *parts, spf_trace *trace, const spf_view_info *view,
                                bool with_args, spf_error *error)
{
    if (parts->written.count)
        return SPF_FAIL(error, SPF_ERR_USAGE, "these parts have been written already");
    const spf_writer *writer;
    SPF_TRY(spf_target_choose(&parts->target, &writer, error));
    splitting self = {.parts = parts,
                      .view = view,
                      .with_args = with_args,
                      .rows_to_try = (double)parts->split.most_bytes / FIRST_BYTES_PER_ROW};
    spf_status status =
        spf_splitter_start(&self.splitter, trace, writer == &spf_perfetto_writer, error);
    if (status == SPF_OK)
        status = write_parts(&self, error);
    spf_splitter_free(&self.splitter);
    parts->failure = status == SPF_OK ? (spf_error){0} : *error;
    return status;
}

spf_status spf_parts_write_trace(spf_parts *parts, spf_trace *trace, spf_error *error)
{
    return spf_parts_write_view(parts, trace, NULL, false, error);
}

spf_status spf_parts_table(const spf_parts *parts, spf_table **table, spf_error *error)
{
    static const spf_column columns[] = {{"start_ns", SPF_COLUMN_DURATION},
                                         {"duration_ns", SPF_COLUMN_DURATION},
                                         {"bytes", SPF_COLUMN_INTEGER},
                                         {"file", SPF_COLUMN_TEXT}};
    spf_table_builder builder = {.columns = columns, .column_count = SPF_COUNT(columns)};
    spf_part_files names = parts->files;
    names.name = (spf_buffer){0};
    for (size_t i = 0; i < parts->written.count; i++) {
        const part_facts *part = &parts->written.items[i];
        spf_cell cells[] = {spf_integer_cell(part->start), spf_integer_cell(part->duration),
                            spf_integer_cell((int64_t)part->bytes),
                            spf_string_cell(spf_part_name(&names, i + 1))};
        spf_table_add_row(&builder, cells);
    }
    builder.failed |= names.name.failed;
    spf_buffer_free(&names.name);
    return spf_table_finish(&builder, table, error);
}

spf_status spf_parts_commit(spf_parts *parts, spf_error *error)
{
    spf_status status = parts->failure.code;
    if (status == SPF_OK)
        status = spf_part_files_commit(&parts->files, error);
    else
        *error = parts->failure;
    spf_parts_abandon(parts);
    return status;
}

void spf_parts_abandon(spf_parts *parts)
{
    if (!parts)
        return;
    spf_part_files_free(&parts->files);
    SPF_FREE(parts->written);
    free(parts);
}
