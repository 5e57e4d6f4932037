/* A kernel event must mean the same in a bundle as in text, whose reader has its own tests. */
#include "readers/perfetto/packets.h"

#define ADD_EVENT(us, field, Type, name, ...)           \
    ADD(BUNDLE(0, EVENTS(KERNEL((uint64_t)(us)*1000, 5, \
                                .field = MESSAGE(Ftrace##Type, ftrace_##name, __VA_ARGS__)))))
#define LINE(us, text) "<...>-5 [000] .... 0.0000" #us ": " text "\n"
#define MARKER(us, text) LINE(us, "tracing_mark_write: " text)

static void expect_same_as_text(const char *(*dump)(const spf_trace *), const char *lines)
{
    const char *expected = dump(load_text(format("# tracer: nop\n%s", lines)));
    cr_assert_str_not_empty(expected);
    expect_text(dump(load_built()), expected);
}

Test(perfetto_kernel_events, the_markers_of_drivers_are_atrace_markers)
{
    ADD_EVENT(10, tracing_mark_write, PlainMarker, plain_marker, SET(pid, 4), .trace_name = "plain",
              SET(trace_begin, 1));
    ADD_EVENT(11, sde_tracing_mark_write, SdeMarker, sde_marker, SET(pid, 4), .trace_name = "sde",
              SET(trace_type, 'B'));
    ADD_EVENT(12, mali_tracing_mark_write, MaliMarker, mali_marker, SET(pid, 4), .name = "mali",
              SET(type, 'I'));
    ADD_EVENT(13, samsung_tracing_mark_write, SamsungMarker, samsung_marker, SET(pid, 4),
              SET(trace_begin, 0));
    ADD_EVENT(14, zero, Zero, zero, SET(pid, 4), SET(flag, 2));
    /* The pid that the display driver gives is not its thread's. */
    ADD_EVENT(15, dpu_tracing_mark_write, DpuMarker, dpu_marker, SET(pid, 99), .name = "dpu",
              SET(type, 'B'));
    expect_same_as_text(dump_spans, MARKER(10, "B|4|plain") MARKER(11, "B|4|sde") //
                        MARKER(12, "I|4|mali") MARKER(13, "E|4")                  //
                        MARKER(14, "E|4") MARKER(15, "B|4|dpu"));
}

Test(perfetto_kernel_events, the_counters_of_drivers_keep_their_sign_and_width)
{
    ADD_EVENT(10, dpu_tracing_mark_write, DpuMarker, dpu_marker, SET(pid, 4), .name = "narrow",
              SET(type, 'C'), SET(value, -3));
    ADD_EVENT(11, lwis_tracing_mark_write, LwisMarker, lwis_marker, SET(pid, 4),
              .func_name = "wide", SET(type, 'C'), SET(value, 5000000000));
    expect_same_as_text(dump_counters,
                        MARKER(10, "C|4|narrow|-3") MARKER(11, "C|4|wide|5000000000"));
}

Test(perfetto_kernel_events, power_and_heat_are_counters)
{
    ADD_EVENT(10, cpu_frequency_limits, CpuFrequencyLimits, cpu_frequency_limits,
              SET(min_freq, 100), SET(max_freq, 900), SET(cpu_id, 2));
    ADD_EVENT(11, clock_set_rate, ClockState, clock_state, .name = "bus", SET(state, 5));
    ADD_EVENT(12, clock_enable, ClockState, clock_state, .name = "bus", SET(state, 1));
    ADD_EVENT(13, thermal_temperature, ThermalTemperature, thermal_temperature,
              .thermal_zone = "soc", SET(temp, -5));
    ADD_EVENT(14, cdev_update, CdevUpdate, cdev_update, .type = "fan", SET(target, 3));
    expect_same_as_text(dump_counters,                                                 //
                        LINE(10, "cpu_frequency_limits: min=100 max=900 cpu_id=2")     //
                        LINE(11, "clock_set_rate: bus state=5 cpu_id=0")               //
                        LINE(12, "clock_enable: bus state=1 cpu_id=0")                 //
                        LINE(13, "thermal_temperature: thermal_zone=soc id=0 temp=-5") //
                        LINE(14, "cdev_update: type=fan target=3"));
}

Test(perfetto_kernel_events, binder_work_and_soft_interrupts_are_spans)
{
    ADD_EVENT(10, binder_transaction, BinderTransaction, binder_transaction, SET(debug_id, 7),
              SET(target_node, 8), SET(to_proc, 9), SET(flags, 0x11), SET(code, 3));
    ADD_EVENT(11, binder_transaction_received, BinderTransactionReceived,
              binder_transaction_received, SET(debug_id, 7));
    ADD_EVENT(12, workqueue_execute_start, Work, work, SET(function, 0xAB));
    ADD_EVENT(13, softirq_entry, Softirq, softirq, SET(vec, 3));
    ADD_EVENT(14, softirq_exit, Softirq, softirq, SET(vec, 3));
    ADD_EVENT(15, workqueue_execute_end, Work, work, SET(work, 1));
    expect_same_as_text(dump_spans, //
                        LINE(10, "binder_transaction: transaction=7 dest_node=8 dest_proc=9 "
                                 "dest_thread=0 reply=0 flags=0x11 code=0x3")             //
                        LINE(11, "binder_transaction_received: transaction=7")            //
                        LINE(12, "workqueue_execute_start: work struct 1: function 0xab") //
                        LINE(13, "softirq_entry: vec=3 [action=NET_RX]")                  //
                        LINE(14, "softirq_exit: vec=3 [action=NET_RX]")                   //
                        LINE(15, "workqueue_execute_end: work struct 1"));
}
