#include "writers/writer.h"

#include "writers/blocks.h"
#include "writers/losses.h"
#include "writers/perfetto/parts.h"

/* Every block interns its strings afresh, so they are larger than other writers'. */
#define ROWS_PER_BLOCK 8192

static const spf_diagnostic_kind loss_kinds[SPF_PF_LOSS_COUNT] = {
    [SPF_PF_LOST_CPU] = {"cpu_left_out", SPF_WARNING,
                         "Perfetto takes at most 1024 CPUs, so kernel events of the others were "
                         "left out. Convert fewer machines at once."},
    [SPF_PF_LOST_EVENT] = {"event_left_out", SPF_WARNING,
                           "A Chrome event with no thread, or of a phase that Perfetto would "
                           "misread, was left out. Chrome JSON keeps it."},
    [SPF_PF_LOST_ARG] = {"arg_left_out", SPF_WARNING,
                         "An arg was left out, as Perfetto's form of its event has no such field."},
    [SPF_PF_DEEP_SPAN] = {"span_too_deep", SPF_NOTE,
                          "Perfetto stacks spans 512 deep, so it shows deeper ones on tracks of "
                          "their own."},
};

typedef struct body {
    spf_timeline timeline;
    spf_switch_chain chain;
    spf_pf_block *blocks; /* by slot */
} body;

static bool plan_block(void *context, unsigned slot)
{
    body *self = context;
    spf_pf_block *block = &self->blocks[slot];
    bool is_last = spf_timeline_next(&self->timeline, &block->stretch);
    block->failed |=
        !spf_switch_chain_next(&self->chain, &block->stretch, is_last, &block->switches);
    return is_last;
}

static void format_block(void *context, unsigned slot, spf_buffer *out)
{
    spf_pf_block_format(&((body *)context)->blocks[slot], out);
}

static void report_losses(spf_trace *trace, const spf_pf_block *blocks, unsigned slots)
{
    for (size_t loss = 0; loss < SPF_PF_LOSS_COUNT; loss++)
        for (unsigned slot = 0; slot < slots; slot++)
            spf_report_loss(trace, &loss_kinds[loss], blocks[slot].losses[loss]);
}

spf_status spf_pf_write_body(const spf_pf_plan *plan, spf_output *output, spf_error *error)
{
    unsigned slots = spf_output_slots(output);
    body self = {.timeline = {.trace = plan->trace, .rows = ROWS_PER_BLOCK, .output = output},
                 .chain = {.trace = plan->trace},
                 .blocks = calloc(slots, sizeof *self.blocks)};
    if (!self.blocks)
        return spf_fail_memory(error);
    for (unsigned slot = 0; slot < slots; slot++)
        self.blocks[slot].plan = plan;
    spf_blocks blocks = {.context = &self, .plan = plan_block, .format = format_block};
    spf_status status = spf_output_write_blocks(output, &blocks, error);
    report_losses(plan->trace, self.blocks, slots);

    for (unsigned slot = 0; slot < slots; slot++)
        spf_pf_block_free(&self.blocks[slot]);
    free(self.blocks);
    spf_switch_chain_free(&self.chain);
    spf_timeline_free(&self.timeline);
    return status;
}

static spf_status write_head(const spf_pf_plan *plan, spf_output *output, spf_error *error)
{
    spf_buffer head = {.store = plan->trace->store};
    size_t packet = spf_pb_open_packet(&head);
    spf_pb_uint(&head, PB_TRACE_PACKET_SEQUENCE_FLAGS, PB_SEQUENCE_CLEARED);
    spf_pf_add_all_clocks(plan, &head);
    spf_pb_close(&head, packet);
    spf_pf_add_descriptors(plan, &head);
    return spf_write_and_free(&head, output, error);
}

static spf_status write_trace(spf_trace *trace, spf_output *output, spf_error *error)
{
    spf_pf_plan plan;
    spf_status status = spf_pf_plan_make(&plan, trace, error);
    if (status == SPF_OK)
        status = write_head(&plan, output, error);
    if (status == SPF_OK)
        status = spf_pf_write_attachments(&plan, output, error);
    if (status == SPF_OK)
        status = spf_pf_write_body(&plan, output, error);
    spf_pf_plan_free(&plan);
    return status;
}

const spf_writer spf_perfetto_writer = {
    .name = "perfetto",
    .description = "Perfetto protobuf, for ui.perfetto.dev and trace_processor",
    .extensions = ".pftrace .perfetto-trace",
    .needs = SPF_NEED_ALL,
    .is_binary = true,
    .write_trace = write_trace,
};
