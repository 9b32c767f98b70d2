// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <bpf/bpf.h>

#include "bpf/vma_ops.h"
#include "trace/probe/fork_cost.h"
#include "trace/probe/object.h"

#define FORKS 5
/* A level costs a probe one guarded read. The whole probe costs at least this many. */
#define LEAST_READS_PER_PROBE 16

/* Two address spaces, whose trees are a level apart. */
enum size {
	SMALL,
	LARGE,
	NR_SIZES
};
static const size_t extra_vmas[NR_SIZES] = { 700, 3000 };

struct fork_cost {
	/* What one more VMA adds to a fork, or 0 if that could not be measured. */
	int64_t per_vma;
	int height;
};

/* With no probe. That is a fact about the machine, and so serves any session. */
static struct fork_cost bare[NR_SIZES];

static uint64_t thread_cpu_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* The CPU time of the quickest of a few forks, or 0 if one fails. */
static uint64_t time_fork(void)
{
	uint64_t best = UINT64_MAX;

	for (int i = 0; i < FORKS; i++) {
		uint64_t ns = thread_cpu_ns();
		/* With no flags, so that the child's end sends us no SIGCHLD. */
		pid_t child = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);

		if (!child)
			_exit(0);
		ns = thread_cpu_ns() - ns;
		if (child < 0)
			return 0;
		while (waitpid(child, NULL, __WALL) < 0 && errno == EINTR)
			;
		best = MIN(best, ns);
	}
	return best;
}

/* @own_height is the program of that name, or NULL. */
static int height_of_own_tree(const struct bpf_program *own_height)
{
	LIBBPF_OPTS(bpf_test_run_opts, run);

	if (!own_height ||
	    bpf_prog_test_run_opts(bpf_program__fd(own_height), &run))
		return 0;
	return (int)run.retval;
}

/*
 * The VMAs are pairs of pages, with a gap after each pair. Before 6.8 fork builds
 * its tree store by store, and a VMA after a gap takes a dearer path than others.
 */
static struct fork_cost measure(enum size size, uint64_t base_ns,
				const struct bpf_program *own_height)
{
	size_t page = getpagesize(), length = extra_vmas[size] / 2 * 3 * page;
	char *area = mmap(NULL, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);
	struct fork_cost cost = {};
	bool failed = !base_ns;
	uint64_t ns;

	if (area == MAP_FAILED)
		return cost;
	for (char *pair = area; pair < area + length; pair += 3 * page) {
		failed |= mprotect(pair, page, PROT_READ) != 0;
		failed |= munmap(pair + 2 * page, page) != 0;
	}
	ns = failed ? 0 : time_fork();
	if (ns > base_ns)
		cost.per_vma =
			(int64_t)((ns - base_ns) * VMA_COST_UNITS_PER_NS /
				  extra_vmas[size]);
	cost.height = height_of_own_tree(own_height);
	/* Not all at once: another thread may have been given a gap. */
	for (char *pair = area; pair < area + length; pair += 3 * page)
		munmap(pair, 2 * page);
	return cost;
}

/* False if a measurement fails. */
static bool measure_both(struct fork_cost costs[NR_SIZES],
			 const struct bpf_program *own_height)
{
	uint64_t base_ns = time_fork();

	for (int size = 0; size < NR_SIZES; size++)
		costs[size] = measure(size, base_ns, own_height);
	return costs[SMALL].per_vma && costs[LARGE].per_vma;
}

/* The costs lie on a line. Its slope is bounded, because noise must not be extrapolated. */
static void fill_costs(int map_fd, const struct fork_cost added[NR_SIZES])
{
	const struct fork_cost *small = &added[SMALL], *large = &added[LARGE];
	int64_t per_level = 0;

	if (large->height > small->height && large->per_vma > small->per_vma)
		per_level = MIN((large->per_vma - small->per_vma) /
					(large->height - small->height),
				large->per_vma / LEAST_READS_PER_PROBE);
	for (int height = 0; height < NR_HEIGHTS; height++) {
		int64_t cost =
			large->per_vma + (height - large->height) * per_level;

		bpf_map_update_elem(map_fd, &height, &cost, BPF_ANY);
	}
}

static bool stores_are_probed(struct session *session)
{
	return session_calibration(session, SOURCE_TRACEPOINT)->done ||
	       session_calibration(session, SOURCE_BREAKPOINT)->done ||
	       session_calibration(session, SOURCE_MODULE)->done;
}

void fork_cost_measure_bare(struct session *session)
{
	if (session->config.timing)
		measure_both(bare, NULL);
}

static void measure_for(const struct bpf_object *object,
			const struct bpf_map *vma_costs)
{
	struct fork_cost added[NR_SIZES];

	if (!measure_both(added, bpf_object__find_program_by_name(
					 object, "own_height")))
		return;
	for (int size = 0; size < NR_SIZES; size++)
		added[size].per_vma -=
			MIN(added[size].per_vma, bare[size].per_vma);
	fill_costs(bpf_map__fd(vma_costs), added);
}

void fork_cost_measure_probed(struct session *session)
{
	if (!bare[SMALL].per_vma || !bare[LARGE].per_vma ||
	    !stores_are_probed(session))
		return;
	for_each_loaded_object(session, object) {
		const struct bpf_map *vma_costs =
			bpf_object__find_map_by_name(object->bpf, "vma_costs");

		if (vma_costs)
			measure_for(object->bpf, vma_costs);
	}
}
