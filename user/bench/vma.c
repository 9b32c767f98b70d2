// SPDX-License-Identifier: GPL-2.0-only
/* Workloads that map, protect, unmap and copy VMAs. */

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/bench.h"

static uint32_t *make_order(const struct bench *bench)
{
	uint64_t count = bench->value[PARAM_MAPPINGS],
		 seed = bench->value[PARAM_SEED];
	uint32_t *order = xcalloc(count, sizeof(*order));

	for (uint32_t i = 0; i < count; i++) {
		uint32_t place = bench->value[PARAM_ORDER] == ORDER_RANDOM ?
					 random_next(&seed) % (i + 1) :
					 i;

		order[i] = order[place];
		order[place] = bench->value[PARAM_ORDER] == ORDER_DESCENDING ?
				       count - 1 - i :
				       i;
	}
	return order;
}

static int map_then_unmap(const uint32_t *order, uint64_t count,
			  struct error *err)
{
	for (uint64_t i = 0; i < count; i++)
		if (bench_add_vmas(ARENA + 2 * PAGE * order[i], 1, err))
			return -1;
	for (uint64_t i = 0; i < count; i++)
		if (munmap(ARENA + 2 * PAGE * order[i], PAGE))
			return bench_call_failed("munmap", err);
	return 0;
}

static int run_mmap(const struct bench *bench, struct error *err)
{
	uint64_t ops = bench->value[PARAM_OPS],
		 batch = bench->value[PARAM_MAPPINGS];
	uint32_t *order = make_order(bench);
	uint64_t start = now_ns();
	int result = 0;

	/* At least one full round, or there would never be that many mappings. */
	ops = MAX(ops, batch);
	for (uint64_t done = 0; done < ops && !result; done += batch)
		result = map_then_unmap(order, MIN(batch, ops - done), err);
	if (!result)
		bench_result(bench, NULL, ops, now_ns() - start);
	free(order);
	return result;
}

static int run_mprotect(const struct bench *bench, struct error *err)
{
	uint64_t vmas = MAX(bench->value[PARAM_VMAS], 1),
		 seed = bench->value[PARAM_SEED], start;

	for (uint64_t i = 0; i < vmas; i++)
		if (mmap(ARENA + 4 * PAGE * i, 3 * PAGE, PROT_READ,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
			 0) == MAP_FAILED)
			return bench_call_failed("mmap", err);
	start = now_ns();
	for (uint64_t op = 0; op < bench->value[PARAM_OPS]; op++) {
		char *middle =
			ARENA + (4 * (random_next(&seed) % vmas) + 1) * PAGE;

		if (mprotect(middle, PAGE, PROT_NONE) ||
		    mprotect(middle, PAGE, PROT_READ))
			return bench_call_failed("mprotect", err);
	}
	bench_result(bench, NULL, bench->value[PARAM_OPS], now_ns() - start);
	return 0;
}

static int run_munmap(const struct bench *bench, struct error *err)
{
	uint64_t vmas = bench->value[PARAM_VMAS], ns = 0;

	for (uint64_t op = 0; op < bench->value[PARAM_OPS]; op++) {
		uint64_t start;

		if (bench_add_vmas(ARENA, vmas, err))
			return -1;
		start = now_ns();
		if (munmap(ARENA, 2 * PAGE * vmas))
			return bench_call_failed("munmap", err);
		ns += now_ns() - start;
	}
	bench_result(bench, NULL, bench->value[PARAM_OPS], ns);
	return 0;
}

static int run_fork(const struct bench *bench, struct error *err)
{
	uint64_t start;

	if (bench_add_vmas(ARENA, bench->value[PARAM_VMAS], err))
		return -1;
	start = now_ns();
	for (uint64_t op = 0; op < bench->value[PARAM_OPS]; op++) {
		pid_t child = fork();

		if (child < 0)
			return bench_call_failed("fork", err);
		if (!child)
			_exit(0);
		waitpid(child, NULL, 0);
	}
	bench_result(bench, NULL, bench->value[PARAM_OPS], now_ns() - start);
	return 0;
}

const struct workload vma_workloads[] = {
	{ "mmap",
	  "map a page and later unmap it, with that many mappings at a time",
	  { [PARAM_OPS] = "10000",
	    [PARAM_MAPPINGS] = "1000",
	    [PARAM_ORDER] = "ascending",
	    [PARAM_PADDING] = "0",
	    [PARAM_SEED] = "1" },
	  run_mmap },
	{ "mprotect",
	  "cut a random VMA in three, and merge it again",
	  { [PARAM_OPS] = "5000",
	    [PARAM_VMAS] = "100",
	    [PARAM_PADDING] = "0",
	    [PARAM_SEED] = "1" },
	  run_mprotect },
	{ "munmap",
	  "one munmap over that many VMAs; mapping them is not timed",
	  { [PARAM_OPS] = "20",
	    [PARAM_VMAS] = "500",
	    [PARAM_PADDING] = "0",
	    [PARAM_SEED] = "1" },
	  run_munmap },
	{ "fork",
	  "fork with that many more VMAs, and wait for the child to exit",
	  { [PARAM_OPS] = "20",
	    [PARAM_VMAS] = "500",
	    [PARAM_PADDING] = "0",
	    [PARAM_SEED] = "1" },
	  run_fork },
	{},
};
