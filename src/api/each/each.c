/* Files are taken in order and worked on at once; their rows and messages leave in order. */
#include "spanfold/each.h"

#include "analyzers/summary/summary.h"
#include "api/each/outputs.h"
#include "api/each/shares.h"
#include "api/target.h"
#include "base/budget.h"
#include "base/pipeline.h"
#include "base/sized.h"
#include "base/spare_memory.h"
#include "model/labelled_table.h"

/* Rows that wait for the output get this part of the memory, up to a fixed most. */
#define ROWS_PART 8
#define MOST_ROWS_MEMORY ((uint64_t)16 << 20)

typedef struct turn {
    spf_turn shown;
    spf_load_options load;
    spf_buffer output;
    spf_buffer notes;
    spf_spool *rows; /* these are for the shared output */
    spf_target *gatherer;
    spf_error failure;
} turn;

typedef struct run {
    spf_each_options options;
    spf_load_options load;
    spf_outputs outputs;
    spf_files *files;
    spf_share whole;
    spf_spare_memory spare;
    unsigned slots;
    turn *turns; /* by slot */
    size_t next;
    spf_each_result *result;

    spf_target *target; /* the shared one */
    spf_summary *summary;
    spf_spool *held; /* the columns, and the rows too if the format cannot take them in parts */
} run;

void spf_turn_note(const spf_turn *shown, const char *line)
{
    spf_buffer_printf(&((turn *)shown)->notes, "%s\n", line);
}

static uint64_t rows_memory(uint64_t memory)
{
    return SPF_MIN(memory / ROWS_PART + 1, MOST_ROWS_MEMORY);
}

static const char *label_for_rows(const run *self, const turn *now)
{
    return self->options.tables_name_their_file ? NULL : now->shown.file.label;
}

static spf_status take_file(void *context, unsigned slot, bool *is_last, spf_error *error)
{
    (void)error;
    run *self = context;
    turn *now = &self->turns[slot];
    size_t index = self->next++;
    spf_share share = spf_share_of(self->whole, self->files, index, self->slots);
    now->load = self->load;
    now->load.spare = &self->spare;
    now->load.threads = share.threads;
    now->load.memory = share.memory;
    now->load.progress = (spf_progress){0};
    now->load.watcher = (spf_watcher){0};
    now->shown = (spf_turn){.file = spf_files_at(self->files, index),
                            .index = index,
                            .count = spf_files_count(self->files),
                            .load = &now->load};
    now->notes.length = 0;
    *is_last = self->next == now->shown.count;
    return SPF_OK;
}

static spf_status open_target(const run *self, turn *now, spf_error *error)
{
    spf_turn *shown = &now->shown;
    if (self->outputs.is_shared) {
        now->rows = spf_spool_create(rows_memory(now->load.memory));
        if (!now->rows)
            return spf_fail_memory(error);
        SPF_TRY(spf_target_gather(now->rows, &now->gatherer, error));
        shown->target = now->gatherer;
        return SPF_OK;
    }
    SPF_TRY(spf_outputs_open(&self->outputs, spf_listed_at(self->files, shown->index),
                             now->load.threads, &now->output, &shown->target, error));
    shown->output = now->output.data;
    shown->target->label = label_for_rows(self, now);
    if (!self->outputs.split)
        return SPF_OK;
    return spf_outputs_open_parts(&self->outputs, shown->output, now->load.threads,
                                  shown->target->label, &shown->parts, error);
}

/* `status` is that of the work. */
static spf_status close_own_output(const spf_turn *shown, spf_status status, spf_error *error)
{
    if (status == SPF_OK && !shown->parts)
        return spf_target_commit(shown->target, error);
    spf_target_abandon(shown->target);
    if (status == SPF_OK)
        return spf_parts_commit(shown->parts, error);
    spf_parts_abandon(shown->parts);
    return status;
}

/* A failure is the file's, and waits for its turn to be told. */
static spf_status work_on_file(void *context, unsigned slot, spf_error *error)
{
    (void)error;
    const run *self = context;
    turn *now = &self->turns[slot];
    spf_set_error(&now->failure, SPF_ERR_FORMAT, "the work failed");
    spf_status status = open_target(self, now, &now->failure);
    if (status == SPF_OK)
        status = self->options.work(self->options.context, &now->shown, &now->failure);
    if (!now->rows)
        status = close_own_output(&now->shown, status, &now->failure);
    now->shown.parts = NULL;
    now->shown.target = NULL;
    now->failure.code = status;
    return SPF_OK;
}

static bool takes_parts(const spf_target *target)
{
    return target->writer == &spf_csv_writer || target->writer == &spf_jsonl_writer;
}

/* A slip in a column's name should not wait for every file to be read. */
static spf_status add_to_summary(run *self, const spf_table *rows, const char *label,
                                 spf_error *error)
{
    SPF_TRY(spf_summary_add(self->summary, rows, label, error));
    return spf_summary_choose(self->summary, &(spf_column_list){0}, &(spf_column_list){0}, error);
}

static spf_status pass_on_rows(run *self, const turn *now, spf_error *error)
{
    SPF_TRY(spf_target_add_damage(self->target, &now->gatherer->damage, error));
    spf_labelled_table labelled;
    spf_table *rows = &labelled.table;
    SPF_TRY(spf_label_table(&labelled, &now->rows->table, label_for_rows(self, now), error));
    if (self->summary)
        return add_to_summary(self, rows, now->shown.file.label, error);
    if (!takes_parts(self->target))
        return spf_spool_add_table(self->held, rows, error);
    rows->is_continuation = self->held->table.column_count > 0;
    SPF_TRY(spf_spool_match_columns(self->held, rows, error));
    return spf_write_table(self->target, rows, error);
}

