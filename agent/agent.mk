# The agent library, with the bridge's classes built into it.

BRIDGE_SOURCES := $(wildcard agent/java/java/lang/*.java)
BRIDGE := $(BUILD)/bridge/.compiled

# A JVM that is attached to gets a smaller bridge of the same name.
CAPTURE_BRIDGE := $(BUILD)/capture-bridge/.compiled

# The bridge is part of java.base. Its class files are Java 11's, so that every JDK can define them.
compile_bridge = mkdir -p $(@D) && $(JAVA_HOME)/bin/javac $(JAVAC_FLAGS) -Xlint:-options -source 11 -target 11 \
    --patch-module java.base=$(1) -d $(@D) -h $(2) $(filter %.java,$^) && touch $@

$(BRIDGE): $(BRIDGE_SOURCES) $(BUILD)/flags
	$(call compile_bridge,agent/java,$(BUILD)/gen)

$(CAPTURE_BRIDGE): agent/capture-java/java/lang/SyncPointRecorder.java $(BUILD)/flags
	$(call compile_bridge,agent/capture-java,$(BUILD)/gen/capture)

$(BUILD)/obj/agent/%.o: private BASE_CFLAGS += -isystem $(JAVA_HOME)/include -isystem $(JAVA_HOME)/include/linux
EMBEDDERS := $(patsubst %.c,$(BUILD)/obj/%.o,$(shell grep -l ^EMBED_CLASS agent/*.c))
$(EMBEDDERS): private BASE_CFLAGS += -Wa,-I$(dir $(filter %/.compiled,$^))
$(BUILD)/obj/agent/capture_events.o: $(CAPTURE_BRIDGE)
$(filter-out %/capture_events.o,$(EMBEDDERS)) $(BUILD)/obj/agent/sites.o $(BUILD)/obj/agent/stand_ins.o: $(BRIDGE)

# The agent shares a process with whatever the program loads. So it exports only what the JVM looks up, and
# holds every library that comes as an archive. libzip does not; see packaging/copy-libraries and own_zlib.c.
$(BUILD)/gen/exports.map:
	@mkdir -p $(@D)
	echo '{ global: Agent_On*; Java_*; local: *; };' >$@

archive_of = $(or $(filter /%,$(shell $(CC) -print-file-name=$(1:-l%=lib%.a))),$(1))
AGENT_LIBS = $(foreach word,$(LIBS) -lz,$(if $(filter -lyaml -ljson-c -lexpat -lxxhash -lzstd -lz,$(word)),$(call archive_of,$(word)),$(word)))
link_agent = mkdir -p $(@D) && $(CC) $(CFLAGS) -shared -Wl,-z,defs,-z,nodelete,--exclude-libs,ALL \
    -Wl,--version-script=$(BUILD)/gen/exports.map $(filter %.o %.a,$^) $(AGENT_LIBS) -o $@

$(AGENT): $(call objects,agent) $(MODULE_ARCHIVE) $(BUILD)/gen/exports.map packaging/copy-libraries
	$(link_agent)
	rm -rf $(@D)/reweave
	$(if $(SANITIZE),,CC='$(CC)' packaging/copy-libraries $@ $(@D)/reweave)
