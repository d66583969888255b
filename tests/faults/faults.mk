# The faulty build of the command and the agent; see fault.h.

FAULTY := $(BUILD)/faulty/bin/reweave $(BUILD)/faulty/lib/libreweave.so

$(BUILD)/faulty/bin/reweave: $(BUILD)/obj/tests/faults/loader.o $(BUILD)/obj/cli/main.o $(MODULE_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $^ -Wl,--wrap=bpf_map__set_max_entries,--wrap=ring_buffer__consume,--wrap=stat $(LIBS) -o $@

$(BUILD)/faulty/lib/libreweave.so: $(BUILD)/obj/tests/faults/token.o $(call objects,agent) $(MODULE_ARCHIVE) \
    $(BUILD)/gen/exports.map
	$(link_agent) -Wl,--wrap=token_give,--wrap=token_take

ifeq ($(PROBES),1)
$(BUILD)/tests/test_kernel_jvm: | $(FAULTY)
endif
