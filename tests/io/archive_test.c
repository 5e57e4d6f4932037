#include "io/streams.h"

static spf_text a, b, c;

static void make_files(void)
{
    a = sample_text(3000, 1);
    b = sample_text(300000, 2);
    c = sample_text(2000, 3);
    write_scratch("a", a);
    write_scratch("b", b);
    write_scratch("c", c);
}

TestSuite(archive, .init = make_files);

/* Where the header that names a member has that name. */
static size_t offset_of(spf_text archive, spf_text name)
{
    const char *found = spf_text_find(archive, name);
    cr_assert_not_null(found);
    return (size_t)(found - archive.data);
}

Test(archive, every_kind_gives_its_files_in_order)
{
    const char *makers[] = {
        "tar c --format=gnu a b c",
        "tar c --format=pax a b c",
        "tar c --format=v7 a b c",
        "tar cz a b c",
        "tar c a; tar c b c",
        "zip -q x.zip a b c; cat x.zip",
        "zip -q - a b c | cat",    /* with data descriptors */
        "zip -q -0 - a b c | cat", /* stored, too */
        "zip -q -fz y.zip a b c; cat y.zip",
    };
    for (size_t i = 0; i < SPF_COUNT(makers); i++) {
        spf_text archive = made_by(makers[i]);
        expect_unwraps_to(archive, joined(joined(a, b), c));
        expect_text(unwrap_bytes(archive).names, "in:a\nin:b\nin:c\n");
    }
}

Test(archive, archives_and_compression_nest)
{
    spf_text archive = made_by("gzip a; zip -q in.zip a.gz b; tar c in.zip c | zstd");
    expect_unwraps_to(archive, joined(joined(a, b), c));
    expect_text(unwrap_bytes(archive).names, "in:in.zip:a.gz\nin:in.zip:b\nin:c\n");
}

Test(archive, folders_links_and_resource_forks_are_not_streams)
{
    made_by("mkdir -p d __MACOSX/d; mv a d; ln -s a d/soft; ln d/a hard; cp c __MACOSX/d/._a; "
            "cp c ._c");
    expect_text(unwrap_bytes(made_by("tar c d hard __MACOSX ._c")).names, "in:d/a\n");
    expect_text(unwrap_bytes(made_by("zip -q x.zip d d/a __MACOSX/d/._a; cat x.zip")).names,
                "in:d/a\n");
}

Test(archive, names_keep_their_letters)
{
    write_scratch("caf\xc3\xa9", a);
    expect_text(unwrap_bytes(made_by("tar c --format=pax caf*")).names, "in:caf\xc3\xa9\n");
    expect_text(unwrap_bytes(made_by("LC_ALL=C.UTF-8 zip -q - caf*")).names, "in:caf\xc3\xa9\n");
}

Test(archive, holes_in_a_sparse_file_are_zeros)
{
    spf_text whole = made_by("truncate -s 100000 a; cat c >>a; truncate -s 300000 a; cat a");
    expect_unwraps_to(made_by("tar cS a"), whole);
}

Test(archive, an_empty_zip_has_no_streams)
{
    unwrapped result = unwrap_bytes(SPF_TEXT("PK\5\6\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"));
    cr_expect_eq(result.status, SPF_OK);
    expect_text(result.names, "");
    expect_text(result.damage, "");
}

Test(archive, a_member_that_cannot_be_read_costs_only_itself)
{
    write_scratch("b.xz", SPF_TEXT("\xfd\x37zXZ\0\0\4"));
    unwrapped result =
        unwrap_bytes(made_by("zip -q -P word x.zip a; zip -q x.zip b.xz c; cat x.zip"));
    cr_expect(result.status == SPF_OK && spf_text_equals(result.bytes, c));
    expect_text(result.damage, "in:a: it is encrypted; unzip it first\n"
                               "in:b.xz: xz compression is not read; decompress it first\n");
}

static void expect_cuts_are_noticed(spf_text archive, size_t from, size_t to, size_t step)
{
    spf_text whole = joined(a, c);
    size_t most = 0;
    for (size_t length = from; length < to; length += step) {
        unwrapped result = unwrap_bytes((spf_text){archive.data, length});
        cr_assert(result.status == SPF_OK && spf_starts_with(whole, result.bytes));
        cr_assert(strstr(result.damage, "cut short"), "cut at %zu: %s", length, result.damage);
        most = SPF_MAX(most, result.bytes.length);
    }
    cr_expect(most > a.length + c.length / 2);
}

