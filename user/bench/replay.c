// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "bench/replay.h"
#include "capture/iova_outcomes.h"

struct replay {
	struct iova_steps steps;
	struct ms_iova_outcome *outcomes;
};

static void warn_of_differences(const struct iova_steps *steps)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	AUTO_FREE struct strlist doubts = {};

	iova_steps_doubts(steps, &doubts);
	for_each_in(doubt, doubts.items, doubts.count)
		notice("warning: %s", *doubt);
	if (steps->nr_cpus > cpus)
		notice("warning: the capture has calls on %u CPUs and this machine has %ld, so some share a cache; 'maplescope replay' gives each its own",
		       steps->nr_cpus, cpus);
}

struct replay *replay_load(const char *path, struct error *err)
{
	struct replay *replay;

	if (!*path) {
		fail(err, "give it with --capture FILE",
		     "there is no capture to replay");
		return NULL;
	}
	replay = xcalloc(1, sizeof(*replay));
	if (iova_steps_load(&replay->steps, path, err)) {
		replay_destroy(replay);
		return NULL;
	}
	replay->outcomes =
		xcalloc(replay->steps.count, sizeof(*replay->outcomes));
	warn_of_differences(&replay->steps);
	return replay;
}

void replay_destroy(struct replay *replay)
{
	if (!replay)
		return;
	iova_steps_free(&replay->steps);
	free(replay->outcomes);
	free(replay);
}

void replay_arguments(const struct replay *replay, uint64_t args[MS_NR_ARGS])
{
	args[MS_ARG_OPS] = replay->steps.count;
	args[MS_ARG_DOMAINS] = replay->steps.nr_domains;
	args[MS_ARG_LIVE] = MAX(replay->steps.nr_ranges, 1);
	args[MS_ARG_STEPS] = (uintptr_t)replay->steps.all;
	args[MS_ARG_OUTCOMES] = (uintptr_t)replay->outcomes;
}

void replay_report(const struct replay *replay, const char *title)
{
	struct iova_summary summary =
		iova_summarise(&replay->steps, replay->outcomes);

	bench_figure("alloc_mean_ns",
		     summary.alloc_ns / MAX(summary.allocs, 1));
	if (summary.frees)
		bench_figure("free_mean_ns", summary.free_ns / summary.frees);
	bench_figure("slowest_call_ns", summary.slowest_ns);
	bench_figure("slowest_call_line", summary.slowest_line);
	bench_figure("failed_allocs", summary.failures);
	bench_figure("failed_only_here", summary.new_failures);
	bench_figure("failed_only_in_capture", summary.new_successes);
	if (summary.failures)
		notice("%s: allocation failed at %s", title,
		       iova_failed_lines(&summary));
}
