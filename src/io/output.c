#include "io/output.h"

#include "base/meter.h"
#include "base/pipeline.h"
#include "io/compressor.h"
#include "io/destination.h"
#include "io/terminal.h"

enum {
    BLOCK_SIZE = 256 * 1024,
    CACHE_LINE = 64,
};

/* Formatting updates `plain` all the time, so no two blocks share a cache line. */
typedef struct block {
    _Alignas(CACHE_LINE) spf_buffer plain;
    spf_compressor compressor;
} block;

struct spf_output {
    spf_destination *destination;
    spf_compression compression;
    unsigned threads;
    bool has_begun;
    bool is_finished;
    bool is_terminal;
    spf_terminal terminal;
    spf_gzip_frame gzip;
    uint64_t size;
    spf_meter meter;
    size_t rows_expected;
    _Atomic size_t rows_done;
    spf_error failure;
    const spf_blocks *body; /* while one is being written */
    block blocks[];         /* by slot; between bodies, the first gathers small writes */
};

static spf_output *create(spf_compression compression, unsigned threads)
{
    size_t size = sizeof(spf_output) + spf_pipeline_slots(threads) * sizeof(block);
    spf_output *self = aligned_alloc(CACHE_LINE, size);
    if (self) {
        memset(self, 0, size);
        self->compression = compression;
        self->threads = threads;
    }
    return self;
}

spf_status spf_output_open_refusing(const char *reason, spf_output **output, spf_error *error)
{
    *output = create(SPF_COMPRESS_NONE, 1);
    if (!*output)
        return spf_fail_memory(error);
    spf_set_error(&(*output)->failure, SPF_ERR_USAGE, "%s", reason);
    return SPF_OK;
}

spf_status spf_output_open(const char *path, spf_compression compression, unsigned threads,
                           spf_output **output, spf_error *error)
{
    *output = NULL;
    spf_output *self = create(compression, spf_thread_count(threads));
    if (!self)
        return spf_fail_memory(error);
    spf_status status = spf_destination_open(path, &self->destination, error);
    if (status != SPF_OK) {
        free(self);
        return status;
    }
    self->is_terminal = spf_destination_is_terminal(self->destination);
    *output = self;
    return SPF_OK;
}

void spf_output_watch(spf_output *output, spf_progress progress, spf_watcher watcher)
{
    output->meter =
        (spf_meter){.progress = progress, .watcher = watcher, .stage = SPF_STAGE_WRITING};
}

void spf_output_expect_rows(spf_output *output, size_t count)
{
    output->rows_expected = count;
    output->rows_done = 0;
}

void spf_output_count_rows(spf_output *output, size_t count)
{
    output->rows_done += count;
}

spf_status spf_output_hold_back(spf_output *output, spf_error *error)
{
    return spf_destination_hold_back(output->destination, error);
}

spf_status spf_output_status(const spf_output *output, spf_error *error)
{
    if (output->failure.code != SPF_OK)
        *error = output->failure;
    return output->failure.code;
}

bool spf_output_is_terminal(const spf_output *output)
{
    return output->is_terminal;
}

unsigned spf_output_slots(const spf_output *output)
{
    return spf_pipeline_slots(output->threads);
}

static spf_status put(spf_output *self, spf_text bytes, spf_error *error)
{
    self->size += bytes.length;
    return spf_destination_write(self->destination, bytes, error);
}

static spf_status compress_block(const spf_output *self, block *item, spf_error *error)
{
    if (self->compression == SPF_COMPRESS_GZIP)
        spf_compress_deflate(&item->compressor, spf_buffer_text(&item->plain));
    else if (self->compression == SPF_COMPRESS_ZSTD)
        spf_compress_zstd(&item->compressor, spf_buffer_text(&item->plain));
    return item->plain.failed || item->compressor.packed.failed ? spf_fail_memory(error) : SPF_OK;
}

static spf_status show_on_terminal(spf_output *self, spf_text text, spf_error *error)
{
    spf_buffer shown = {0};
    spf_terminal_show(&self->terminal, text, &shown);
    spf_status status =
        shown.failed ? spf_fail_memory(error) : put(self, spf_buffer_text(&shown), error);
    spf_buffer_free(&shown);
    return status;
}