Test(archive, a_cut_anywhere_is_noticed_and_keeps_what_came_before)
{
    spf_text zip = made_by("zip -q - a c | cat");
    expect_cuts_are_noticed(zip, 4, offset_of(zip, SPF_TEXT("PK\1\2")), 1);
    spf_text tar = made_by("tar c a c");
    expect_cuts_are_noticed(tar, 512, offset_of(tar, c) + c.length, 16);
}

Test(archive, damage_anywhere_in_a_zip_member_spares_the_others)
{
    spf_text zip = made_by("cp a middle; zip -qX x.zip a middle c; cat x.zip");
    size_t name = offset_of(zip, SPF_TEXT("middle"));
    size_t end = name + offset_of(spf_text_after(zip, name), SPF_TEXT("PK\3\4"));
    spf_text whole = joined(joined(a, a), c);
    for (size_t at = name - 30; at < end; at++) {
        unwrapped result = unwrap_bytes(with_byte_flipped(zip, at));
        bool is_a_length = at >= name - 12 && at < name;
        cr_assert(result.status == SPF_OK && spf_starts_with(result.bytes, a));
        cr_expect(is_a_length || spf_ends_with(result.bytes, c), "flip at %zd: %s", at - name,
                  result.damage);
        cr_expect(*result.damage || spf_text_equals(result.bytes, whole), "flip at %zd", at - name);
    }
}

Test(archive, a_zip_members_checksum_is_checked_wherever_it_is_kept)
{
    spf_text ahead = made_by("zip -q x.zip a c; cat x.zip");
    spf_text behind = made_by("zip -q - a c | cat");
    spf_text flipped[] = {with_byte_flipped(ahead, 14),
                          with_byte_flipped(behind, offset_of(behind, SPF_TEXT("PK\7\10")) + 4)};
    for (size_t i = 0; i < SPF_COUNT(flipped); i++) {
        unwrapped result = unwrap_bytes(flipped[i]);
        cr_expect(spf_text_equals(result.bytes, joined(a, c)));
        expect_text(result.damage, "in:a: the zip data is corrupt: wrong checksum\n");
    }
}

Test(archive, a_zip_descriptor_needs_no_mark)
{
    spf_text zip = made_by("zip -q - a c | cat");
    size_t mark = offset_of(zip, SPF_TEXT("PK\7\10"));
    expect_unwraps_to(joined((spf_text){zip.data, mark}, spf_text_after(zip, mark + 4)),
                      joined(a, c));
}

Test(archive, a_broken_tar_header_costs_one_member_and_one_report)
{
    const char *breakers[] = {"printf 'broken' |", "head -c 512 /dev/zero |"};
    for (size_t i = 0; i < SPF_COUNT(breakers); i++) {
        unwrapped result = unwrap_bytes(made_by(
            format("tar cf x a b c; %s dd of=x bs=512 seek=7 conv=notrunc; cat x", breakers[i])));
        expect_text(result.names, "in:a\nin:c\n");
        expect_contains(result.damage, "in: the tar data is corrupt");
        cr_expect_eq(strchr(result.damage, '\n'), strrchr(result.damage, '\n'));
    }
}

Test(archive, a_checksum_around_the_archive_is_checked)
{
    spf_text packed = made_by("tar cz a b");
    expect_text(unwrap_bytes(with_byte_flipped(packed, packed.length - 6)).damage,
                "in: the gzip data is corrupt: wrong checksum\n");
}

static spf_status count_stream(void *context, spf_input *input, bool is_member, spf_error *error)
{
    (void)input;
    (void)error;
    *(int *)context += is_member;
    return SPF_OK;
}

Test(archive, members_need_not_be_read_to_the_end)
{
    const char *makers[] = {"tar c b b.gz c", "zip -q - b b.gz c | cat",
                            "zip -q x.zip b b.gz c; cat x.zip",
                            "zip -q -fz y.zip b b.gz c; cat y.zip"};
    write_scratch("b.gz", gzipped(b));
    for (size_t i = 0; i < SPF_COUNT(makers); i++) {
        spf_input *input = open_memory(made_by(makers[i]), 1000);
        int count = 0;
        spf_error error;
        cr_expect_eq(spf_unwrap(input, &(spf_unwrap_visitor){&count, count_stream, NULL}, &error),
                     SPF_OK);
        cr_expect_eq(count, 3);
        spf_input_close(input);
    }
}

Test(archive, the_number_of_members_is_limited)
{
    unwrapped result = unwrap_bytes(
        made_by(": >e; yes e | head -n 100001 | tar c --hard-dereference -T - | zstd -1"));
    cr_expect_eq(result.status, SPF_ERR_LIMIT);
    expect_text(result.error.message, "in: holds more than 100000 files");
}

