# SPDX-License-Identifier: GPL-2.0-only
#
# Installing and packaging; part of the Makefile.

PREFIX ?= /usr/local
UNITDIR ?= $(PREFIX)/lib/systemd/system
SHARE = $(DESTDIR)$(PREFIX)/share
DKMS = $(DESTDIR)/usr/src/maplescope-$(VERSION)

MODULE_SOURCES = $(wildcard kmod/*.h kmod/*/*.[ch] kmod/*/*/*.h) kmod/Kbuild
# From these, "vm --arch" cross-builds the guest's maplescope.
PROGRAM_SOURCES = $(wildcard bpf/*.[ch] bpf/arch/* user/*.c user/*/*.[ch] user/*/*/*.[ch]) Makefile \
	packaging/packaging.mk debian/changelog

# $(call copy,MODE,FILES,FOLDER): each keeps its path below the folder.
copy = for file in $(2); do install -D -m $(1) $$file '$(3)'/$$file || exit; done

.PHONY: install install-dkms uninstall deb static

$(B)/maplescope.1: packaging/make-man $(B)/maplescope
	$^ >$@

# The program finds its scripts at ../share/maplescope, and they find the sources there.
install: $(B)/maplescope $(B)/maplescope.1
	rm -rf '$(SHARE)/maplescope' '$(SHARE)/doc/maplescope'
	install -D $(B)/maplescope '$(DESTDIR)$(PREFIX)/bin/maplescope'
	@$(call copy,755,$(addprefix scripts/,build build-players cache carry check-build-needs cross-libraries digests \
		find-linux-tool guest-init vm),$(SHARE)/maplescope)
	@$(call copy,644,$(MODULE_SOURCES) $(wildcard kernel/*.config kernel/iova/* shim/*.[ch] shim/iova/*) $(PROGRAM_SOURCES) \
		$(filter-out %/plot.sh %/replays.sh %/results.sh,$(wildcard scripts/lib/*.sh scripts/lib/arch/*)),$(SHARE)/maplescope)
	@$(call copy,644,README.md $(wildcard docs/* results/*) packaging/alerts.yml,$(SHARE)/doc/maplescope)
	install -D -m 644 $(B)/maplescope.1 '$(SHARE)/man/man1/maplescope.1'
	install -D -m 644 packaging/completion.bash '$(SHARE)/bash-completion/completions/maplescope'
	sed 's|=/usr/bin/maplescope|=$(PREFIX)/bin/maplescope|' packaging/maplescope.service | \
		install -D -m 644 /dev/stdin '$(DESTDIR)$(UNITDIR)/maplescope.service'

install-dkms:
	@$(call copy,644,$(filter-out kmod/carried/% kmod/Kbuild,$(MODULE_SOURCES)),$(DKMS))
	install -m 644 kmod/Kbuild '$(DKMS)'
	sed 's/.MODULE_VERSION./$(VERSION)/' packaging/dkms.conf | install -m 644 /dev/stdin '$(DKMS)/dkms.conf'

uninstall:
	rm -rf '$(SHARE)/maplescope' '$(SHARE)/doc/maplescope'
	rm -f '$(DESTDIR)$(PREFIX)/bin/maplescope' '$(SHARE)/man/man1/maplescope.1' \
		'$(SHARE)/bash-completion/completions/maplescope' '$(DESTDIR)$(UNITDIR)/maplescope.service'

# From a copy, because dpkg writes in and above the source tree.
deb:
	@scripts/setup build deb
	rm -rf $(B)/deb
	mkdir -p $(B)/deb/source
	tar -c --exclude=./build --exclude=./.git . | tar -x -C $(B)/deb/source
	cd $(B)/deb/source && env -u MAKEFLAGS -u MAKELEVEL DEB_BUILD_OPTIONS=noautodbgsym dpkg-buildpackage -b --no-sign
	rm -rf $(B)/deb/source
	@ls $(B)/deb/*.deb

static:
	@scripts/setup build static $(if $(CROSS),arm64)
	@$(MAKE) -s $(JOBS) $(B)/maplescope-static
	@echo $(B)/maplescope-static

$(B)/maplescope-static: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -static -s -o $@ $^ $(LIBS) $$(pkg-config --static --libs libdw)
