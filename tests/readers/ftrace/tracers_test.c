#include "support/support.h"

#define AT(ns, text) "a-7 [001] 0.0000000" #ns ": " text "\n"

Test(kernel_tracers, system_calls_in_every_spelling)
{
    const spf_trace *trace = load_text(
        AT(10, "sys_read(fd: a, count: 0x10)") AT(11, "sys_read -> 0xfffffffffffffff5")
            AT(12, "sys_enter_close: fd: 0x00000003") AT(13, "sys_exit_close: 0x0")
                AT(14, "sys_enter_dup: fd=3") AT(15, "sys_exit_dup: __syscall_nr=32 ret=4")
                    AT(16, "sys_enter: NR 59 (ff, 1)") AT(17, "sys_exit: NR 59 = -2")
                        AT(18, "sys_rt_sigreturn()"));
    expect_text(dump_spans(trace),
                "10 1 1 d0 -/7 <System calls> sys_read {fd=10, count=16, ret=-11}\n"
                "12 1 1 d0 -/7 <System calls> sys_close {fd=3, ret=0}\n"
                "14 1 1 d0 -/7 <System calls> sys_dup {fd=3, ret=4}\n"
                "16 1 1 d0 -/7 <System calls> sys_59 {args=[255,1], ret=-2}\n"
                "18 0 0 d0 -/7 <System calls> sys_rt_sigreturn\n");
    cr_expect_eq(diagnostic_count(trace, "syscalls_unnamed"), 1);
}

Test(kernel_tracers, a_string_argument_may_hold_commas)
{
    expect_text(
        dump_spans(load_text(AT(10, "sys_openat(dfd: 3, filename: 0x7f \"a, b: c\", mode: 0)")
                                 AT(11, "sys_openat -> 0x4"))),
        "10 1 1 d0 -/7 <System calls> sys_openat "
        "{dfd=3, filename=0x7f \"a, b: c\", mode=0, ret=4}\n");
}

Test(kernel_tracers, a_marker_outlasts_the_write_that_made_it)
{
    expect_text(
        dump_spans(load_text(AT(10, "sys_write()") AT(11, "tracing_mark_write: B|7|work")
                                 AT(12, "sys_write -> 0x8") AT(20, "tracing_mark_write: E"))),
        "10 2 2 d0 7/7 <System calls> sys_write {ret=8}\n11 9 9 d0 7/7 work\n");
}

Test(kernel_tracers, interrupts_belong_to_their_cpu)
{
    const spf_trace *trace = load_text(
        AT(10, "softirq_entry: vec=3 [action=NET_RX]") AT(11,
                                                          "irq_handler_entry: irq=9 name=PCIe PME")
            AT(12, "irq_handler_exit: irq=9 ret=unhandled") AT(13, "local_timer_entry: vector=236")
                AT(14, "local_timer_exit: vector=236") AT(15, "softirq_exit: vec=3 [action=NET_RX]")
                    AT(16, "softirq_entry: vec=99"));
    expect_text(dump_spans(trace),
                "10 5 5 d0 -/- <SoftIrq Cpu 1> irq:NET_RX {vec=3}\n"
                "11 1 1 d0 -/- <Irq Cpu 1> irq:IRQ (PCIe PME) {irq=9, ret=unhandled}\n"
                "13 1 1 d0 -/- <Irq Cpu 1> irq:IRQ (LocalTimer)\n");
    expect_text(dump_events(trace), "16 cpu 1 7 softirq_entry {vec=99}\n");
}

Test(kernel_tracers, function_lines_are_instants)
{
    expect_text(dump_spans(load_text(AT(10, "sys_open <-entry") AT(11, "function: f <-- g")
                                         AT(12, "function: ip=h parent_ip=i"))),
                "10 0 0 d0 -/7 <Functions> sys_open {caller=entry}\n"
                "11 0 0 d0 -/7 <Functions> f {caller=g}\n12 0 0 d0 -/7 <Functions> h {caller=i}\n");
}

Test(kernel_tracers, stack_traces_keep_their_frames_across_chunks)
{
    const char *both = AT(10, "<stack trace>") " => f\n => g\n" AT(
        10, "user_stack: <user stack trace>") "=> <00ab> (ab)\n";
    expect_text(dump_events(load_text(both)), "10 cpu 1 7 kernel_stack {frames=f<-g}\n"
                                              "10 cpu 1 7 user_stack {frames=<00ab>}\n");
    spf_buffer text = {0};
    for (int i = 0; i < 30000; i++)
        spf_buffer_add(&text, spf_text_of(both));
    const spf_trace *trace = load_file(write_scratch("many", spf_buffer_text(&text)));
    spf_buffer_free(&text);
    cr_expect_eq(trace->events.count, 60000);
    cr_expect_eq(trace->diagnostics.count, 0);
}

static shell_result run_pairs(const char *options)
{
    write_scratch("in", SPF_TEXT(AT(10, "block_rq_issue: 8,0 WS 4096 () 2048 + 8 [a]")
                                     AT(11, "block_rq_issue: 8,16 R 512 () 2048 + 1 [a]")
                                         AT(14, "block_rq_complete: 8,0 WS () 2048 + 8 [0]")
                                             AT(19, "block_rq_complete: 8,16 R () 2048 + 1 [0]")
                                                 AT(20, "queue: job=0x10, ring=gfx")
                                                     AT(25, "done: id=16 ring=gfx")));
    return run_shell("spanfold convert in --to csv -o - %s", options);
}

Test(kernel_pairs, fields_match_begins_with_ends)
{
    shell_result result =
        run_pairs("--pair block:block_rq_issue block_rq_complete --key dev,sector "
                  "--pair queue done --key job=id,ring");
    expect_contains(
        result.out,
        "\n10,4,4,0,,,,,block_rq_issue to block_rq_complete,,block_rq_issue\r\n11,8,8,0,");
    expect_contains(result.out, "\n20,5,5,0,,,,,queue to done,,queue\r\n");
    expect_text(result.err, "");
    expect_contains(run_pairs("--pair queue done").out, "\n20,5,");
}

Test(kernel_pairs, one_that_matches_nothing_says_why)
{
    expect_contains(run_pairs("--pair queue gone").err, "has no event named gone");
    expect_contains(run_pairs("--pair queue done --key job").err,
                    "done has no 'job', but common_pid, common_cpu, id, ring");
    expect_contains(run_pairs("--pair queue done --key job=ring").err,
                    "no done has the job=ring of an earlier queue");
    cr_expect_eq(run_pairs("--pair queue --key job").status, 2);
    cr_expect_eq(run_pairs("--key job").status, 2);
}

Test(kernel_pairs, real_gpu_jobs)
{
    shell_result result = run_shell("spanfold stats %s --to csv --pair amdgpu_cs_ioctl "
                                    "amdgpu_sched_run_job --key sched_job_id",
                                    shared_path("corpus/trace-dat/trace-cmd-v6-amdgpu.zip"));
    expect_contains(result.out, "amdgpu_cs_ioctl,665,");
}

Test(kernel_tracers, a_name_from_exec_survives_conversion)
{
    write_scratch("in", SPF_TEXT("a-7 [000] 1.0: sched_switch: a:7 [120] S ==> bash:8 [120]\n"
                                 "ls-8 [000] 2.0: sched_switch: ls:8 [120] S ==> a:7 [120]\n"));
    expect_contains(run_shell("spanfold convert in -o out.pftrace && spanfold convert out.pftrace "
                              "--table sched --to csv -o -")
                        .out,
                    ",8,ls,");
}