static spf_status emit_block(spf_output *self, block *item, spf_error *error)
{
    spf_text bytes = spf_buffer_text(&item->plain);
    item->plain.length = 0;
    if (bytes.length == 0 && self->has_begun)
        return SPF_OK;
    if (self->compression == SPF_COMPRESS_GZIP) {
        if (!self->has_begun)
            SPF_TRY(put(self, spf_gzip_header(), error));
        spf_gzip_count(&self->gzip, bytes);
    }
    self->has_begun = true;
    if (self->compression != SPF_COMPRESS_NONE)
        bytes = spf_buffer_text(&item->compressor.packed);
    if (self->rows_expected)
        self->meter.share = SPF_MIN((double)self->rows_done / (double)self->rows_expected, 1.0);
    SPF_TRY(spf_meter_advance(&self->meter, bytes.length, error));
    if (self->is_terminal)
        return show_on_terminal(self, bytes, error);
    return put(self, bytes, error);
}

static spf_status flush_small_writes(spf_output *self, spf_error *error)
{
    SPF_TRY(compress_block(self, &self->blocks[0], error));
    return emit_block(self, &self->blocks[0], error);
}

spf_status spf_output_write(spf_output *output, spf_text bytes, spf_error *error)
{
    spf_buffer *gathered = &output->blocks[0].plain;
    while (bytes.length > 0 && output->failure.code == SPF_OK) {
        size_t count = SPF_MIN(bytes.length, BLOCK_SIZE - gathered->length);
        spf_buffer_add(gathered, (spf_text){bytes.data, count});
        bytes = spf_text_after(bytes, count);
        if (gathered->length == BLOCK_SIZE || gathered->failed)
            output->failure.code = flush_small_writes(output, &output->failure);
    }
    return spf_output_status(output, error);
}

static spf_status plan_block(void *context, unsigned slot, bool *is_last, spf_error *error)
{
    (void)error;
    const spf_output *self = context;
    *is_last = self->body->plan(self->body->context, slot);
    return SPF_OK;
}

static spf_status format_block(void *context, unsigned slot, spf_error *error)
{
    spf_output *self = context;
    self->body->format(self->body->context, slot, &self->blocks[slot].plain);
    return compress_block(self, &self->blocks[slot], error);
}

static spf_status write_block(void *context, unsigned slot, spf_error *error)
{
    spf_output *self = context;
    return emit_block(self, &self->blocks[slot], error);
}

spf_status spf_output_write_blocks(spf_output *output, const spf_blocks *blocks, spf_error *error)
{
    if (output->blocks[0].plain.length > 0 && output->failure.code == SPF_OK)
        output->failure.code = flush_small_writes(output, &output->failure);
    SPF_TRY(spf_output_status(output, error));
    output->body = blocks;
    spf_pipeline pipeline = {output, output->threads, plan_block, format_block, write_block};
    output->failure.code = spf_pipeline_run(&pipeline, &output->failure);
    return spf_output_status(output, error);
}

static void free_blocks(spf_output *self)
{
    for (unsigned slot = 0; slot < spf_output_slots(self); slot++) {
        spf_buffer_free(&self->blocks[slot].plain);
        spf_compressor_free(&self->blocks[slot].compressor);
        self->blocks[slot] = (block){0};
    }
}

static spf_status complete(spf_output *self, spf_error *error)
{
    if (self->is_finished)
        return SPF_OK;
    SPF_TRY(spf_output_status(self, error));
    SPF_TRY(flush_small_writes(self, error));
    if (self->compression == SPF_COMPRESS_GZIP)
        SPF_TRY(put(self, spf_gzip_trailer(&self->gzip), error));
    if (self->terminal.held_count)
        SPF_TRY(put(self, SPF_TEXT("?"), error));
    self->is_finished = true;
    return SPF_OK;
}

spf_status spf_output_finish(spf_output *output, uint64_t *size, spf_error *error)
{
    SPF_TRY(complete(output, error));
    free_blocks(output);
    *size = output->size;
    return spf_destination_trim(output->destination, error);
}

spf_status spf_output_commit(spf_output *output, spf_error *error)
{
    spf_status status = complete(output, error);
    if (status == SPF_OK)
        status = spf_destination_commit(output->destination, error);
    spf_output_abandon(output);
    return status;
}

void spf_output_abandon(spf_output *output)
{
    if (!output)
        return;
    free_blocks(output);
    spf_destination_close(output->destination);
    free(output);
}
