# Installing and packing. The user's paths may hold any character, so the shell gets them as variables.

PREFIX ?= /usr/local
install uninstall: export INSTALL_PREFIX = $(PREFIX)
install uninstall: export INSTALL_ROOT = $(DESTDIR)

# Only bash expands the tilde in PREFIX=~/.local.
BELOW_HOME = $$HOME$${INSTALL_PREFIX\#?}
INSTALL_FOLDER = "$$INSTALL_ROOT$(if $(filter ~/%,$(firstword $(PREFIX))),$(BELOW_HOME),$$INSTALL_PREFIX)"

.PHONY: install uninstall dist test-install

# A packager, who sets DESTDIR, brings the packages. After a build there is no need for them either.
install: ## install missing packages, build, and copy everything under PREFIX
	@$(if $(DESTDIR)$(wildcard $(GLUE)),,scripts/install-packages junit)
	@$(MAKE) $(JOBS) all
	packaging/install-files add $(BUILD) $(INSTALL_FOLDER)

uninstall: ## remove what `make install` put under PREFIX
	packaging/install-files remove $(BUILD) $(INSTALL_FOLDER)

dist: ## install missing packages, and build a tarball and a .deb in build/dist/
	@scripts/install-packages dist
	@$(MAKE) $(JOBS) all $(GLUE)
	@packaging/make-dist $(BUILD)

test-install: dist ## as root: cross-compile, and try each way to install in a bare Debian root
	@scripts/install-packages demo install-checks
	@$(MAKE) examples
	tests/install/cross-compile $(BUILD)/aarch64
	tests/install/bare-root $(BUILD)

# The native libraries of tests/java/install/OwnLibraries.java.
DECOYS := $(BUILD)/tests/decoys

$(DECOYS)/libuser.so: tests/install/decoy.c tests/install/user.c
	@mkdir -p $(@D)
	$(CC) $(DECOY_FLAGS) -DZSTD $< -Wl,-soname,libzstd.so.1 -o $(@D)/libzstd.so.1
	$(CC) $(DECOY_FLAGS) $< -Wl,-soname,libz.so.1 -o $(@D)/libz.so.1
	$(CC) $(DECOY_FLAGS) tests/install/user.c $(@D)/libzstd.so.1 $(@D)/libz.so.1 -Wl,-rpath,'$$ORIGIN' -ldl -o $@

DECOY_FLAGS = -shared -fPIC $(filter -W%,$(BASE_CFLAGS))
$(BUILD)/tests/test_install: | $(DECOYS)/libuser.so
