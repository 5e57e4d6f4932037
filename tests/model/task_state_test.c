#include "support/support.h"

static const char *state_in(const char *release, unsigned bits)
{
    char letters[SPF_STATE_ROOM];
    spf_task_state state = spf_state_from_bits(bits, spf_state_layout_of(spf_text_of(release)));
    return format("%.*s", (int)(spf_put_state(letters, state) - letters), letters);
}

Test(task_state, each_kernel_has_its_own_bit_for_preemption)
{
    expect_text(state_in("3.4.0-g8a80a0e", 0x200), "R+");
    expect_text(state_in("3.18.71", 0x400), "R+");
    expect_text(state_in("4.4.116", 0x800), "R+");
    expect_text(state_in("4.9.112", 0x1000), "R+");
    expect_text(state_in("4.14.0", 0x1000), "R+");
    expect_text(state_in("6.12.9", 0x100), "R+");
}

Test(task_state, the_same_bits_are_sleep_states_in_other_kernels)
{
    expect_text(state_in("3.18.71", 0x200), "P");
    expect_text(state_in("4.4.116", 0x402), "I");
    expect_text(state_in("4.9.112", 0x82), "DK");
    expect_text(state_in("6.12.9", 0x80), "I");
    expect_text(state_in("", 0x100), "W");
}
