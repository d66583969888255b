# The agent library, with the bridge's classes built into it.

BRIDGE_SOURCES := $(wildcard agent/java/java/lang/*.java)
BRIDGE := $(BUILD)/bridge/.compiled

# The bridge is part of java.base. Its class files are Java 11's, so that every JDK can define them.
$(BRIDGE): $(BRIDGE_SOURCES) $(BUILD)/flags
	@mkdir -p $(@D)
	$(JAVA_HOME)/bin/javac $(JAVAC_FLAGS) -Xlint:-options -source 11 -target 11 \
	    --patch-module java.base=agent/java -d $(@D) -h $(BUILD)/gen $(BRIDGE_SOURCES)
	@touch $@

$(BUILD)/obj/agent/%.o: private BASE_CFLAGS += -isystem $(JAVA_HOME)/include -isystem $(JAVA_HOME)/include/linux
EMBEDDERS := $(patsubst %.c,$(BUILD)/obj/%.o,$(shell grep -l ^EMBED_CLASS agent/*.c))
$(EMBEDDERS): private BASE_CFLAGS += -Wa,-I$(BUILD)/bridge
$(EMBEDDERS) $(BUILD)/obj/agent/sites.o: $(BRIDGE)

$(AGENT): $(call objects,agent) $(MODULE_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -shared -Wl,-z,defs -Wl,-z,nodelete $^ $(LIBS) -o $@
