/*
 * The BPF programs. They only filter and report: all pairing and judging is done by the command, where it
 * can be tested without a kernel.
 */
#include "common/machine.h"
#include "common/marks.h"
#include "probes/event.h"

#include <asm/unistd.h>
#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

/* The kernel lends its tracing helpers only to programs whose licence is compatible with its own. */
char licence[] SEC("license") = "Dual MIT/GPL";

/* The members that are read. libbpf finds their offsets in the running kernel's BTF. */
struct task_struct {
    int pid;
    int tgid;
    __u64 start_time;
    struct task_struct *group_leader;
} __attribute__((preserve_access_index));

enum {
    TASK_RUNNING = 0
};

/* The loader sets its size. */
struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
} events SEC(".maps");

struct probe_state state;

static __always_inline bool is_ours(const struct task_struct *task)
{
    return state.process && task->tgid == (int)state.process &&
           task->group_leader->start_time == state.born_at;
}

/* The command polls, since waking it for each event would cost more than the event. */
static __always_inline void report(struct kernel_event event, bool is_for_verdict)
{
    struct kernel_event *slot = NULL;

    if (is_for_verdict || bpf_ringbuf_query(&events, BPF_RB_AVAIL_DATA) < state.diagnostic_limit)
        slot = bpf_ringbuf_reserve(&events, sizeof *slot, 0);
    if (!slot) {
        __sync_fetch_and_add(is_for_verdict ? &state.dropped_for_verdict : &state.dropped_diagnostics, 1);
        return;
    }
    event.nanos = bpf_ktime_get_ns();
    event.drops = state.dropped_for_verdict + state.dropped_diagnostics;
    *slot = event;
    bpf_ringbuf_submit(slot, BPF_RB_NO_WAKEUP);
}

/* In a PID namespace, the command's own idea of an id names some other task here. */
static __always_inline bool is_in_command(void)
{
    struct bpf_pidns_info ids;

    return bpf_get_ns_current_pid_tgid(state.namespace_device, state.namespace_inode, &ids, sizeof ids) ==
               0 &&
           ids.tgid == state.parent;
}

/* This runs before the child does, so none of the child's events is missed. */
SEC("tp_btf/sched_process_fork")
int BPF_PROG(on_fork, struct task_struct *parent, struct task_struct *child)
{
    if (is_ours(child)) {
        report((struct kernel_event){.kind = KERNEL_FORK, .task = parent->pid, .other = child->pid}, true);
    } else if (!state.process && child->pid == child->tgid && is_in_command()) {
        state.born_at = child->start_time;
        state.process = child->tgid;
        report((struct kernel_event){.kind = KERNEL_FORK, .other = child->pid}, true);
    }
    return 0;
}

SEC("tp_btf/sys_enter")
int BPF_PROG(on_call, struct pt_regs *registers, long number)
{
    struct task_struct *task = bpf_get_current_task_btf();

    if (!is_ours(task))
        return 0;
    struct kernel_event event = {.kind = KERNEL_CALL, .task = task->pid, .detail = number};

    if (number != __NR_futex) {
        if (state.checks_calls)
            report(event, true);
        return 0;
    }
    event.kind = KERNEL_FUTEX;
    event.detail = registers->MACHINE_ARGUMENT_2 & FUTEX_CMD_MASK;
    event.address = registers->MACHINE_ARGUMENT_1;
    /* The second word is the one that the kernel changes. */
    __u64 second_word = registers->MACHINE_ARGUMENT_5;
    if (event.detail == FUTEX_WAKE_OP)
        event.address = second_word;
    if (event.detail == FUTEX_WAKE_BITSET && second_word == MARK_SIGNATURE) {
        event.kind = KERNEL_MARK;
        event.detail = registers->MACHINE_ARGUMENT_3;
        event.other = registers->MACHINE_ARGUMENT_4;
    }
    report(event, state.checks_calls || (event.kind == KERNEL_MARK && event.detail == MARK_BEGIN));
    return 0;
}

SEC("tp_btf/sys_exit")
int BPF_PROG(on_return, struct pt_regs *registers)
{
    if (registers->MACHINE_CALL_NUMBER != __NR_futex ||
        !futex_command_waits(registers->MACHINE_ARGUMENT_2 & FUTEX_CMD_MASK))
        return 0;
    struct task_struct *task = bpf_get_current_task_btf();

    if (is_ours(task))
        report((struct kernel_event){.kind = KERNEL_WAIT_OVER, .task = task->pid}, false);
    return 0;
}

/* Unlike sched_wakeup, this always runs in the waker's context. */
SEC("tp_btf/sched_waking")
int BPF_PROG(on_waking, struct task_struct *woken)
{
    struct task_struct *waker = bpf_get_current_task_btf();

    if (is_ours(woken) && is_ours(waker))
        report((struct kernel_event){.kind = KERNEL_WAKING, .task = waker->pid, .other = woken->pid}, false);
    return 0;
}

static __always_inline int report_runnable(const struct task_struct *task)
{
    if (is_ours(task))
        report((struct kernel_event){.kind = KERNEL_RUNNABLE, .task = task->pid}, false);
    return 0;
}

SEC("tp_btf/sched_wakeup")
int BPF_PROG(on_wakeup, struct task_struct *task)
{
    return report_runnable(task);
}

SEC("tp_btf/sched_wakeup_new")
int BPF_PROG(on_first_wakeup, struct task_struct *task)
{
    return report_runnable(task);
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool preempted, struct task_struct *from, struct task_struct *to, unsigned from_state)
{
    struct kernel_event event = {
        .kind = KERNEL_SWITCH,
        .task = is_ours(from) ? from->pid : 0,
        .other = is_ours(to) ? to->pid : 0,
        .detail = preempted || from_state == TASK_RUNNING,
    };

    if (event.task || event.other)
        report(event, false);
    return 0;
}
