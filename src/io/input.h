/* A stream of bytes that can be looked into before it is consumed. One thread uses it at a time. */
#ifndef SPF_IO_INPUT_H
#define SPF_IO_INPUT_H

#include <stdint.h>

#include "base/meter.h"
#include "base/text.h"

typedef struct spf_input spf_input;

/* Where an input's bytes come from. */
typedef struct spf_byte_source {
    void *context;
    /*
     * Gives from 1 to `capacity` bytes, or none at the end. SPF_ERR_FORMAT means that the data is
     * cut or corrupt here: the input ends, with the message as its damage. It may come with the
     * last good bytes, counted in *length, which starts at 0. `capacity` is at least 4 KB.
     */
    spf_status (*read)(void *context, char *out, size_t capacity, size_t *length, spf_error *error);
    void (*close)(void *context); /* may be NULL */
} spf_byte_source;

/* It takes from the front of `rest`, which must outlast it. */
spf_byte_source spf_memory_source(spf_text *rest);

/* "-" is standard input. */
spf_status spf_input_open(const char *path, spf_input **input, spf_error *error);

/* The name is copied. The source is closed with the input, or at once if this fails. */
spf_status spf_input_create(const char *name, spf_byte_source source, spf_input **input,
                            spf_error *error);
void spf_input_close(spf_input *input);

/* Counts the bytes that come from its source, and ends with the meter's failure. */
void spf_input_watch(spf_input *input, spf_meter *meter);

/* For messages: the path, or "bundle.zip:member.txt". */
const char *spf_input_name(const spf_input *input);

/*
 * The next bytes, without consuming them: at least `wanted` unless the input ends or fails first,
 * and maybe more. They last until the next peek or read, and have SPF_SCAN_PADDING after them.
 */
spf_text spf_input_peek(spf_input *input, size_t wanted);

/* Decoders and readers tell a stream by this much of it, or by all of a shorter one. */
#define SPF_PROBE_SIZE ((size_t)64 * 1024)

/* A peek may give more than was asked, and what is found must not depend on that. */
static inline spf_text spf_peek_head(spf_input *input)
{
    spf_text head = spf_input_peek(input, SPF_PROBE_SIZE);
    head.length = SPF_MIN(head.length, SPF_PROBE_SIZE);
    return head;
}

/* Consumes bytes that the last peek gave. */
void spf_input_skip(spf_input *input, size_t count);

/* Consumes `capacity` bytes, or fewer only at the end or on failure. Large reads copy once. */
size_t spf_input_read(spf_input *input, char *out, size_t capacity);

/* The descriptor of the regular file whose bytes the input gives as they are, or else -1. */
int spf_input_descriptor(const spf_input *input);

/* After reading by that descriptor: fails if the file has shrunk since it was opened. */
spf_status spf_input_check_size(const spf_input *input, spf_error *error);

/* How many bytes have been consumed. */
uint64_t spf_input_offset(const spf_input *input);

/* Once the bytes have run out: whether that was a failure, which makes the whole job fail. */
spf_status spf_input_status(const spf_input *input, spf_error *error);

/* Once the bytes have run out: NULL, or in words why the data ended early. */
const char *spf_input_damage(const spf_input *input);

/* For a byte source whose own input has run out: that input's failure or damage, as its result. */
spf_status spf_input_pass_on_ending(const spf_input *input, spf_error *error);

#endif
