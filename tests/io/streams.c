#include "io/streams.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/buffer.h"

enum {
    GZIP_WINDOW = 15 + 16,
    ANY_WINDOW = 15 + 32,
    STEP = 100000
};

static SPF_ARRAY(char *) kept;

static spf_text keep(spf_buffer buffer)
{
    cr_assert(!buffer.failed && SPF_PUSH(kept, buffer.data));
    return spf_buffer_text(&buffer);
}

typedef struct memory {
    spf_text rest;
    size_t piece;
} memory;

static spf_status read_memory(void *context, char *out, size_t capacity, size_t *length,
                              spf_error *error)
{
    (void)error;
    memory *self = context;
    *length = SPF_MIN(self->rest.length, SPF_MIN(self->piece, capacity));
    memcpy(out, self->rest.data, *length);
    self->rest = spf_text_after(self->rest, *length);
    return SPF_OK;
}

spf_input *open_memory(spf_text bytes, size_t piece)
{
    memory *self = malloc(sizeof *self);
    if (!self)
        abort();
    *self = (memory){bytes, piece};
    spf_input *input;
    spf_error error;
    if (spf_input_create("in", (spf_byte_source){self, read_memory, free}, &input, &error))
        abort();
    return input;
}

spf_text sample_text(size_t size, uint64_t seed)
{
    spf_buffer text = {0};
    while (text.length < size)
        spf_buffer_printf(&text, "app-7 [000] 1.%06d: tracing_mark_write: B|7|step %d\n",
                          (int)random_below(&seed, 1000000), (int)random_below(&seed, 50));
    return keep(text);
}

spf_text joined(spf_text first, spf_text second)
{
    spf_buffer both = {0};
    spf_buffer_add(&both, first);
    spf_buffer_add(&both, second);
    return keep(both);
}

spf_text with_byte_flipped(spf_text bytes, size_t at)
{
    spf_text copy = joined(bytes, SPF_TEXT(""));
    ((char *)copy.data)[at] ^= 0x55;
    return copy;
}

static spf_text deflated(spf_text plain, int level, int window)
{
    z_stream stream = {.next_in = (const Bytef *)plain.data, .avail_in = plain.length};
    cr_assert_eq(deflateInit2(&stream, level, Z_DEFLATED, window, 8, Z_DEFAULT_STRATEGY), Z_OK);
    spf_buffer packed = {0};
    stream.avail_out = deflateBound(&stream, plain.length);
    stream.next_out = (Bytef *)spf_buffer_reserve(&packed, stream.avail_out);
    cr_assert_eq(deflate(&stream, Z_FINISH), Z_STREAM_END);
    packed.length = stream.total_out;
    deflateEnd(&stream);
    return keep(packed);
}

spf_text gzipped(spf_text plain)
{
    return deflated(plain, 6, GZIP_WINDOW);
}

spf_text zlibbed(spf_text plain, int level)
{
    return deflated(plain, level, MAX_WBITS);
}

spf_text zstded(spf_text plain)
{
    spf_buffer packed = {0};
    size_t room = ZSTD_compressBound(plain.length);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    packed.length =
        ZSTD_compress2(context, spf_buffer_reserve(&packed, room), room, plain.data, plain.length);
    ZSTD_freeCCtx(context);
    cr_assert(!ZSTD_isError(packed.length));
    return keep(packed);
}

spf_text inflated_by_zlib(spf_text packed)
{
    z_stream stream = {.next_in = (const Bytef *)packed.data, .avail_in = packed.length};
    cr_assert_eq(inflateInit2(&stream, ANY_WINDOW), Z_OK);
    spf_buffer plain = {0};
    for (int result = Z_OK; result == Z_OK; plain.length = stream.total_out) {
        stream.next_out = (Bytef *)spf_buffer_reserve(&plain, STEP);
        stream.avail_out = STEP;
        result = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    return keep(plain);
}

spf_text made_by(const char *line)
{
    shell_result result = run_shell("set -e; (%s) >.made", line);
    cr_assert_eq(result.status, 0, "%s: %s", line, result.err);
    return read_file(scratch_path(".made"));
}

static struct findings {
    spf_buffer bytes;
    spf_buffer names;
    spf_buffer damage;
} found;

static void note_damage(void *context, const char *name, const char *cause)
{
    (void)context;
    spf_buffer_printf(&found.damage, "%s: %s\n", name, cause);
}

static spf_status note_stream(void *context, spf_input *input, bool is_member, spf_error *error)
{
    (void)is_member;
    spf_buffer_printf(&found.names, "%s\n", spf_input_name(input));
    for (size_t length = STEP; length == STEP; found.bytes.length += length)
        length = spf_input_read(input, spf_buffer_reserve(&found.bytes, STEP), STEP);
    if (spf_input_damage(input))
        note_damage(context, spf_input_name(input), spf_input_damage(input));
    return spf_input_status(input, error);
}

unwrapped unwrap_in_pieces(spf_text bytes, size_t piece)
{
    found.bytes.length = found.names.length = found.damage.length = 0;
    unwrapped result = {0};
    spf_input *input = open_memory(bytes, piece);
    spf_unwrap_visitor visitor = {.stream = note_stream, .damage = note_damage};
    result.status = spf_unwrap(input, &visitor, &result.error);
    spf_input_close(input);
    spf_buffer_add_char(&found.names, '\0');
    spf_buffer_add_char(&found.damage, '\0');
    result.bytes = spf_buffer_text(&found.bytes);
    result.names = found.names.data;
    result.damage = found.damage.data;
    return result;
}

unwrapped unwrap_bytes(spf_text bytes)
{
    return unwrap_in_pieces(bytes, SIZE_MAX);
}

void expect_unwraps_to(spf_text wrapped, spf_text expected)
{
    const size_t pieces[] = {1, 4093, SIZE_MAX};
    for (size_t i = 0; i < SPF_COUNT(pieces); i++) {
        unwrapped result = unwrap_in_pieces(wrapped, pieces[i]);
        cr_expect_eq(result.status, SPF_OK, "%s", result.error.message);
        expect_text(result.damage, "");
        cr_expect(spf_text_equals(result.bytes, expected), "in pieces of %zu: %zu bytes for %zu",
                  pieces[i], result.bytes.length, expected.length);
    }
}
