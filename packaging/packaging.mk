# Installing and packing. The user's paths may hold any character, so the shell gets them as variables.

PREFIX ?= /usr/local
install uninstall: export INSTALL_PREFIX = $(PREFIX)
install uninstall: export INSTALL_ROOT = $(DESTDIR)

# Only bash expands the tilde in PREFIX=~/.local.
INSTALL_FOLDER = "$$INSTALL_ROOT$(if $(filter ~/%,$(firstword $(PREFIX))),$$HOME$${INSTALL_PREFIX\#?},$$INSTALL_PREFIX)"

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
	@scripts/install-packages install-checks
	tests/install/cross-compile $(BUILD)/aarch64
	tests/install/bare-root $(BUILD)
