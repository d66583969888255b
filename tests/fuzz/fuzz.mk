# libFuzzer over our parsers; see targets.h. Each target runs in a folder of its own under
# $(BUILD)/fuzz/runs/, which keeps its corpus for the next time and any input that failed.

FUZZERS ?= $(shell sed -n 's/^const struct fuzz_target fuzz_\([a-z]*\) = .*/\1/p' tests/fuzz/*.c)
FUZZ_SECONDS ?= 600

$(SUPPORT_ARCHIVE): $(filter-out %/entry.o,$(call objects,tests/fuzz))

$(BUILD)/fuzzer: $(BUILD)/obj/tests/fuzz/entry.o $(SUPPORT_ARCHIVE) $(MODULE_ARCHIVE)
	$(link_with_support) -fsanitize=fuzzer

.PHONY: fuzz
fuzz: ## run libFuzzer with ASan and UBSan over each parser, for ten minutes each
	@scripts/install-packages fuzz
	@$(MAKE) CC=clang SANITIZE=1 PROBES=0 BUILD=$(BUILD)/fuzz CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' \
	    $(FUZZERS:%=run-fuzzer/%)

run-fuzzer/%: $(BUILD)/fuzzer FORCE
	@mkdir -p $(BUILD)/runs/$* && ln -sf ../../fuzzer $(BUILD)/runs/$*/$*
	cd $(BUILD)/runs/$* && ./$* -max_total_time=$(FUZZ_SECONDS) -timeout=10 -malloc_limit_mb=200 \
	    -verbosity=0 -print_final_stats=1 corpus
