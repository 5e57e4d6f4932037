/* Measures a recorder with one counter, by another. Under QEMU's -icount, time is instructions. */
#include "board.h"
#include "recorder/spf_recorder.h"

enum {
    ROUNDS = 1000,
    CASES = 4
};

#define SETUP(counter, region_list, words)                                                 \
    {                                                                                      \
        counter, 1, region_list, sizeof(region_list) / sizeof(spf_recorder_region), words, \
            sizeof(words) / sizeof(uint64_t), BOARD_CLOCK_HZ, board_put                    \
    }

static spf_recorder_counter cycles[] = {
    SPF_RECORDER_COUNTER("CPU TOTAL", "cycles", board_cycles, BOARD_CYCLE_BITS),
};

static spf_recorder_region cases[CASES];
static uint64_t case_memory[SPF_RECORDER_WORDS(1, CASES, 0)];
static const spf_recorder_setup meter_setup = SETUP(cycles, cases, case_memory);
static spf_recorder meter;

static spf_recorder_region region[1];
static uint64_t plain_memory[SPF_RECORDER_WORDS(1, 1, 0)];
static uint64_t timeline_memory[SPF_RECORDER_WORDS(1, 1, ROUNDS)];
static const spf_recorder_setup plain_setup = SETUP(cycles, region, plain_memory);
static const spf_recorder_setup timeline_setup = SETUP(cycles, region, timeline_memory);
static spf_recorder subject;

static void do_nothing(void)
{
}

/* It checks the method. */
static void run_100_instructions(void)
{
    __asm__ volatile(".rept 100\nnop\n.endr");
}

static void start_and_stop(void)
{
    spf_recorder_start(&subject, "region");
    spf_recorder_stop(&subject, "region");
}

static void measure(const char *name, void (*volatile work)(void))
{
    spf_recorder_start(&meter, name);
    for (int i = 0; i < ROUNDS; i++)
        work();
    spf_recorder_stop(&meter, name);
}

int main(void)
{
    spf_recorder_init(&meter, &meter_setup);
    measure("nothing", do_nothing);
    measure("100 instructions", run_100_instructions);
    spf_recorder_init(&subject, &plain_setup);
    measure("plain", start_and_stop);
    spf_recorder_init(&subject, &timeline_setup);
    measure("timeline", start_and_stop);
    return spf_recorder_report(&meter);
}
