# SPDX-License-Identifier: GPL-2.0-only
#
#   make            build/maplescope
#   make setup      install the packages to build it, to boot guests, to compile kernels, and for arm64
#   make run        set up, boot a stock kernel and show its histograms
#   make modules    maplescope.ko and every engine [KERNEL=7.3]
#   make engine     one engine: SOURCE=tree NAME=name [PATCH=file|glob|folder]
#   make test       set up and test, on the kernels that differ most
#   make test-all   the same and the slow tests, on every supported kernel
#   make bench      what tracing costs and how accurate it is, into results/
#   make fuzz       fuzz each parser for [SECONDS=600]
#   make lint       formatters, linters and type checkers
#   make install    [PREFIX=/usr/local] [DESTDIR=]; also install-dkms and uninstall
#   make deb        Debian packages, in build/deb
#   make static     build/maplescope-static, to copy to another machine
#   make ARCH=arm64 [static]   cross-build into build/arm64

VERSION := $(shell sed -n '1s/.*(\(.*\)).*/\1/p' debian/changelog)
B := build
# Only from the command line, as kernel developers often have ARCH in their environment.
ifeq ($(origin ARCH),command line)
CROSS := $(shell OPTION_ARCH='$(ARCH)' scripts/cross-libraries || echo failed)
$(if $(filter failed,$(CROSS)),$(error cannot build for $(ARCH)))
endif
ifdef CROSS
$(if $(filter-out all static clean test-tools build/% /%,$(MAKECMDGOALS)), \
	$(error a cross build makes only "all" and "static"; make the rest on an arm64 machine))
TRIPLET := $(word 1,$(CROSS))
CROSS_LIBRARIES := $(word 2,$(CROSS))
CROSS_LIBRARY_PATHS := $(CROSS_LIBRARIES)/usr/lib/$(TRIPLET) $(CROSS_LIBRARIES)/lib/$(TRIPLET)
B := build/arm64
CC := $(TRIPLET)-gcc
override CPPFLAGS += -isystem $(CROSS_LIBRARIES)/usr/include
override LDFLAGS += $(foreach path,$(CROSS_LIBRARY_PATHS),-L$(path) -Xlinker -rpath-link=$(path))
CROSS_BPF_FLAGS := -isystem $(CROSS_LIBRARIES)/usr/include -isystem /usr/$(TRIPLET)/include
export PKG_CONFIG_LIBDIR := $(CROSS_LIBRARIES)/usr/lib/$(TRIPLET)/pkgconfig
else
# There may be no compiler yet.
TRIPLET := $(shell $(CC) -dumpmachine 2>/dev/null || uname -m)
endif
# Chooses a file in each of bpf/arch, user/process/arch and user/trace/arch.
CPU := $(firstword $(subst -, ,$(TRIPLET)))
CLANG ?= clang
ifndef BPFTOOL
BPFTOOL := $(shell scripts/find-linux-tool bpftool)
endif
JOBS := -j$(shell nproc)

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes \
	-Wno-unused-parameter $(if $(WERROR),-Werror)
CFLAGS ?= -O2 -g
USER_FLAGS := -std=gnu11 -D_GNU_SOURCE -Iuser -I. -isystem $(B)/bpf $(WARNINGS)
BPF_FLAGS := -target bpf -mcpu=v3 -O2 -g -I. -Iuser -include bpf/arch/$(CPU).h \
	$(CROSS_BPF_FLAGS) -idirafter /usr/include/$(TRIPLET) -Wall \
	$(if $(WERROR),-Werror)
# The program is also the workload of "bench". Each shared library changes its
# address space and slows its start, and the shared libarchive would bring ten.
ARCHIVE_LIBS ?= -l:libarchive.a -l:libzstd.a
CAP_LIBS ?= -l:libcap.a
PCRE_LIBS ?= -l:libpcre2-8.a
LIBS := -lbpf -ldw -lelf $(ARCHIVE_LIBS) -llzma -lz $(CAP_LIBS) $(PCRE_LIBS) \
	-ljansson -lncursesw -ltinfo -lm -pthread

SOURCES := $(filter-out $(wildcard user/*/arch/*.c),$(wildcard user/*.c user/*/*.c user/*/*/*.c)) \
	user/process/arch/$(CPU).c user/trace/arch/$(CPU).c
