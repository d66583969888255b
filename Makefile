# Run `make help` for the targets and variables. Everything that is built goes under $(BUILD).

BUILD ?= $(if $(SANITIZE),build/sanitize,build)
CFLAGS ?= -O2 -g

# The oldest JDK, so that what it compiles runs on all of them.
ifeq ($(JAVA_HOME),)
JAVA_HOME := $(firstword $(shell scripts/find-jdks))
endif

BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE -I. -I$(BUILD)/gen -Wall -Wextra -fPIC -fvisibility=hidden -pthread
TEST_CFLAGS := -DBUILD_DIR='"$(BUILD)"'
JAVAC_FLAGS := -g -encoding UTF-8 -Xlint:all

# Every JDK has an unrelated libzip.so, so the right folder comes first in the link path. At run time
# the two cannot be confused, because ours is asked for by its versioned name.
LIBZIP_DIR := $(shell pkg-config --variable=libdir libzip 2>/dev/null)
LIBS := $(addprefix -L,$(LIBZIP_DIR)) -Wl,--as-needed -lzip -lyaml -ljson-c -lexpat -lxxhash -lzstd -ldl -pthread $(LDFLAGS)

ifneq ($(WERROR),)
BASE_CFLAGS += -Werror
JAVAC_FLAGS += -Werror
endif

ifneq ($(SANITIZE),)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
BASE_CFLAGS += $(SANITIZERS)
LIBS += $(SANITIZERS)
endif

.DEFAULT_GOAL := all
include probes/probes.mk

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out $(LEFT_OUT),$(wildcard $(addsuffix /*.c,$(1)))))

MODULES := $(filter-out agent tests bench,$(patsubst %/,%,$(sort $(dir $(wildcard */*.c)))))
COMMAND := $(BUILD)/bin/reweave
AGENT := $(BUILD)/lib/libreweave.so
MODULE_ARCHIVE := $(BUILD)/obj/modules.a
SUPPORT_ARCHIVE := $(BUILD)/obj/support.a

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all help clean examples test test-integrations run-tests demo bench objects lint lint-format lint-shell format FORCE
MAKEFLAGS += --no-print-directory

all: $(COMMAND) $(AGENT) ## build the command and the agent

help: ## show this text
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile junit/junit.mk tests/fuzz/fuzz.mk packaging/packaging.mk | awk -F'|' '{ printf "  make %-17s %s\n", $$1, $$2 }'
	@echo
	@echo '  BUILD=DIR        build there instead of in build/'
	@echo '  PREFIX=DIR       install there instead of in /usr/local; DESTDIR goes in front of it'
	@echo '  BENCHES="a b"    run only bench/a.c and bench/b.c'
	@echo '  WERROR=1         treat warnings as errors'
	@echo '  SANITIZE=1       use ASan and UBSan, in build/sanitize/; `test` then runs the unit tests'
	@echo '  TESTS="a b"      run only tests/test_a.c and tests/test_b.c'
	@echo '  FUZZERS="a b"    fuzz only these targets, for FUZZ_SECONDS each'
	@echo '  PROBES=0         leave out the BPF programs, as when clang or libbpf is missing'
	@echo '  JAVA_HOME=DIR    the JDK to build with'
	@echo '  REWEAVE_JDKS=A:B the JDKs to test on, instead of all those in /usr/lib/jvm'

clean: ## remove what was built
	rm -rf $(BUILD)

# The product

# This file changes only when the flags do, which then rebuilds everything.
FLAGS_IN_USE := $(CC) $(BASE_CFLAGS) $(CFLAGS) $(LIBS) $(JAVA_HOME)
$(BUILD)/flags: FORCE
	@mkdir -p $(BUILD)/gen
	@echo '$(FLAGS_IN_USE)' | cmp -s - $@ || echo '$(FLAGS_IN_USE)' >$@

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(MODULE_ARCHIVE): $(filter-out %/cli/main.o,$(call objects,$(MODULES)))
$(SUPPORT_ARCHIVE): $(call objects,tests/support)

# Appending, unlike replacing, keeps objects of the same name from different folders.
$(MODULE_ARCHIVE) $(SUPPORT_ARCHIVE):
	@mkdir -p $(@D) && rm -f $@
	$(AR) qcs $@ $^

