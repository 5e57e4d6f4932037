#include "writers/perfetto/packets.h"

/* A line of ftrace text, on CPU 0, so many microseconds after one second. */
#define AT(task, us) " " task " [000] .... 1.0000" us ": "
#define APP "app-10 (   10)"
#define IDLE "<idle>-0 (-----)"

#define RUN_APP                                                                                \
    "sched_switch: prev_comm=swapper prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=app " \
    "next_pid=10 next_prio=110\n"
#define STOP_APP                                                                                \
    "sched_switch: prev_comm=app prev_pid=10 prev_prio=110 prev_state=D ==> next_comm=swapper " \
    "next_pid=0 next_prio=120\n"
#define WAKE_APP " comm=app pid=10 prio=110 target_cpu=000\n"

static const char *convert(const char *lines)
{
    return dump_packets(load_text(format("# tracer: nop\n%s", lines)));
}

Test(perfetto_kernel, scheduling_is_compact_after_the_first_switch)
{
    const char *dump = convert(AT(IDLE, "10") RUN_APP AT(APP, "20") STOP_APP //
                                   AT(IDLE, "30") "sched_waking:" WAKE_APP AT(IDLE, "40") RUN_APP);
    expect_contains(dump, "ftrace_events{cpu=0 event{timestamp=1000010000 pid=0 sched_switch{");
    expect_contains(dump, "compact_sched{switch_timestamp=1000020000 switch_timestamp=20000 "
                          "switch_prev_state=2 switch_prev_state=0 switch_next_pid=0 "
                          "switch_next_pid=10 switch_next_prio=120 switch_next_prio=110 "
                          "intern_table='swapper' intern_table='app' switch_next_comm_index=0 "
                          "switch_next_comm_index=1 waking_timestamp=1000030000 waking_pid=10 "
                          "waking_target_cpu=0 waking_prio=110 waking_comm_index=1}");
}

Test(perfetto_kernel, ties_and_broken_chains_are_plain_events)
{
    const char *dump = convert(AT(IDLE, "10") RUN_APP AT(APP, "20") STOP_APP //
                                   AT(IDLE, "20") "sched_waking:" WAKE_APP AT(APP, "40") STOP_APP);
    expect_lacks(dump, "compact_sched");
    expect_contains(dump, "next_prio=120}} event{timestamp=1000020000 pid=0 sched_waking{");
    expect_contains(dump, "event{timestamp=1000040000 pid=10 sched_switch{prev_comm='app'");
}

Test(perfetto_kernel, a_negative_priority_is_not_compact)
{
    const char *dump = convert(AT(IDLE, "10") RUN_APP AT(
        APP, "20") "sched_waking: comm=deadline pid=11 prio=-1 target_cpu=000\n");
    expect_contains(dump, "sched_waking{comm='deadline' pid=11 prio=-1");
}

Test(perfetto_kernel, wakeups_stand_in_for_wakings_only_if_there_are_none)
{
    expect_contains(convert(AT(IDLE, "10") "sched_wakeup:" WAKE_APP), "sched_waking{comm='app'");
    expect_contains(
        convert(AT(IDLE, "10") "sched_waking:" WAKE_APP AT(IDLE, "11") "sched_wakeup:" WAKE_APP),
        "sched_wakeup{comm='app'");
}

Test(perfetto_kernel, filtered_slices_keep_their_ends)
{
    const char *path =
        write_scratch("sched.txt", SPF_TEXT(AT(IDLE, "10") RUN_APP AT(APP, "20") STOP_APP //
                                                AT(IDLE, "30") RUN_APP AT(APP, "45") STOP_APP));
    int64_t pid = 10;
    spf_load_options options = {.needs = SPF_NEED_ALL, .filter = {.pids = &pid, .pid_count = 1}};
    const char *written = write_with(&spf_perfetto_writer, load_files(&path, 1, &options), 1);
    const char *dump = dump_sched(load_file(written));
    expect_contains(dump, "1000010000 10000 cpu 0 10 D\n");
    expect_contains(dump, "1000030000 15000 cpu 0 10 D\n");
}

Test(perfetto_kernel, counters_with_a_role_are_their_own_events)
{
    const char *dump =
        convert(AT(APP, "10") "cpu_frequency: state=300 cpu_id=2\n"              //
                AT(APP, "11") "cpu_frequency_limits: min=100 max=900 cpu_id=2\n" //
                AT(APP, "12") "clock_set_rate: bus state=5 cpu_id=0\n"           //
                AT(APP, "13") "cpu_idle: state=4294967295 cpu_id=1\n"            //
                AT(APP, "14") "thermal_temperature: thermal_zone=soc id=0 temp_prev=0 temp=-5\n");
    expect_contains(dump, "cpu_frequency{state=300 cpu_id=2}");
    expect_contains(dump, "cpu_frequency_limits{min_freq=100 max_freq=900 cpu_id=2}");
    expect_contains(dump, "clock_set_rate{name='bus' state=5}");
    expect_contains(dump, "cpu_idle{state=4294967295 cpu_id=1}");
    expect_contains(dump, "thermal_temperature{temp=-5 thermal_zone='soc'}");
    expect_lacks(dump, "track_event{");
}

Test(perfetto_kernel, raw_events_keep_their_fields)
{
    const char *dump =
        convert(AT(APP, "10") "my_driver: mode=fast count=-2\n" //
                AT(APP, "11") "sched_blocked_reason: pid=10 iowait=1 caller=wait_io\n");
    expect_contains(dump, "generic{event_name='my_driver' field{name='mode' str_value='fast'} "
                          "field{name='count' int_value=-2}}");
    expect_contains(dump, "kernel_symbols{iid=1 str='wait_io'}");
    expect_contains(dump, "sched_blocked_reason{pid=10 caller=1 io_wait=1}");
}

#define SPAWN "task_newtask: pid=11 comm=app clone_flags=3d0f00 oom_score_adj=0\n"

Test(perfetto_kernel, a_new_thread_is_described_after_its_birth)
{
    const char *dump = convert(AT(APP, "10") SPAWN);
    expect_contains(dump, "task_newtask{pid=11 comm='app' clone_flags=4001536 oom_score_adj=0}");
    const char *described = strstr(dump, "timestamp=1000010001 track_descriptor{");
    cr_assert(described);
    expect_contains(described, "thread{pid=10 tid=11");

    expect_lacks(convert(AT(APP, "10") SPAWN AT(APP, "20") SPAWN), "task_newtask{");
}
