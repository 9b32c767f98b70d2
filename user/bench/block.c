// SPDX-License-Identifier: GPL-2.0-only
/* Direct I/O, which makes a driver map its buffers and so allocate IOVAs. */

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/bench.h"

#define SECTOR 512

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

char *bench_contiguous_buffer(size_t size)
{
	char *reserved;

	size = roundup(size, HUGE_PAGE);
	if (mmap(ARENA, size, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
		 0) == MAP_FAILED)
		return NULL;
	madvise(ARENA, size, MADV_HUGEPAGE);
	memset(ARENA, 0, size);
	if (!madvise(ARENA, size, MADV_COLLAPSE))
		return ARENA;
	/* PREEMPT_RT has no transparent huge pages. */
	reserved =
		mmap(NULL, size, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB | MAP_POPULATE,
		     -1, 0);
	if (reserved != MAP_FAILED)
		return reserved;
	notice("got no huge page, so a read may be mapped in several pieces; reserve some with 'sysctl vm.nr_hugepages=8'");
	return ARENA;
}

static int read_at_random(const struct bench *bench, int fd, struct error *err)
{
	uint64_t size = bench->value[PARAM_SIZE],
		 seed = bench->value[PARAM_SEED], start;
	const char *device = bench->text[PARAM_DEVICE];
	off_t places = lseek(fd, 0, SEEK_END) / (off_t)size;
	char *buffer;

	if (places <= 0)
		return fail(err, "give a smaller --size",
			    "%s is smaller than one read", device);
	buffer = bench_contiguous_buffer(size);
	if (!buffer)
		return bench_call_failed("mmap", err);
	start = now_ns();
	for (uint64_t op = 0; op < bench->value[PARAM_OPS]; op++) {
		errno = EIO;
		if (pread(fd, buffer, size,
			  (off_t)(random_next(&seed) % places * size)) !=
		    (ssize_t)size)
			return fail(
				err,
				"give a --size that is a multiple of its block size, and below 2G",
				"cannot read %s (%s)", device, strerror(errno));
	}
	bench_result(bench, NULL, bench->value[PARAM_OPS], now_ns() - start);
	return 0;
}

static int run_dio(const struct bench *bench, struct error *err)
{
	int fd, result;

	if (bench->value[PARAM_SIZE] % SECTOR)
		return fail(err, "give a multiple of 512",
			    "direct I/O cannot have --size %s",
			    bench->text[PARAM_SIZE]);
	fd = open(bench->text[PARAM_DEVICE], O_RDONLY | O_DIRECT | O_CLOEXEC);
	if (fd < 0)
		return fail(
			err,
			"name a readable block device with --device; 'maplescope vm --iommu' adds /dev/vda to kernels that have its driver",
			"cannot open %s for direct reads (%s)",
			bench->text[PARAM_DEVICE], strerror(errno));
	result = read_at_random(bench, fd, err);
	close(fd);
	return result;
}

const struct workload block_workloads[] = {
	{ "dio",
	  "a direct read from a random place; nothing is written",
	  { [PARAM_OPS] = "1000",
	    [PARAM_DEVICE] = "/dev/vda",
	    [PARAM_SIZE] = "33pages",
	    [PARAM_SEED] = "1" },
	  run_dio },
	{},
};
