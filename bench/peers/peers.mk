# The comparison with other tools. It downloads them, so no other target runs it.

PEERS := $(BUILD)/peers

.PHONY: bench-peers

$(PEERS)/.set-up: bench/peers/set-up bench/peers/pom.xml
	bench/peers/set-up $(PEERS)
	@touch $@

$(PEERS)/classes/.compiled: $(wildcard bench/peers/*.java) $(PEERS)/.set-up
	$(PEERS)/jdk/bin/javac $(JAVAC_FLAGS) -proc:none -d $(@D) -cp '$(PEERS)/fray/*:$(PEERS)/lincheck/*' \
	    $(filter %.java,$^)
	@touch $@

$(PEERS)/compare: $(call objects,bench/peers) $(SUPPORT_ARCHIVE) $(MODULE_ARCHIVE)
	$(link_with_support)

bench-peers: all $(EXAMPLES) $(PEERS)/classes/.compiled $(PEERS)/compare ## compare with Fray and Lincheck
	@$(PEERS)/compare