Test(archive, random_damage_is_never_a_failure)
{
    made_by("cp c z; zstd -q z; gzip -k a");
    spf_text archives[] = {
        made_by("zip -q - a z.zst c | cat"),
        made_by("zip -q0 in.zip a.gz z.zst; tar c --format=pax in.zip c"),
        made_by("truncate -s 50000 z; tar cS z a.gz | zip -q0 | cat"),
    };
    uint64_t seed = 1;
    for (int round = 0; round < 1500; round++) {
        spf_text archive = joined(archives[round % SPF_COUNT(archives)], SPF_TEXT(""));
        for (uint64_t flips = 1 + random_below(&seed, 8); flips > 0; flips--)
            ((char *)archive.data)[random_below(&seed, archive.length)] = (char)random_next(&seed);
        if (random_below(&seed, 4) == 0)
            archive.length = random_below(&seed, archive.length);
        unwrapped result = unwrap_in_pieces(archive, 1 + random_below(&seed, 5000));
        cr_assert_eq(result.status, SPF_OK, "round %d: %s", round, result.error.message);
    }
}

/* As Go and Python write to a pipe: stored, and with the sizes only after the data. */
static spf_text stored_in_a_stream(const char *names)
{
    spf_text zip = made_by(format("zip -q -0 - %s | cat", names));
    for (spf_text rest = zip; spf_starts_with(rest, SPF_TEXT("PK\3\4"));) {
        uint32_t size;
        uint16_t lengths[2];
        memcpy(&size, rest.data + 22, sizeof size);
        memcpy(lengths, rest.data + 26, sizeof lengths);
        memset((char *)rest.data + 18, 0, 8);
        rest = spf_text_after(rest, 30 + (size_t)lengths[0] + lengths[1] + size + 16);
    }
    return zip;
}

Test(archive, a_stored_member_ends_at_its_own_descriptor)
{
    made_by("{ echo stub; zip -q - a c | cat; } >holds_a_zip");
    spf_text zip = stored_in_a_stream("holds_a_zip b c");
    expect_unwraps_to(zip, joined(joined(read_file(scratch_path("holds_a_zip")), b), c));

    made_by("cat b >>holds_a_zip");
    spf_input *input = open_memory(stored_in_a_stream("holds_a_zip a b c"), 1000);
    int count = 0;
    spf_error error;
    cr_expect_eq(spf_unwrap(input, &(spf_unwrap_visitor){&count, count_stream, NULL}, &error),
                 SPF_OK);
    cr_expect_eq(count, 4);
    spf_input_close(input);
}

Test(archive, a_stored_member_that_is_cut_or_changed_costs_nothing_else)
{
    spf_text zip = stored_in_a_stream("a c");
    size_t start = offset_of(zip, a);
    unwrapped result = unwrap_bytes(with_byte_flipped(zip, start + 100));
    cr_expect(spf_text_equals(result.bytes, joined(with_byte_flipped(a, 100), c)));
    expect_text(result.damage, "in:a: the zip data is corrupt: wrong checksum\n");

    cr_expect_eq(unwrap_bytes((spf_text){zip.data, start + 1000}).bytes.length, 1000);
    expect_cuts_are_noticed(zip, start + a.length - 20, offset_of(zip, SPF_TEXT("PK\1\2")), 3);
}

Test(archive, an_unread_compression_or_a_password_is_not_called_corruption)
{
    spf_text zip = made_by("zip -q x.zip a c; cat x.zip");
    ((char *)zip.data)[8] = 9; /* Deflate64 */
    unwrapped result = unwrap_bytes(zip);
    cr_expect(spf_text_equals(result.bytes, c));
    expect_text(result.damage, "in:a: its kind of zip compression is not read; unzip it first\n");

    zip = made_by("zip -q -P word y.zip a; zip -q y.zip c; cat y.zip");
    memset((char *)zip.data + 18, 0, 8); /* its sizes */
    result = unwrap_bytes(zip);
    cr_expect(spf_text_equals(result.bytes, c));
    expect_text(result.damage, "in:a: it is encrypted; unzip it first\n");
}

Test(archive, every_start_that_libarchive_takes_is_recognised)
{
    spf_text zip = made_by("zip -q x.zip a; cat x.zip");
    expect_unwraps_to(joined(SPF_TEXT("PK00"), zip), a);
    expect_unwraps_to(joined(SPF_TEXT("PK\7\10"), zip), a);

    write_scratch("caf\xc3\xa9", a);
    spf_text tar = made_by("tar c --format=ustar caf*");
    char *checksum = (char *)tar.data + 148;
    memcpy(checksum, format("%06lo", strtoul(checksum, NULL, 8) - 2UL * 256), 6);
    expect_unwraps_to(tar, a);
}
