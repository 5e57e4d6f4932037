/* Profiles a make-believe model. QEMU has no Ethos-U, so two variables stand for its counters. */
#include "board.h"
#include "recorder/spf_recorder.h"

enum {
    CPU_TOTAL,
    NPU_TOTAL,
    NPU_ACTIVE,
    NPU_IDLE,
    CPU_ACTIVE,
    COUNTERS
};

enum {
    REGIONS = 5,
    EVENTS = 24,
};

/* They start near their end, so that they wrap. */
static uint32_t npu_total = UINT32_MAX - 3000000;
static uint32_t npu_active = UINT32_MAX - 5000000;

static uint64_t read_npu_total(void)
{
    return npu_total;
}

static uint64_t read_npu_active(void)
{
    return npu_active;
}

static spf_recorder_counter counters[COUNTERS] = {
    [CPU_TOTAL] = SPF_RECORDER_COUNTER("CPU TOTAL", "cycles", board_cycles, BOARD_CYCLE_BITS),
    [NPU_TOTAL] = SPF_RECORDER_COUNTER("NPU TOTAL", "cycles", read_npu_total, 32),
    [NPU_ACTIVE] = SPF_RECORDER_COUNTER("NPU ACTIVE", "cycles", read_npu_active, 32),
    [NPU_IDLE] = SPF_RECORDER_NPU_IDLE(NPU_TOTAL, NPU_ACTIVE),
    [CPU_ACTIVE] = SPF_RECORDER_CPU_ACTIVE(CPU_TOTAL, NPU_ACTIVE),
};
static spf_recorder_region regions[REGIONS];
static uint64_t memory[SPF_RECORDER_WORDS(COUNTERS, REGIONS, EVENTS)];

static const spf_recorder_setup setup = {
    .counters = counters,
    .counter_count = COUNTERS,
    .regions = regions,
    .region_count = REGIONS,
    .memory = memory,
    .word_count = sizeof memory / sizeof memory[0],
    .clock_hz = BOARD_CLOCK_HZ,
    .put = board_put,
};
static spf_recorder recorder;

static void wait_for(uint32_t cycles)
{
    uint64_t start = board_cycles();
    while (((board_cycles() - start) & ((1U << BOARD_CYCLE_BITS) - 1)) < cycles)
        for (volatile int pause = 0; pause < 20; pause++)
            continue;
}

static void run_layer(const char *name, uint32_t active, uint32_t idle)
{
    spf_recorder_start(&recorder, name);
    wait_for(active + idle);
    npu_active += active;
    npu_total += active + idle;
    spf_recorder_stop(&recorder, name);
}

static void run_frame(uint32_t frame)
{
    spf_recorder_start(&recorder, "Frame");

    spf_recorder_start(&recorder, "Pre-processing");
    wait_for(800000);
    spf_recorder_stop(&recorder, "Pre-processing");

    spf_recorder_start(&recorder, "Inference");
    run_layer("Convolution", 1200000 + 10000 * frame, 90000 - 5000 * frame);
    run_layer("Dense", 300000, 60000);
    spf_recorder_stop(&recorder, "Inference");

    spf_recorder_stop(&recorder, "Frame");
}

static void run_and_report(uint32_t first, uint32_t end)
{
    for (uint32_t frame = first; frame < end; frame++) {
        board_print("INFO - Running a frame\n");
        run_frame(frame);
    }
    spf_recorder_report(&recorder);
}

int main(void)
{
    if (spf_recorder_init(&recorder, &setup) != SPF_RECORDER_OK) {
        board_print("ERROR - The recorder's setup is wrong\n");
        return 1;
    }
    /* Five frames are 25 events, one more than fit, and the first report says so. */
    run_and_report(0, 5);
    run_and_report(5, 9);
    board_print("INFO - Done\n");
    return 0;
}
