# SPDX-License-Identifier: GPL-2.0-only
#
# Building and running the tests; part of the Makefile.

PYTHON ?= /usr/bin/python3
SECONDS ?= 600
UNIT_SECONDS := 300
SANITIZE := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all

# Tests link what they need of the program from this.
LIBRARY := $(B)/libmaplescope.a
UNITS := $(basename $(wildcard tests/unit/test_*.c))
FUZZERS := $(basename $(wildcard tests/fuzz/fuzz_*.c))
TEST_TOOLS := $(patsubst %.c,$(B)/%,$(wildcard tests/tools/*.c))

.PHONY: test test-all test-programs test-tools sanitized fuzz

$(LIBRARY): $(filter-out %/main.o,$(OBJECTS))
	rm -f $@
	$(AR) rcs $@ $^

$(B)/tests/unit/%: $(B)/tests/unit/%.o $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(LIBS)

$(B)/tests/unit/test_details: LDFLAGS += -Wl,--wrap=strcmp

$(B)/tests/fuzz/%: $(B)/tests/fuzz/%.o $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -Wl,--wrap=folder_make -o $@ $(filter %.o,$^) $(LIBRARY) $(LIBS)

$(B)/tests/fuzz/fuzz_recording: $(B)/tests/fuzz/mutate_json.o

$(B)/tests/tools/%: $(B)/tests/tools/%.o
	$(CC) $(CFLAGS) -static -o $@ $^ -pthread $(PLACEMENT)

# It maps 400 pages below itself, which may be of 64 KiB.
$(B)/tests/tools/known_trees: PLACEMENT := -Wl,-Ttext-segment=0x4000000

# With the skeletons of the usual build.
sanitized: $(SKELETONS)
	@$(MAKE) -s B=$(B)/sanitized CC=$(CLANG) CFLAGS='$(SANITIZE)' \
		SKELETONS= CPPFLAGS='-isystem $(B)/bpf' \
		$(addprefix $(B)/sanitized/,$(UNITS) $(FUZZERS))

test-tools: $(TEST_TOOLS)

test-programs: all sanitized test-tools $(B)/tests/peers/baseline

test test-all:
	@scripts/setup build run arm64 test deb static $(filter test-all,$@)
	@$(MAKE) -s $(JOBS) test-programs
	@set -e; for unit in $(UNITS); do \
		timeout --foreground --verbose $(UNIT_SECONDS) $(B)/sanitized/$$unit; done
	tests/fuzz/run short
	$(PYTHON) -m pytest tests $(if $(filter test-all,$@),--all-kernels)

fuzz:
	@scripts/setup build test
	@$(MAKE) -s $(JOBS) all sanitized
	tests/fuzz/run '$(SECONDS)'
