#include "readers/perfetto/shapes.h"

#include "readers/perfetto/packets.h"

#define BYTES(literal) ((ProtobufCBinaryData){sizeof(literal) - 1, (uint8_t *)(literal)})

static bool output_holds(spf_text part)
{
    write_scratch("in", spf_buffer_text(&built));
    cr_assert_eq(run_shell("spanfold convert in -o out.pftrace").status, 0);
    return spf_contains(read_file(scratch_path("out.pftrace")), part);
}

/* Field 3 of a package is a number, and field 9 is unknown. */
Test(perfetto_shapes, only_the_strings_of_a_carried_packet_are_mended)
{
    add_begin(1, 1, "a");
    ADD(SET(packages_list, BYTES("\x0A\x0D\x0A\x05z\xFF\xC3\xA9\xC3\x18\x80\x01\x4A\x01\xFF")));
    cr_expect(output_holds(SPF_TEXT("\x0A\x0D\x0A\x05z?\xC3\xA9?\x18\x80\x01\x4A\x01\xFF")));
}

Test(perfetto_shapes, a_message_may_hold_its_like)
{
    spf_buffer message = {0};
    spf_buffer_add(&message, SPF_TEXT("\x12\x08\x12\x03\x62\x01\xFF\x0A\x01\xFF\x62\x01\xFE"));
    spf_mend_strings(&message, message.length, "2^ 3(1 4(1)) 12");
    cr_expect(spf_text_equals(spf_buffer_text(&message),
                              SPF_TEXT("\x12\x08\x12\x03\x62\x01?\x0A\x01\xFF\x62\x01?")));
    spf_buffer_free(&message);
}

/* A bundle whose one event is a sync_pt, which has two strings. */
Test(perfetto_shapes, so_are_those_of_a_kernel_event_with_no_schema)
{
    add_begin(1, 1, "a");
    spf_buffer_add(&built, SPF_TEXT("\x0A\x15\x0A\x13\x08\x00\x12\x0F\x08\x05\x10\x07\xB2\x02\x08"
                                    "\x0A\x02x\xFF\x12\x02y\x80"));
    spf_trace *trace = load_built();
    cr_assert_eq(trace->events.count, 1);
    spf_args args = SPF_ROW(spf_event, &trace->events, 0)->args;
    spf_arg payload;
    cr_assert(spf_args_next(&args, trace->strings, &payload));
    cr_expect(spf_text_equals(payload.text, SPF_TEXT("\xB2\x02\x08\x0A\x02x?\x12\x02y?")));
}
