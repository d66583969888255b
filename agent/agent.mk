# The agent library, with the bridge class built into it.

AGENT_CFLAGS = -isystem $(JAVA_HOME)/include -isystem $(JAVA_HOME)/include/linux
BRIDGE_SOURCES := $(wildcard agent/java/java/lang/*.java)

build/obj/agent/%.o: BASE_CFLAGS += $(AGENT_CFLAGS)

build/lib/libreweave.so: $(call objects,agent recorder replayer schedules rewriter common)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -shared -Wl,-z,defs -Wl,-z,nodelete $^ $(LIBS) -o $@