$(COMMAND): $(BUILD)/obj/cli/main.o $(MODULE_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $^ $(LIBS) -o $@

# lib/reweave/ has our own copies of libraries. Unlike a RUNPATH, this also holds for those that they need.
$(COMMAND) $(AGENT): private LIBS += -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/reweave'

include agent/agent.mk
include page/page.mk
include junit/junit.mk
include packaging/packaging.mk

# Java programs

EXAMPLES := $(BUILD)/examples/.compiled
TEST_PROGRAMS := $(BUILD)/tests/java/.compiled

examples: $(EXAMPLES) ## compile examples/java/ into build/examples/

$(EXAMPLES): $(wildcard examples/java/*/*.java)
$(TEST_PROGRAMS): $(wildcard tests/java/*.java tests/java/*/*.java tests/support/java/*.java) | $(GLUE_CLASSES)

$(EXAMPLES) $(TEST_PROGRAMS): $(BUILD)/flags
	@mkdir -p $(@D)
	@JAVA_HOME='$(JAVA_HOME)' JAVAC_FLAGS='$(JAVAC_FLAGS)' MORE_CLASSES=$(dir $(GLUE_CLASSES)) \
	    scripts/compile-java $(@D) $(filter %.java,$(if $(filter $(BUILD)/flags,$?),$^,$?))
	@touch $@

# Tests and benchmarks

# A test that runs Java programs includes example.h or trial.h; the others are the unit tests. A JVM cannot load
# an agent that was built with sanitizers.
TEST_SOURCES := $(wildcard tests/test_*.c)
ifneq ($(SANITIZE),)
TEST_SOURCES := $(shell grep -LE 'tests/support/(example|trial).h' $(TEST_SOURCES) </dev/null)
endif
TESTS ?= $(patsubst tests/test_%.c,%,$(TEST_SOURCES))
TEST_BINARIES := $(TESTS:%=$(BUILD)/tests/test_%)
BENCHES ?= $(patsubst bench/%.c,%,$(wildcard bench/*.c)) build-tools
BENCH_SCRIPTS := $(wildcard $(addprefix bench/,$(filter build-tools,$(BENCHES))))
BENCH_BINARIES := $(patsubst %,$(BUILD)/bench/%,$(filter-out build-tools,$(BENCHES)))

$(BUILD)/obj/tests/%.o $(BUILD)/obj/bench/%.o: private BASE_CFLAGS += $(TEST_CFLAGS)

link_with_support = mkdir -p $(@D) && $(CC) $(CFLAGS) $^ $(LIBS) -lcmocka -lm -o $@

$(TEST_BINARIES) $(BENCH_BINARIES): $(BUILD)/%: $(BUILD)/obj/%.o $(SUPPORT_ARCHIVE) $(MODULE_ARCHIVE)
	$(link_with_support)

include tests/faults/faults.mk
include tests/fuzz/fuzz.mk

# These targets build in a second make, which sees the JDK and the libraries that were just installed.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

test: ## install missing packages, build, and run the tests on every JDK
	@scripts/install-packages test
	@$(MAKE) $(JOBS) run-tests

run-tests: all $(TEST_BINARIES) $(if $(SANITIZE),,$(EXAMPLES) $(TEST_PROGRAMS))
	@scripts/run-tests $(TEST_BINARIES)

test-integrations: ## test with Maven, Gradle, actionlint and JDK 11 and 21, which need Maven Central and micromamba
	@scripts/install-packages integrations
	@$(MAKE) $(JOBS) all
	@$(MAKE) $(JOBS) --output-sync $(INTEGRATIONS)

INTEGRATIONS := $(addprefix run-integration/,maven gradle recipes jdks)
run-integration/%: FORCE
	@tests/integration/$*

demo: ## install missing packages, build, then record a program and replay it
	@scripts/install-packages demo
	@$(MAKE) $(JOBS) all examples
	@scripts/demo $(BUILD)

bench: all $(EXAMPLES) $(TEST_PROGRAMS) $(BENCH_BINARIES) ## run the benchmarks in bench/
	@for program in $(BENCH_BINARIES) $(BENCH_SCRIPTS); do $$program || exit; done

include bench/peers/peers.mk

# Style

SOURCE_FOLDERS := $(MODULES) $(wildcard agent tests bench examples junit)
FORMATTED = $(shell find $(SOURCE_FOLDERS) -name '*.[ch]' -o -name '*.java' -o -path 'page/*.js')
SHELL_SCRIPTS = $(shell grep -rlIE '^.!.*\b(ba)?sh$$' .ci scripts packaging $(SOURCE_FOLDERS))
TIDIED := $(patsubst %.o,%.tidy,$(call objects,$(SOURCE_FOLDERS) tests/faults tests/fuzz tests/support bench/peers))

# The analyzer gives up on a function after this many states. Its default, three times as many, would
# take a third of CI's time.
ANALYZER_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=75000

# Depending on the object brings in the headers, generated ones too.
$(BUILD)/obj/%.tidy: %.c $(BUILD)/obj/%.o .clang-tidy
	@echo clang-tidy $<
	@clang-tidy --quiet $< -- $(BASE_CFLAGS) $(TEST_CFLAGS) -fno-caret-diagnostics $(ANALYZER_BUDGET) \
	    -isystem $(JAVA_HOME)/include -isystem $(JAVA_HOME)/include/linux
	@touch $@

objects: $(TIDIED:.tidy=.o)

lint: lint-format lint-shell $(TIDIED) ## run clang-format, shellcheck, clang-tidy and tsc

lint-format:
	@echo clang-format && clang-format --dry-run --Werror $(FORMATTED)

lint-shell:
	shellcheck --external-sources $(SHELL_SCRIPTS)

format: ## format the C, Java and JavaScript sources in place
	@clang-format -i $(FORMATTED)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
