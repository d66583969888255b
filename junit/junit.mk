# The jar for test frameworks. It is compiled against Debian's oldest releases of them, needs none of them
# at run time but the one in use, and carries the command, the agent and the libraries that those link to.

JAVA_LIBRARIES ?= /usr/share/java
FRAMEWORK_JARS := $(patsubst %,$(JAVA_LIBRARIES)/%.jar,junit-jupiter-api junit-platform-commons \
    junit-platform-engine junit-platform-launcher opentest4j apiguardian-api junit4 testng)
GLUE_SOURCES := $(shell find junit/java -name '*.java')
GLUE_CLASSES := $(BUILD)/junit/classes/.compiled
GLUE := $(BUILD)/lib/reweave-junit.jar

.PHONY: junit install-jar
# Without the frameworks, all but `reweave test` still builds.
all: $(if $(SANITIZE)$(filter-out $(wildcard $(FRAMEWORK_JARS)),$(FRAMEWORK_JARS)),,$(GLUE))

junit: ## install missing packages, and build the jar that tests need
	@scripts/install-packages junit
	@$(MAKE) $(JOBS) $(GLUE)

install-jar: junit ## put that jar into the local Maven repository, or into MAVEN_REPOSITORY
	@junit/install-jar $(GLUE) "$${MAVEN_REPOSITORY:-$$HOME/.m2/repository}"

# Joining strings by invokedynamic would add a tenth to the start of each test's JVM.
$(GLUE_CLASSES): $(GLUE_SOURCES) $(BUILD)/flags
	@rm -rf $(@D) && mkdir -p $(@D)
	$(JAVA_HOME)/bin/javac -J-XX:TieredStopAtLevel=1 $(JAVAC_FLAGS) -Xlint:-path -XDstringConcat=inline --release 11 \
	    -cp $(subst $() ,:,$(FRAMEWORK_JARS)) -d $(@D) $(GLUE_SOURCES)
	@touch $@

$(GLUE): $(GLUE_CLASSES) $(COMMAND) $(AGENT) junit/make-jar packaging/bundle $(shell find junit/resources -type f)
	JAVA_HOME='$(JAVA_HOME)' junit/make-jar $@ $(BUILD)
