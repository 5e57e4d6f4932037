#include "writers/blocks.h"

#define BLOCK_WEIGHT ((size_t)2 << 20)
#define WEIGHT_OF_A_KEY 8

/* A prime, so that it does not keep step with a pattern in the rows. */
#define SAMPLE_STRIDE 61

/* Blocks are planned on one thread, so every row is weighed only if a sample is heavy. */
size_t spf_rows_in_block(spf_scale scale, size_t first, size_t count)
{
    size_t weight = 0;
    for (size_t i = 0; i < count && weight <= BLOCK_WEIGHT; i += SAMPLE_STRIDE)
        weight += scale.weigh(scale.context, first + i) * SPF_MIN(count - i, (size_t)SAMPLE_STRIDE);
    if (weight <= BLOCK_WEIGHT)
        return count;
    size_t taken = 0;
    for (weight = 0; taken < count && weight <= BLOCK_WEIGHT; taken++)
        weight += scale.weigh(scale.context, first + taken);
    return taken;
}

size_t spf_weigh_args(spf_args args, const spf_pool *strings)
{
    size_t weight = 0;
    for (spf_arg arg; spf_args_next(&args, strings, &arg);)
        weight += WEIGHT_OF_A_KEY + arg.text.length;
    return weight;
}

spf_status spf_write_buffer(const spf_buffer *buffer, spf_output *output, spf_error *error)
{
    spf_status status = buffer->failed ? spf_fail_memory(error) : SPF_OK;
    for (size_t done = 0; status == SPF_OK && done < buffer->length; done += SPF_SEGMENT_SIZE) {
        spf_text piece = {buffer->data + done, SPF_MIN(buffer->length - done, SPF_SEGMENT_SIZE)};
        status = spf_output_write(output, piece, error);
        spf_store_relieve(buffer->store);
    }
    return status;
}

spf_status spf_write_and_free(spf_buffer *buffer, spf_output *output, spf_error *error)
{
    spf_status status = spf_write_buffer(buffer, output, error);
    spf_buffer_free(buffer);
    return status;
}
