JAVA_HOME ?= $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))
CFLAGS ?= -O2 -g
BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE -I. -Ibuild/gen -Wall -Wextra -fPIC -fvisibility=hidden -pthread
LIBS := -lzip -lyaml -lxxhash -lzstd -ldl -pthread

objects = $(patsubst %.c,build/obj/%.o,$(wildcard $(addsuffix /*.c,$(1))))

all: build/bin/reweave build/lib/libreweave.so

build/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

build/bin/reweave: $(call objects,cli report schedules rewriter common)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $^ $(LIBS) -o $@

include agent/agent.mk
-include $(wildcard build/obj/*/*.d)
