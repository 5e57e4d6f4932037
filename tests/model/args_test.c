#include "support/support.h"

Test(args, values_survive_packing_and_later_ones_win_a_join)
{
    spf_trace *trace = spf_trace_create(&(spf_load_options){0});
    spf_args_builder builder = {.arena.store = trace->store};
    spf_name keys[4];
    for (size_t i = 0; i < SPF_COUNT(keys); i++)
        keys[i] = spf_intern(&trace->names, (spf_text){&"abcd"[i], 1});
    cr_expect_null(spf_args_finish(&builder));

    spf_args_add_int(&builder, keys[0], INT64_MIN);
    spf_args_add_real(&builder, keys[1], 0.1);
    spf_args_add_text(&builder, keys[2], SPF_ARG_STRING, SPF_TEXT("bad \xFF"));
    spf_args earlier = spf_args_finish(&builder);
    spf_args_add_natural(&builder, keys[1], SPF_ARG_UINT, UINT64_MAX);
    spf_args_add_name(&builder, keys[3], SPF_ARG_STRING, keys[0]);
    spf_args later = spf_args_finish(&builder);

    *SPF_APPEND(spf_event, &trace->events) = (spf_event){.args = earlier};
    *SPF_APPEND(spf_event, &trace->events) =
        (spf_event){.args = spf_args_join(&builder, earlier, later)};
    expect_text(dump_events(trace),
                "0 cpu 0 -  {a=-9223372036854775808, b=0.1, c=bad �}\n"
                "0 cpu 0 -  {a=-9223372036854775808, c=bad �, b=18446744073709551615, d=a}\n");
    spf_buffer_free(&builder.pending);
    spf_trace_free(trace);
}

static const char *decoded(unsigned bits, const char *release)
{
    char text[SPF_STATE_ROOM];
    spf_task_state state = spf_state_from_bits(bits, spf_state_layout_of(spf_text_of(release)));
    return format("%.*s", (int)(spf_put_state(text, state) - text), text);
}

Test(task_state, bits_depend_on_the_kernel_s_version)
{
    expect_text(decoded(0x100, "5.10.66-android12"), "R+");
    expect_text(decoded(0x80, "4.14.0"), "I");
    expect_text(decoded(0x200, "6.1"), "");
    expect_text(decoded(0x100, "4.4.1"), "W");
    expect_text(decoded(0x402, "4.9.0"), "I");
    expect_text(decoded(0x1000, "4.9.0"), "R+");
    expect_text(decoded(0x800, "unknown"), "R+");
    expect_text(decoded(spf_state_to_old_bits(spf_state_from_letters(SPF_TEXT("D|K"))), "3.18"),
                "DK");
}