static void drop_rows(turn *now)
{
    spf_target_abandon(now->gatherer);
    spf_spool_free(now->rows);
    now->gatherer = NULL;
    now->rows = NULL;
}

static void name_the_file(turn *now)
{
    const char *path = now->shown.file.path;
    spf_error cause = now->failure;
    spf_text rest = spf_text_of(cause.message);
    if (!spf_take_prefix(&rest, spf_text_of(path)) || !spf_starts_with(rest, SPF_TEXT(":")))
        spf_set_error(&now->failure, cause.code, "%s: %s", path, cause.message);
}

static spf_status finish_file(void *context, unsigned slot, spf_error *error)
{
    run *self = context;
    turn *now = &self->turns[slot];
    spf_status status = now->failure.code;
    if (status == SPF_ERR_USAGE || status == SPF_ERR_CANCELLED) {
        *error = now->failure;
        return status;
    }
    if (status != SPF_OK)
        name_the_file(now);
    else if (now->rows && now->rows->table.column_count)
        SPF_TRY(pass_on_rows(self, now, error));
    drop_rows(now);
    self->result->failures += status != SPF_OK;

    spf_buffer_add_char(&now->notes, '\0');
    if (now->notes.failed)
        return spf_fail_memory(error);
    const spf_each_options *options = &self->options;
    if (options->report && !options->report(options->context, &now->shown,
                                            status ? &now->failure : NULL, now->notes.data))
        return SPF_FAIL(error, SPF_ERR_CANCELLED, "cancelled");
    return SPF_OK;
}

static spf_status open_shared_output(run *self, spf_error *error)
{
    SPF_TRY(spf_target_open(&self->outputs.options, &self->target, error));
    uint64_t memory = rows_memory(self->whole.memory);
    if (!self->options.summary) {
        self->held = spf_spool_create(memory);
        return self->held ? SPF_OK : spf_fail_memory(error);
    }
    spf_summary_options options;
    SPF_TRY(SPF_ADOPT(&options, self->options.summary, error));
    options.memory = options.memory ? options.memory : self->whole.memory / ROWS_PART + 1;
    self->whole.memory -= self->whole.memory / ROWS_PART;
    return spf_summary_create(&options, &self->summary, error);
}

static spf_status close_shared_output(run *self, spf_error *error)
{
    if (self->summary)
        SPF_TRY(spf_write_summary(self->target, self->summary, error));
    else if (!takes_parts(self->target) && self->held->table.column_count)
        SPF_TRY(spf_write_table(self->target, &self->held->table, error));
    spf_target *target = self->target;
    self->target = NULL;
    return spf_target_commit(target, error);
}

static spf_status prepare(run *self, spf_error *error)
{
    spf_files_options files;
    SPF_TRY(SPF_ADOPT(&files, self->options.files, error));
    SPF_TRY(SPF_ADOPT_LOAD(&self->load, self->options.load, error));
    SPF_TRY(spf_outputs_start(&self->outputs, self->options.output, error));
    if (self->options.summary && !self->outputs.is_shared)
        return SPF_FAIL(error, SPF_ERR_USAGE, "a summary is one table; give it a file's name");
    self->outputs.split = self->options.split;
    if (self->outputs.split && self->outputs.is_shared)
        return SPF_FAIL(error, SPF_ERR_USAGE,
                        "parts need an output for each input, such as -o 'out/{}.csv'");
    SPF_TRY(spf_outputs_list_inputs(&self->outputs, &files, &self->files, error));
    self->result->files = spf_files_count(self->files);
    if (!self->result->files)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "there is no file to read");
    self->whole =
        (spf_share){spf_thread_count(self->load.threads), spf_memory_budget(self->load.memory)};
    return self->outputs.is_shared ? open_shared_output(self, error) : SPF_OK;
}

static spf_status run_all(run *self, spf_error *error)
{
    SPF_TRY(prepare(self, error));
    unsigned workers = spf_count_workers(self->whole, self->result->files);
    self->outputs.company.at_once = workers;
    self->turns = calloc(spf_pipeline_slots(workers), sizeof *self->turns);
    if (!self->turns)
        return spf_fail_memory(error);
    self->slots = spf_pipeline_slots(workers);
    spf_pipeline pipeline = {self, workers, take_file, work_on_file, finish_file};
    SPF_TRY(spf_pipeline_run(&pipeline, error));
    bool has_rows = self->target && self->result->failures < self->result->files;
    return has_rows ? close_shared_output(self, error) : SPF_OK;
}

spf_status spf_each(const spf_each_options *options, spf_each_result *result, spf_error *error)
{
    *result = (spf_each_result){0};
    run self = {.spare.lock = PTHREAD_MUTEX_INITIALIZER, .result = result};
    SPF_TRY(SPF_ADOPT(&self.options, options, error));
    spf_status status = run_all(&self, error);
    for (turn *now = self.turns; self.slots && now < self.turns + self.slots; now++) {
        spf_buffer_free(&now->output);
        spf_buffer_free(&now->notes);
        drop_rows(now);
    }
    free(self.turns);
    spf_spare_free(&self.spare);
    spf_spool_free(self.held);
    spf_summary_free(self.summary);
    spf_target_abandon(self.target);
    spf_files_free(self.files);
    spf_outputs_free(&self.outputs);
    return status;
}
