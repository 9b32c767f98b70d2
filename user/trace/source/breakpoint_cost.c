// SPDX-License-Identifier: GPL-2.0-only
/* Measures what breakpoints add to a store's duration, and to the workload. */

#include "trace/arch/arch.h"
#include "trace/cpus.h"
#include "trace/probe/stores.h"
#include "trace/source/breakpoint_probe.h"

#define ADDED_TIME_TURNS 2

/* Adds up to @count that are never hit, and returns how many there was room for. */
static unsigned int add_idle_breakpoints(struct breakpoint_probe *self,
					 struct perf_events *group, int cpu,
					 unsigned int count)
{
	unsigned int added = 0;

	while (added < count &&
	       !perf_events_add_breakpoint(
		       group, arch.some_kernel_address, cpu,
		       bpf_program__fd(self->skel->progs.on_return)))
		added++;
	return added;
}

/*
 * Times a lone call instruction, into the calibration's tally. Idle breakpoints are set
 * @between its two and @after them. Returns how many came after, or -1.
 */
static int time_call(struct breakpoint_probe *self, int cpu,
		     unsigned int between, unsigned int after,
		     struct error *err)
{
	struct shared *shared = self->probe.session->shared;
	struct perf_events group = {};

	if (perf_events_add_breakpoint(
		    &group, self->callers[0] - arch.call_size, cpu,
		    bpf_program__fd(self->skel->progs.on_entry)) ||
	    add_idle_breakpoints(self, &group, cpu, between) < between ||
	    perf_events_add_breakpoint(
		    &group, self->function, cpu,
		    bpf_program__fd(self->skel->progs.on_return))) {
		perf_events_trim(&group, 0);
		return breakpoints_refused(err);
	}
	after = add_idle_breakpoints(self, &group, cpu, after);
	shared->calibrating = true;
	breakpoints_exercise(&group);
	shared->calibrating = false;
	return (int)after;
}

/*
 * Where a hit visits all breakpoints, there must be as many as in a recording. A second
 * trial, with the call's end last of them, then shows what each visit before it adds.
 */
static int measure_probe_cost(struct breakpoint_probe *self, int cpu,
			      struct error *err)
{
	struct probe *probe = &self->probe;
	int idle = time_call(
		self, cpu, 0,
		HIT_VISITS_ALL_BREAKPOINTS ? self->nr_callers - 1 : 0, err);
	struct calibration *cost = probe_calibration(probe), last;

	if (idle < 0)
		return -1;
	probe_keep_calibration(probe);
	if (!idle || !cost->done)
		return 0;
	object_clear(&probe->object);
	if (time_call(self, cpu, idle, 0, err) < 0)
		return -1;
	last = probe_measured_cost(probe, TALLY_CALIBRATION);
	/* A store's cost now lies between the two, and is known no better than either. */
	cost->margin_ns = MIN(cost->margin_ns, last.margin_ns) ?
				  MAX(cost->margin_ns, last.margin_ns) :
				  0;
	probe->session->shared->breakpoint_visit_ns =
		(last.ns - MIN(last.ns, cost->ns)) / idle;
	return 0;
}

static uint64_t time_with_breakpoints(struct probe *probe, int cpu)
{
	uint64_t ns;

	breakpoints_enable(probe, cpu, true);
	ns = stores_time_one();
	breakpoints_enable(probe, cpu, false);
	return ns;
}

/* What a store takes when the programs time it, but do not count it. */
static uint64_t time_probed_store(struct probe *probe, int cpu)
{
	struct store_trial *trial = &probe->session->shared->windows.trial;
	uint64_t ns;

	trial->address = UINT64_MAX;
	ns = time_with_breakpoints(probe, cpu);
	trial->address = 0;
	return ns;
}

/* Stacks are taken only of the stores that are counted. */
static uint64_t time_detailed_store(struct probe *probe, int cpu)
{
	uint64_t ns;

	session_rehearse(probe->session, true);
	ns = time_with_breakpoints(probe, cpu);
	session_rehearse(probe->session, false);
	return ns;
}

/* The sides take turns, so that none has a slow spell to itself. */
static int measure_added_time(struct breakpoint_probe *self, int cpu,
			      struct error *err)
{
	struct probe *probe = &self->probe;
	struct calibration *cost = probe_calibration(probe);
	uint64_t bare = UINT64_MAX, probed = UINT64_MAX, detailed = UINT64_MAX;
	uint64_t untimed, entered;

	if (breakpoints_add(probe, cpu, err))
		return -1;
	entered = breakpoints_read_counter(probe, BREAKPOINT_HITS);
	for (int turn = 0; turn < ADDED_TIME_TURNS; turn++) {
		uint64_t without = stores_time_one();
		uint64_t with = time_probed_store(probe, cpu);
		uint64_t with_details =
			probe->session->config.detail ?
				time_detailed_store(probe, cpu) :
				with;

		bare = MIN(bare, without);
		probed = MIN(probed, with);
		detailed = MIN(detailed, with_details);
	}
	breakpoints_remove(probe, cpu);
	entered = breakpoints_read_counter(probe, BREAKPOINT_HITS) - entered;
	untimed = breakpoints_read_counter(probe, BREAKPOINT_UNTIMED_CALLS);
	if (probed <= bare || !entered)
		return 0;
	/* A store whose caller has no register makes one hit, and not two. */
	cost->breakpoints_ns =
		(probed - bare) * 2 * entered / (2 * entered - untimed);
	cost->added_ns = cost->breakpoints_ns + MAX(detailed, probed) - probed;
	return 0;
}

static int calibrate_on(struct breakpoint_probe *self, int cpu,
			struct error *err)
{
	if (breakpoints_find_callers(&self->probe, cpu, err))
		return -1;
	/* "--timing auto" has made one such probe before it turns to windows. */
	if (probe_calibration(&self->probe)->done)
		return 0;
	if (measure_probe_cost(self, cpu, err))
		return -1;
	return measure_added_time(self, cpu, err);
}

/*
 * It must come before the attach step, which leaves no debug register free. The
 * breakpoints are one CPU's: a thread's own would have the kernel patch its
 * scheduler, now and a second after they have gone, and so interrupt every CPU.
 */
int breakpoint_calibrate(struct probe *probe, struct error *err)
{
	struct cpu_pin pin = cpu_pin_here(probe->session->nr_cpus);
	int result =
		calibrate_on((struct breakpoint_probe *)probe, pin.cpu, err);

	cpu_unpin(&pin);
	object_clear(&probe->object);
	return result;
}
