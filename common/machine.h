/*
 * All that differs between processors: x86-64, and aarch64, for which this compiles but has not been run.
 * The BPF programs are for x86-64 alone.
 */
#pragma once

#if defined(__bpf__)

/* A system call's number and arguments. The loader finds the fields by their names. */
struct pt_regs {
    unsigned long orig_ax, di, si, dx, r10, r8;
} __attribute__((preserve_access_index));

#define MACHINE_CALL_NUMBER orig_ax
#define MACHINE_ARGUMENT_1 di
#define MACHINE_ARGUMENT_2 si
#define MACHINE_ARGUMENT_3 dx
#define MACHINE_ARGUMENT_4 r10
#define MACHINE_ARGUMENT_5 r8

#else

#include <linux/audit.h>
#include <stdint.h>
#include <ucontext.h>

/*
 * MACHINE_AUDIT_ARCH is how seccomp names the calling convention. machine_return_to_call() takes the
 * registers of a function that has not built its frame yet, and makes them those of its caller, within
 * the call instruction.
 */
#if defined(__x86_64__)

#define MACHINE_AUDIT_ARCH AUDIT_ARCH_X86_64
#define MACHINE_INSTRUCTION(context) ((context)->uc_mcontext.gregs[REG_RIP])
#define MACHINE_STACK(context) ((context)->uc_mcontext.gregs[REG_RSP])

static inline void machine_return_to_call(ucontext_t *context)
{
    MACHINE_INSTRUCTION(context) = *(greg_t *)MACHINE_STACK(context) - 1; // NOLINT(performance-no-int-to-ptr)
    MACHINE_STACK(context) += sizeof(greg_t);
}

#elif defined(__aarch64__)

#define MACHINE_AUDIT_ARCH AUDIT_ARCH_AARCH64
#define MACHINE_INSTRUCTION(context) ((context)->uc_mcontext.pc)
#define MACHINE_STACK(context) ((context)->uc_mcontext.sp)

static inline void machine_return_to_call(ucontext_t *context)
{
    enum {
        LINK_REGISTER = 30
    };

    MACHINE_INSTRUCTION(context) = context->uc_mcontext.regs[LINK_REGISTER] - 1;
}

#else
#error "reweave builds for x86-64 and aarch64 only"
#endif
#endif