OBJECTS := $(SOURCES:%.c=$(B)/%.o)
SKELETONS := $(patsubst %.bpf.c,$(B)/%.skel.h,$(wildcard bpf/*.bpf.c))
BPF_HEADERS := $(wildcard bpf/*.h bpf/arch/*.h) kmod/keys.h kmod/hook_keys.h kmod/uapi.h \
	user/model/buckets.h user/model/counters.h

.PHONY: all setup modules engine run bench lint format clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(B)/maplescope

$(B)/maplescope: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

# Once for each build folder, before anything is compiled.
$(B)/needs-checked:
	@$(foreach name,CPU CC CPPFLAGS CFLAGS LDFLAGS CLANG BPFTOOL ARCHIVE_LIBS CAP_LIBS PCRE_LIBS,$(name)='$($(name))') \
		scripts/check-build-needs
	@mkdir -p $(@D)
	@touch $@

$(B)/%.o: %.c | $(B)/needs-checked
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(CPPFLAGS) $(CFLAGS) -MD -MP -c -o $@ $<

$(B)/user/main.o: debian/changelog
$(B)/user/main.o: USER_FLAGS += -DVERSION='"$(VERSION)"'
$(filter $(B)/user/trace/% $(B)/user/ops/%,$(OBJECTS)): | $(SKELETONS)

# Linking drops DWARF and keeps BTF.
define compile-bpf
@mkdir -p $(@D)
$(CLANG) $(BPF_FLAGS) -DDETAIL=$(1) -c -o $@.full $<
$(BPFTOOL) gen object $@ $@.full
endef

$(B)/%.bpf.o: %.bpf.c $(BPF_HEADERS) | $(B)/needs-checked
	$(call compile-bpf,0)

$(B)/%_detail.bpf.o: %.bpf.c $(BPF_HEADERS) | $(B)/needs-checked
	$(call compile-bpf,1)

# Both builds go in one header; see OBJECT_OPEN().
$(B)/%.skel.h: $(B)/%.bpf.o $(B)/%_detail.bpf.o
	$(BPFTOOL) gen skeleton $< name $(*F)_bpf >$@
	$(BPFTOOL) gen skeleton $(word 2,$^) name $(*F)_detail_bpf >>$@

$(B)/tests/peers/baseline: tests/peers/baseline.c $(B)/tests/peers/baseline.skel.h
	$(CC) $(USER_FLAGS) -isystem $(@D) $(CFLAGS) -o $@ $< -lbpf

# The tests are not installed.
include packaging/packaging.mk $(wildcard tests/tests.mk)

PURPOSES := build run kernel arm64
# These compile no kernel.
modules engine run: PURPOSES := build run

setup:
	@scripts/setup $(PURPOSES)

modules: setup
	@$(MAKE) -s $(JOBS) all
	@$(B)/maplescope carry --all $(if $(KERNEL),--kernel '$(KERNEL)')

engine: setup
	@$(MAKE) -s $(JOBS) all
	@$(B)/maplescope carry --source '$(SOURCE)' --name '$(NAME)' \
		$(PATCH:%=--patch '%') $(if $(KERNEL),--kernel '$(KERNEL)')

run: setup
	@$(MAKE) -s $(JOBS) all
	@scripts/demo

bench: $(patsubst %,results/%.md,probe-cost accuracy native-cost startup scale fraction turnaround profile profile-cost \
	padding-cost benchmarks false-alarms capture replay iova iova-replay)

# Remade whenever it is asked for.
results/%.md: FORCE
	@scripts/setup build run results
	@$(MAKE) -s $(JOBS) all $(TEST_TOOLS) $(B)/tests/peers/baseline
	scripts/results/$* >$(B)/$*.md
	@mv $(B)/$*.md $@

lint:
	@scripts/setup build run arm64 lint
	@$(MAKE) -s $(JOBS) B=$(B)/strict WERROR=1 all $(B)/strict/tests/peers/baseline
	@USER_FLAGS='$(USER_FLAGS) -isystem $(B)/strict/bpf -isystem $(B)/strict/tests/peers' \
		BPF_FLAGS='$(BPF_FLAGS) -DDETAIL=1' scripts/lint

format:
	git ls-files -z '*.c' '*.h' | xargs -0 clang-format -i

clean:
	rm -rf $(B)

-include $(wildcard $(B)/user/*.d $(B)/user/*/*.d $(B)/user/*/*/*.d $(B)/tests/*/*.d)
