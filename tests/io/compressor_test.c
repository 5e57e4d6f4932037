#include "io/compressor.h"

#include <sys/mman.h>
#include <zlib.h>

#include "support/support.h"

static void expect_round_trip(spf_text plain, spf_buffer *packed)
{
    spf_buffer_add(packed, SPF_DEFLATE_END);
    char *unpacked = malloc(plain.length);
    z_stream stream = {.next_in = (Bytef *)packed->data,
                       .avail_in = (uInt)packed->length,
                       .next_out = (Bytef *)unpacked,
                       .avail_out = (uInt)plain.length};
    cr_assert_eq(inflateInit2(&stream, -MAX_WBITS), Z_OK);
    cr_expect_eq(inflate(&stream, Z_FINISH), Z_STREAM_END, "%zu bytes", plain.length);
    cr_expect(spf_text_equals((spf_text){unpacked, stream.total_out}, plain));
    inflateEnd(&stream);
    free(unpacked);
}

Test(compressor, a_block_unpacks_and_owes_nothing_to_earlier_ones)
{
    uint64_t seed = 1;
    spf_compressor used = {0};
    for (int i = 0; i < 300; i++) {
        size_t length = 1 + random_below(&seed, (size_t)1 << i % 20);
        char *plain = malloc(length);
        for (size_t at = 0; at < length; at++)
            plain[at] = (char)random_below(&seed, i % 3 ? 4 : 256);
        spf_compressor fresh = {0};
        spf_compress_deflate(&fresh, (spf_text){plain, length});
        spf_compress_deflate(&used, (spf_text){plain, length});
        cr_expect(spf_text_equals(spf_buffer_text(&fresh.packed), spf_buffer_text(&used.packed)));
        expect_round_trip((spf_text){plain, length}, &used.packed);
        spf_compressor_free(&fresh);
        free(plain);
    }
    spf_compressor_free(&used);
}

Test(compressor, the_bytes_do_not_depend_on_where_its_memory_is)
{
    const size_t pitch = 1 << 16;
    const size_t places = 1 << 14;
    size_t size = pitch * (places + 16);
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    cr_assert_neq(memory, MAP_FAILED);
    spf_text plain = SPF_TEXT("frame_present,timestamp:1700000000016000000,frame_time:16000000\n"
                              "frame_present,timestamp:1700000000033000000,frame_time:17000000\n");
    plain = spf_text_of(format("%s%s%0400d%s", plain.data, plain.data + 7, 0, plain.data + 2));
    spf_compressor first = {0};
    spf_compress_deflate(&first, plain);
    spf_compressor moved = {0};
    size_t differing = 0;
    for (size_t i = 0; i < places; i++) {
        moved.deflater = (struct spf_deflater *)(memory + i * pitch);
        spf_compress_deflate(&moved, plain);
        differing +=
            !spf_text_equals(spf_buffer_text(&first.packed), spf_buffer_text(&moved.packed));
        if (i % 256 == 0)
            madvise(memory, size, MADV_DONTNEED);
    }
    cr_expect_eq(differing, 0, "%zu differ", differing);
    moved.deflater = NULL;
    spf_compressor_free(&moved);
    spf_compressor_free(&first);
    munmap(memory, size);
}
