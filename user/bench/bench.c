// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/bench.h"
#include "process/untraced.h"
#include "trace/clock.h"

size_t bench_page_size, bench_address_space_size;

void bench_learn_sizes(void)
{
	/* The stack is in the upper half of the addresses that a process gets unasked. */
	uintptr_t stack = (uintptr_t)__builtin_frame_address(0);

	bench_page_size = getpagesize();
	bench_address_space_size = 1UL << (64 - __builtin_clzl(stack));
}

void bench_result(const struct bench *bench, const char *detail, uint64_t ops,
		  uint64_t ns)
{
	enum clock_kind clock = clock_detect();

	printf("%s%s%s: %" PRIu64 " ops, %.1f %s/op, %.1f ops/s (%s clock)\n",
	       bench->workload->name, detail ? " " : "", detail ? detail : "",
	       ops, (double)ns / (double)ops,
	       clock == CLOCK_KIND_INSTRUCTIONS ? "instructions" : "ns",
	       1e9 * (double)ops / (double)MAX(ns, 1), clock_names[clock]);
	fflush(stdout);
	untraced_add_result(ops, ns);
}

void bench_figure(const char *name, uint64_t value)
{
	printf("  %-24s %" PRIu64 "\n", name, value);
	fflush(stdout);
}

int bench_call_failed(const char *call, struct error *err)
{
	return fail(
		err,
		"ask for less, or raise vm.max_map_count and the limits in ulimit -a",
		"%s failed (%s)", call, strerror(errno));
}

int bench_add_vmas(char *base, uint64_t count, struct error *err)
{
	for (uint64_t i = 0; i < count; i++)
		if (mmap(base + 2 * i * PAGE, PAGE, PROT_READ,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
			 0) == MAP_FAILED)
			return bench_call_failed("mmap", err);
	return 0;
}
