# The BPF programs, which are built into the command. They need clang and libbpf, and know the registers
# of x86-64. Where any of that is missing, no_loader.c takes the loader's place and says so.

BPF_CC ?= clang
PROBES ?= $(shell $(CC) -dumpmachine | grep -q ^x86_64 && pkg-config --atleast-version=1.0 libbpf 2>/dev/null && \
    $(BPF_CC) -target bpf -fsyntax-only -x c /dev/null 2>/dev/null && echo 1)
PROBES := $(PROBES)

ifeq ($(PROBES),1)
LEFT_OUT := probes/no_loader.c
LIBS += -lbpf
else
LEFT_OUT := probes/loader.c
endif

BPF_OBJECT := $(BUILD)/obj/probes/bpf/probes.bpf.o

# -g gives the BTF that CO-RE needs. With this target, clang does not look for <asm/...> by itself.
$(BPF_OBJECT): probes/bpf/probes.bpf.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(BPF_CC) -target bpf -O2 -g -I. -idirafter /usr/include/$(shell $(CC) -print-multiarch) \
	    $(filter -W%,$(BASE_CFLAGS)) -Wno-unused-parameter -MMD -MP -c $< -o $@

$(BUILD)/obj/probes/loader.o: private BASE_CFLAGS += -Wa,-I$(dir $(BPF_OBJECT))
$(BUILD)/obj/probes/loader.o: $(BPF_OBJECT)

# The names of the system calls, from the C library's headers.
$(BUILD)/gen/call_names.h: $(BUILD)/flags
	$(CC) -dM -E -include sys/syscall.h -x c /dev/null | \
	    sed -n 's/^#define SYS_\([a-z0-9_]*\) .*/[SYS_\1] = "\1",/p' >$@

$(BUILD)/obj/probes/calls.o: $(BUILD)/gen/call_names.h
