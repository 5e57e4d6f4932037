#include "command/captures.h"
#include "readers/perfetto/packets.h"
#include "writers/perfetto/packets.h"

#define BYTES(field, text) SET(field, ((ProtobufCBinaryData){sizeof(text) - 1, (uint8_t *)(text)}))
#define RAIL "\x0a\x02\x08\x01"
#define ENERGY "\x12\x02\x08\x01"

/* Callstacks, which only the samples use. Its length tells one state from another. */
static void add_state(uint8_t length)
{
    const char packet[] = {0x0a, (char)(8 + length), 0x50, 3,           0x68, 1,
                           0x62, (char)(2 + length), 0x3a, (char)length};
    spf_buffer_add(&built, (spf_text){packet, sizeof packet});
    spf_buffer_add(&built, (spf_text){"\x08\x01\x08\x01", length});
}

static void write_profile(void)
{
    ADD(TRACK(1, THREAD(1, 1, "main")));
    add_begin(1000, 1, "all");
    add_end(9000, 1);
    ADD_TO(4, AT(1000), BYTES(packages_list, "\x10\x01"));
    ADD_TO(4, BYTES(trace_uuid, "\x08\x01"));
    ADD_TO(5, AT(1000), BYTES(power_rails, RAIL ENERGY));
    ADD_TO(5, AT(6000), BYTES(power_rails, ENERGY));
    ADD_TO(6, AT(6000), BYTES(profile_packet, "\x38\x01"));
    add_state(2);
    ADD_TO(3, AT(2000), BYTES(perf_sample, "\x08\x01"));
    add_state(4);
    ADD_TO(3, AT(8000), BYTES(perf_sample, "\x08\x01"));
    ADD_TO(3, AT(6000), BYTES(perf_sample, "\x08\x01"));
    write_scratch("in", spf_buffer_text(&built));
}

static const char *packets_of(const char *name)
{
    return dump_packets(load_file(scratch_path(name)));
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

Test(carried, a_cut_keeps_facts_and_its_own_moments_with_what_they_need)
{
    write_profile();
    expect_contains(run_shell("spanfold convert in --start 4us --end 7us -o o.pftrace").err,
                    "filtered_unread_packets (1)");
    const char *dump = packets_of("o.pftrace");
    expect_contains(dump, "packages_list=");
    expect_lacks(dump, "trace_uuid");
    expect_lacks(dump, "profile_packet");
    cr_expect_eq(count_of(dump, "power_rails="), 1);
    expect_contains(dump, "power_rails=<8 bytes>");
    cr_expect_eq(count_of(dump, "perf_sample="), 1);
    expect_lacks(dump, "timestamp=8000");
    cr_expect_eq(count_of(dump, "unknown#7"), 1, "%s", dump);

    output_of("spanfold convert in --pid 1 -o o.pftrace");
    expect_lacks(packets_of("o.pftrace"), "packages_list");
}

/* Its sampling rate, 1000, is no UTF-8 on the wire. */
Test(carried, a_rail_is_described_again_byte_for_byte)
{
    add_begin(1000, 1, "all");
    ADD_TO(5, AT(1000), BYTES(power_rails, "\x0a\x03\x20\xe8\x07" ENERGY));
    ADD_TO(5, AT(6000), BYTES(power_rails, ENERGY));
    write_scratch("in", spf_buffer_text(&built));
    cr_expect_eq(count_of(packets_of("in"), "power_rails=<9 bytes>"), 2);
}

Test(carried, each_moment_is_in_one_part_even_where_no_row_starts)
{
    write_profile();
    expect_text(output_of("spanfold convert in -q --split 2us -o o.pftrace; ls o.part* | wc -l"),
                "3\n");
    for (int part = 1; part <= 3; part++) {
        const char *dump = packets_of(format("o.part%05d.pftrace", part));
        expect_contains(dump, "packages_list=");
        cr_expect_eq(count_of(dump, "perf_sample="), 1);
        cr_expect_eq(count_of(dump, "unknown#7"), 1);
    }
    expect_text(output_of("spanfold convert in -q --split 2us -o j.json; ls j.*"),
                "j.part00001.json\n");
}
