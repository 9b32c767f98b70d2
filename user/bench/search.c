// SPDX-License-Identifier: GPL-2.0-only
/* Workloads that search a large tree: for an address, for the next VMA, or for a gap. */

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/phrase.h"
#include "bench/bench.h"

#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

/* Pages between one fault and the next. A prime, so that a round visits every page. */
static uint64_t fault_stride(uint64_t pages)
{
	return pages % 7919 ? 7919 : 7907;
}

static int run_faults(const struct bench *bench, struct error *err)
{
	uint64_t pages = MAX(bench->value[PARAM_VMAS], 1),
		 ops = bench->value[PARAM_OPS], stride = fault_stride(pages),
		 start;

	if (mmap(ARENA, pages * PAGE, PROT_READ,
		 ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED)
		return bench_call_failed("mmap", err);
	for (uint64_t i = 0; i < pages; i += 2)
		if (mprotect(ARENA + i * PAGE, PAGE, PROT_READ | PROT_WRITE))
			return bench_call_failed("mprotect", err);
	start = now_ns();
	for (uint64_t op = 0; op < ops; op++) {
		/* Each round begins with no page present. */
		if (op % pages == 0 &&
		    madvise(ARENA, pages * PAGE, MADV_DONTNEED))
			return bench_call_failed("madvise", err);
		(void)*(volatile char *)(ARENA + op * stride % pages * PAGE);
	}
	bench_result(bench, NULL, ops, now_ns() - start);
	return 0;
}

/* Remapping one VMA in so many takes about as long as listing them all. */
#define VMAS_PER_REMAP 10

struct remapper {
	const struct bench *bench;
	/* Keeps the remapper in step with the reader, so that both do a fixed amount. */
	pthread_barrier_t round;
	int error;
};

static bool map_at(char *address, uint64_t pages, int protection)
{
	return mmap(address, pages * PAGE, protection, ANONYMOUS | MAP_FIXED,
		    -1, 0) != MAP_FAILED;
}

static void *remap_rounds(void *argument)
{
	struct remapper *remapper = argument;
	const uint64_t *value = remapper->bench->value;
	uint64_t vmas = value[PARAM_VMAS], seed = value[PARAM_SEED];

	for (uint64_t op = 0; op < value[PARAM_OPS]; op++) {
		pthread_barrier_wait(&remapper->round);
		for (uint64_t i = 0; i < vmas; i += VMAS_PER_REMAP) {
			char *middle =
				ARENA +
				(4 * (random_next(&seed) % vmas) + 1) * PAGE;

			if (!map_at(middle, 1, PROT_NONE) ||
			    !map_at(middle, 1, PROT_READ))
				remapper->error = errno;
		}
	}
	return NULL;
}

/* Returns 0, or the error's number. */
static int read_from_start(int fd)
{
	char buffer[4096];
	ssize_t size;

	if (lseek(fd, 0, SEEK_SET) < 0)
		return errno;
	do
		size = read(fd, buffer, sizeof(buffer));
	while (size > 0);
	return size ? errno : 0;
}

static int read_while_remapping(const struct bench *bench, int fd,
				struct error *err)
{
	struct remapper remapper = { .bench = bench };
	int read_error = 0;
	pthread_t thread;
	uint64_t start;

	pthread_barrier_init(&remapper.round, NULL, 2);
	errno = pthread_create(&thread, NULL, remap_rounds, &remapper);
	if (errno)
		return bench_call_failed("starting a task", err);
	start = now_ns();
	for (uint64_t op = 0; op < bench->value[PARAM_OPS]; op++) {
		pthread_barrier_wait(&remapper.round);
		read_error = read_error ?: read_from_start(fd);
	}
	pthread_join(thread, NULL);
	errno = read_error ?: remapper.error;
	if (errno)
		return bench_call_failed(read_error ? "read" : "mmap", err);
	bench_result(bench, NULL, bench->value[PARAM_OPS], now_ns() - start);
	return 0;
}

static int run_maps(const struct bench *bench, struct error *err)
{
	int fd, result;

	for (uint64_t i = 0; i < bench->value[PARAM_VMAS]; i++)
		if (!map_at(ARENA + 4 * PAGE * i, 3, PROT_READ))
			return bench_call_failed("mmap", err);
	fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return fail(err, "mount /proc",
			    "cannot open /proc/self/maps (%s)",
			    strerror(errno));
	result = read_while_remapping(bench, fd, err);
	close(fd);
	return result;
}

/*
 * An aligned huge page needs a gap of twice its size. The tree finds each hole
 * large enough for that. But the VMA above it is a stack, whose guard gap takes
 * 256 pages of the hole, so the kernel searches again from there.
 */
#define HOLE (2 * HUGE_PAGE + 128 * PAGE)
#define HOLE_AND_STACK (HOLE + PAGE)

/* They lie where the kernel looks first. The lowest is open below, so a search ends in it. */
static int make_holes(uint64_t count, char **lowest, struct error *err)
{
	*lowest =
		mmap(NULL, count * HOLE_AND_STACK, PROT_NONE, ANONYMOUS, -1, 0);
	if (*lowest == MAP_FAILED || munmap(*lowest, count * HOLE_AND_STACK))
		return bench_call_failed("mmap", err);
	for (uint64_t i = 0; i < count; i++)
		if (mmap(*lowest + i * HOLE_AND_STACK + HOLE, PAGE,
			 PROT_READ | PROT_WRITE,
			 ANONYMOUS | MAP_FIXED_NOREPLACE | MAP_GROWSDOWN, -1,
			 0) == MAP_FAILED)
			return bench_call_failed("mmap", err);
	return 0;
}

/* Maps @size bytes wherever the kernel likes, and unmaps them. */
static int search_gap(size_t size, const char *lowest, bool *passed_all,
		      struct error *err)
{
	char *found = mmap(NULL, size, PROT_READ, ANONYMOUS, -1, 0);

	*passed_all = found < lowest + HOLE;
	if (found == MAP_FAILED || munmap(found, size))
		return bench_call_failed("mmap", err);
	return 0;
}

/*
 * From 6.7 on, a kernel with transparent huge pages aligns the mapping itself.
 * On any other we ask for twice the size, as a program does that aligns its
 * own, so that the search is the same. A trial with two holes tells which.
 */
static int choose_size(size_t *size, struct error *err)
{
	bool kernel_aligns;
	char *lowest;

	if (make_holes(2, &lowest, err) ||
	    search_gap(HUGE_PAGE, lowest, &kernel_aligns, err))
		return -1;
	munmap(lowest, 2 * HOLE_AND_STACK);
	*size = kernel_aligns ? HUGE_PAGE : 2 * HUGE_PAGE;
	return 0;
}

static int run_gaps(const struct bench *bench, struct error *err)
{
	bool passed_all;
	uint64_t start;
	char *lowest;
	size_t size;

	if (choose_size(&size, err) ||
	    make_holes(bench->value[PARAM_VMAS], &lowest, err))
		return -1;
	start = now_ns();
	for (uint64_t op = 0; op < bench->value[PARAM_OPS]; op++) {
		if (search_gap(size, lowest, &passed_all, err))
			return -1;
		if (!passed_all)
			return fail(
				err,
				"run it with the default stack_guard_gap and vm.legacy_va_layout",
				"the kernel took one of the holes, so it did not search them all");
	}
	bench_result(bench, phrase("%zu MiB", size >> 20),
		     bench->value[PARAM_OPS], now_ns() - start);
	return 0;
}

const struct workload search_workloads[] = {
	{ "faults",
	  "a read fault on one of that many one-page VMAs, in a scattered order",
	  { [PARAM_OPS] = "1500000",
	    [PARAM_VMAS] = "30000",
	    [PARAM_PADDING] = "0",
	    [PARAM_SEED] = "1" },
	  run_faults },
	{ "maps",
	  "read /proc/PID/maps, while another thread remaps a tenth of the VMAs",
	  { [PARAM_OPS] = "50",
	    [PARAM_VMAS] = "2000",
	    [PARAM_PADDING] = "0",
	    [PARAM_SEED] = "1" },
	  run_maps },
	{ "gaps",
	  "find room for an aligned 2 MiB, past that many holes that only look large enough",
	  { [PARAM_OPS] = "2",
	    [PARAM_VMAS] = "30000",
	    [PARAM_PADDING] = "0",
	    [PARAM_SEED] = "1" },
	  run_gaps },
	{},
};
