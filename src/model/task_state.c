#include "model/task_state.h"

#include "base/buffer.h"
#include "base/number.h"

/* One for each of the low bits of spf_task_state. */
static const char letters_by_bit[] = "SDTtXZPxKWNI";

/* The kernel has always agreed with us on S to Z. */
#define STABLE_BITS 0x3FU
#define OLD_IDLE (SPF_STATE_UNINTERRUPTIBLE | SPF_STATE_NO_LOAD)

static const struct {
    unsigned kernel;
    unsigned ours;
} old_bits[] = {
    {0x40, SPF_STATE_TASK_DEAD}, {0x80, SPF_STATE_WAKE_KILL}, {0x100, SPF_STATE_WAKING},
    {0x200, SPF_STATE_PARKED},   {0x400, SPF_STATE_NO_LOAD},
};

/* Preemption is the bit above the last state's, so it moved whenever a state was added. */
static const struct {
    unsigned major;
    unsigned minor;
    unsigned preempted;
} layouts[] = {
    [SPF_LAYOUT_UNKNOWN] = {.preempted = 0x1800},
    [SPF_LAYOUT_BEFORE_3_9] = {0, 0, 0x200},
    [SPF_LAYOUT_3_9] = {3, 9, 0x400},
    [SPF_LAYOUT_4_2] = {4, 2, 0x1800},
    [SPF_LAYOUT_4_8] = {4, 8, 0x1000},
    /* The first releases of 4.14 still used the earlier bit. */
    [SPF_LAYOUT_4_14] = {4, 14, 0x1100},
};

spf_state_layout spf_state_layout_of(spf_text release)
{
    uint64_t major;
    uint64_t minor;
    if (!spf_take_uint(&release, &major) || !spf_take_prefix(&release, SPF_TEXT(".")) ||
        !spf_take_uint(&release, &minor))
        return SPF_LAYOUT_UNKNOWN;
    spf_state_layout layout = SPF_LAYOUT_4_14;
    while (major < layouts[layout].major ||
           (major == layouts[layout].major && minor < layouts[layout].minor))
        layout--;
    return layout;
}

spf_task_state spf_state_from_bits(unsigned bits, spf_state_layout layout)
{
    if (bits <= STABLE_BITS)
        return (spf_task_state)bits;
    if (bits & layouts[layout].preempted)
        return SPF_STATE_PREEMPTED;
    unsigned state = bits & STABLE_BITS;
    if (layout == SPF_LAYOUT_4_14) {
        if (bits >= 0x200)
            return SPF_STATE_UNKNOWN;
        state |= (bits & 0x40 ? SPF_STATE_PARKED : 0) | (bits & 0x80 ? SPF_STATE_IDLE : 0);
        return (spf_task_state)state;
    }
    for (size_t i = 0; i < SPF_COUNT(old_bits); i++)
        state |= bits & old_bits[i].kernel ? old_bits[i].ours : 0;
    return state == OLD_IDLE ? SPF_STATE_IDLE : (spf_task_state)state;
}

unsigned spf_state_to_old_bits(spf_task_state state)
{
    if (state == SPF_STATE_PREEMPTED)
        return 0x800;
    unsigned ours = state & SPF_STATE_IDLE ? state | OLD_IDLE : state;
    unsigned bits = ours & STABLE_BITS;
    for (size_t i = 0; i < SPF_COUNT(old_bits); i++)
        bits |= ours & old_bits[i].ours ? old_bits[i].kernel : 0;
    return bits;
}

spf_task_state spf_state_from_letters(spf_text letters)
{
    if (letters.length == 1 && letters.data[0] == 'S')
        return SPF_STATE_SLEEPING;
    /* Some kernels print a preempted task's other letters before the plus. */
    if (spf_ends_with(letters, SPF_TEXT("+")))
        return SPF_STATE_PREEMPTED;
    if (spf_text_equals(letters, SPF_TEXT("R")))
        return SPF_STATE_RUNNABLE;
    unsigned state = 0;
    for (size_t i = 0; i < letters.length; i++) {
        const char *found = memchr(letters_by_bit, letters.data[i], sizeof letters_by_bit - 1);
        if (found)
            state |= 1U << (found - letters_by_bit);
        else if (letters.data[i] != '|')
            return SPF_STATE_UNKNOWN;
    }
    return state ? (spf_task_state)state : SPF_STATE_UNKNOWN;
}

char *spf_put_state(char *at, spf_task_state state)
{
    if (state == SPF_STATE_RUNNING)
        return spf_put_text(at, SPF_TEXT("Running"));
    if (spf_state_is_runnable(state))
        return spf_put_text(at, state == SPF_STATE_PREEMPTED ? SPF_TEXT("R+") : SPF_TEXT("R"));
    for (unsigned bits = state & (SPF_STATE_PREEMPTED - 1U); bits; bits &= bits - 1)
        *at++ = letters_by_bit[__builtin_ctz(bits)];
    return at;
}
