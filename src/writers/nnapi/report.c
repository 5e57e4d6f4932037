#include "writers/nnapi/report.h"

/* So that a block is about 256 KB. */
enum {
    TABLES_PER_BLOCK = 128,
    OBJECTS_PER_BLOCK = 32,
    DETAILS_PER_BLOCK = 8
};

typedef struct report_writer {
    spf_nn_report report;
    size_t runs_per_block;
    size_t next_run;
    size_t *first_runs; /* by slot */
} report_writer;

static bool plan_block(void *context, unsigned slot)
{
    report_writer *self = context;
    self->first_runs[slot] = self->next_run;
    self->next_run += self->runs_per_block;
    return self->next_run >= self->report.nnapi->runs.count;
}

static void format_block(void *context, unsigned slot, spf_buffer *out)
{
    const report_writer *self = context;
    size_t first = self->first_runs[slot];
    size_t end = SPF_MIN(first + self->runs_per_block, self->report.nnapi->runs.count);
    for (size_t run = first; run < end; run++)
        (self->report.style.json ? spf_nn_add_json : spf_nn_add_text)(out, &self->report, run);
}

static bool has_several_clients(const spf_ledger *ledger)
{
    for (size_t run = 1; run < ledger->runs.count; run++)
        if (ledger->runs.items[run].process != ledger->runs.items[0].process)
            return true;
    return false;
}

static size_t runs_per_block(spf_nnapi_style style)
{
    if (style.json)
        return OBJECTS_PER_BLOCK;
    return style.print_detail ? DETAILS_PER_BLOCK : TABLES_PER_BLOCK;
}

spf_status spf_nn_write_report(spf_output *output, const spf_nnapi *nnapi, spf_nnapi_style style,
                               spf_error *error)
{
    report_writer self = {.report = {.nnapi = nnapi,
                                     .style = style,
                                     .has_several_clients = has_several_clients(&nnapi->ledger)},
                          .runs_per_block = runs_per_block(style),
                          .first_runs = calloc(spf_output_slots(output), sizeof(size_t))};
    bool has_detail = style.print_detail && !style.json;
    spf_status status =
        self.first_runs && (!has_detail || spf_nn_prepare_detail(&self.report))
            ? spf_output_write_blocks(output, &(spf_blocks){&self, plan_block, format_block}, error)
            : spf_fail_memory(error);
    free(self.first_runs);
    spf_store_free(nnapi->trace->store, self.report.order);
    free(self.report.run_starts);
    return status;
}
