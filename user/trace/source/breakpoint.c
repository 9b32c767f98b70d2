// SPDX-License-Identifier: GPL-2.0-only
/* The running kernel's stores, timed between hardware breakpoints. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <bpf/bpf.h>

#include "trace/arch/arch.h"
#include "trace/cpus.h"
#include "trace/probe/perf_events.h"
#include "trace/probe/stores.h"
#include "trace/source/breakpoint_probe.h"

/* The callers of the store's function that mmap, munmap and fork go through. */
#define ADDRESS_SPACE_CALLERS 3

uint64_t breakpoints_read_counter(const struct probe *probe,
				  enum breakpoint_counter which)
{
	const struct counter *counters = probe->object.other_array.elements;
	int nr_cpus = probe->session->nr_cpus;
	uint64_t sum = 0;

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		sum += counters[which * nr_cpus + cpu].value;
	return sum;
}

int breakpoints_refused(struct error *err)
{
	if (errno == ENOSPC)
		return fail(
			err,
			"stop the debugger, perf or other maplescope that holds them, or use --timing tracepoint",
			"the CPU's debug registers are busy");
	if (errno == EPERM || errno == EACCES)
		return fail(err, "run it as root",
			    "kernel breakpoints need CAP_SYS_ADMIN");
	if (errno == EMFILE)
		return fail(err, "raise the limit (ulimit -n)",
			    "breakpoints need up to %u open files per CPU",
			    arch_count_breakpoints() + 2);
	return fail(
		err,
		"use a kernel built with CONFIG_KPROBES, or try one with 'maplescope vm'",
		"the kernel refuses breakpoints on its own code (%s)",
		strerror(errno));
}

static int breakpoint_open(struct probe *probe, struct error *err)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;
	struct object *object = &probe->object;

	if (!probe->session->kernel.store_type)
		return fail(
			err, "use Linux 6.12 or later",
			"this kernel does not choose a store's path before the store starts");
	if (!breakpoints_allowed())
		return breakpoints_refused(err);
	self->groups = xcalloc(probe->session->nr_cpus, sizeof(*self->groups));
	if (stores_find_function(probe->session, &self->function, err))
		return -1;
	self->skel = PROBE_OPEN(probe, breakpoint, NR_STORE_TALLIES, err);
	if (!self->skel)
		return -1;
	object->cgroup_map = self->skel->maps.cgroup;
	object->other_array = per_cpu_array(object, self->skel->maps.counters,
					    NR_BREAKPOINT_COUNTERS);
	bpf_map__set_autocreate(self->skel->maps.doorbells, false);
	return 0;
}

static int breakpoint_load(struct probe *probe, struct error *err)
{
	struct breakpoint_bpf *skel = ((struct breakpoint_probe *)probe)->skel;

	program_enable(skel->progs.on_entry);
	program_enable(skel->progs.on_return);
	program_enable(skel->progs.find_callers);
	if (object_load(&probe->object))
		return fail(err, SEE_DEBUG,
			    "the kernel refuses the breakpoint programs (%s)",
			    strerror(errno));
	((struct breakpoint_probe *)probe)->first_program =
		breakpoints_entry_program(probe);
	return 0;
}

int breakpoints_entry_program(const struct probe *probe)
{
	const struct breakpoint_bpf *skel = probe->object.skeleton;

	return bpf_program__fd(skel->progs.on_entry);
}

static void enable_group(const struct perf_events *group, bool enable)
{
	struct perf_events leader = perf_events_leader(group);

	perf_events_enable(&leader, enable);
}

void breakpoints_exercise(struct perf_events *group)
{
	enable_group(group, true);
	stores_exercise();
	perf_events_trim(group, 0);
}

/* Removes the heaviest caller from the map; 0 when none is left. */
static uint64_t take_caller(int map)
{
	uint64_t address, weight, best = 0, best_weight = 0;

	for (void *last = NULL; !bpf_map_get_next_key(map, last, &address);
	     last = &address) {
		if (!bpf_map_lookup_elem(map, &address, &weight) &&
		    weight > best_weight) {
			best = address;
			best_weight = weight;
		}
	}
	bpf_map_delete_elem(map, &best);
	return best;
}

int breakpoints_find_callers(struct probe *probe, int cpu, struct error *err)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;
	int map = bpf_map__fd(self->skel->maps.callers);
	/* The entry takes one register. */
	unsigned int most = arch_count_breakpoints() - 1;
	struct perf_events group = {};

	if (perf_events_add_breakpoint(
		    &group, self->function, cpu,
		    bpf_program__fd(self->skel->progs.find_callers)))
		return breakpoints_refused(err);
	if (most > ADDRESS_SPACE_CALLERS) {
		enable_group(&group, true);
		stores_exercise_directory();
	}
	breakpoints_exercise(&group);
	memset(self->callers, 0, sizeof(self->callers));
	self->nr_callers = 0;
	while (self->nr_callers < most &&
	       (self->callers[self->nr_callers] = take_caller(map)))
		self->nr_callers++;
	map_clear(self->skel->maps.callers);
	if (!self->nr_callers)
		return fail(
			err,
			"this hypervisor may not provide debug registers; use --timing tracepoint",
			"a breakpoint on " STORE_FUNCTION
			" is accepted but never hit");
	self->nr_with_breakpoint = self->nr_callers;
	probe->session->shared->store_entry = self->function;
	memcpy(probe->session->shared->return_sites, self->callers,
	       sizeof(self->callers));
	return 0;
}

int breakpoints_add(struct probe *probe, int cpu, struct error *err)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;
	struct perf_events *group = &self->groups[cpu];
	unsigned int placed = 0;

	if (perf_events_add_breakpoint(group, self->function, cpu,
				       self->first_program))
		return breakpoints_refused(err);
	while (placed < self->nr_with_breakpoint &&
	       !perf_events_add_breakpoint(
		       group, self->callers[placed], cpu,
		       bpf_program__fd(self->skel->progs.on_return)))
		placed++;
	if (placed < self->nr_with_breakpoint && (!placed || errno != ENOSPC)) {
		breakpoints_remove(probe, cpu);
		return breakpoints_refused(err);
	}
	/* Somebody else holds a register, so all CPUs make do with fewer callers. */
	while (self->nr_with_breakpoint > placed)
		probe->session->shared
			->return_sites[--self->nr_with_breakpoint] = 0;
	return 0;
}

void breakpoints_remove(struct probe *probe, int cpu)
{
	perf_events_trim(&((struct breakpoint_probe *)probe)->groups[cpu], 0);
}

void breakpoints_enable(struct probe *probe, int cpu, bool enable)
{
	enable_group(&((struct breakpoint_probe *)probe)->groups[cpu], enable);
}

static int breakpoint_attach(struct probe *probe, struct error *err)
{
	bool *online = cpus_online(probe->session->nr_cpus);
	int result = 0;

	for (int cpu = 0; cpu < probe->session->nr_cpus && !result; cpu++)
		if (online[cpu])
			result = breakpoints_add(probe, cpu, err);
	free(online);
	return result;
}

static void remove_all(struct breakpoint_probe *self)
{
	for (int cpu = 0; self->groups && cpu < self->probe.session->nr_cpus;
	     cpu++)
		breakpoints_remove(&self->probe, cpu);
}

int breakpoints_divert(struct probe *probe, int program, struct error *err)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;

	remove_all(self);
	self->first_program = program;
	return breakpoint_attach(probe, err);
}

static uint64_t count_entry_hits(const struct breakpoint_probe *self)
{
	uint64_t hits = 0;

	for_each_in(group, self->groups, self->probe.session->nr_cpus) {
		struct perf_events entry = perf_events_leader(group);

		hits += perf_events_hits(&entry);
	}
	return hits;
}

/* Whether the CPUs that have working breakpoints are not those that are online. */
static bool cpus_changed(const struct breakpoint_probe *self)
{
	int nr_cpus = self->probe.session->nr_cpus;
	bool *online = cpus_online(nr_cpus);
	bool changed = self->cpu_went_offline;

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		changed |= online[cpu] != (self->groups[cpu].count > 0);
	free(online);
	return changed;
}

static void breakpoint_start(struct probe *probe)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;
	struct error ignored;

	/* If this fails, the finish step finds CPUs without breakpoints, and says so. */
	if (cpus_changed(self)) {
		remove_all(self);
		breakpoint_attach(probe, &ignored);
		self->cpu_went_offline = false;
	}
	self->hits_at_start = count_entry_hits(self);
	self->runs_at_start = breakpoints_read_counter(probe, BREAKPOINT_HITS);
	for_each_in(group, self->groups, probe->session->nr_cpus)
		enable_group(group, true);
}

static void breakpoint_stop(struct probe *probe)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;

	for_each_in(group, self->groups, probe->session->nr_cpus) {
		struct perf_events entry = perf_events_leader(group);

		self->cpu_went_offline |= !perf_events_alive(&entry);
		enable_group(group, false);
	}
}

uint64_t breakpoints_add_caveats(struct probe *probe, struct recording *rec)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;
	uint64_t no_register =
		breakpoints_read_counter(probe, BREAKPOINT_UNTIMED_CALLS);

	recording_add_loss(
		rec, "unwatched_callers",
		"stores counted but not timed, because no debug register was left for their caller",
		no_register);
	recording_for_each_series(rec, series)
		if (probe_owns(probe, series) && no_register &&
		    series->hist.timed < series->count)
			series_set_limit(
				series,
				"some of these stores come from a caller that has no debug register, and are not timed",
				"--timing module times every store");
	if (self->nr_with_breakpoint < self->nr_callers)
		recording_add_note(
			rec,
			"Debug registers were busy, so only %u of %u callers were timed. Stop the debugger or perf that holds them.",
			self->nr_with_breakpoint, self->nr_callers);
	if (rec->clock == CLOCK_KIND_EMULATED)
		recording_add_note(
			rec,
			"QEMU runs code that shares a page with a breakpoint far more slowly, so do not rank the paths by these durations; use 'maplescope vm --icount'.");
	return no_register;
}

uint64_t breakpoints_dropped(const struct probe *probe)
{
	const struct breakpoint_probe *self =
		(const struct breakpoint_probe *)probe;
	/* In this order, hits during the reading are not taken for dropped ones. */
	uint64_t hits = count_entry_hits(self) - self->hits_at_start;
	uint64_t ran = breakpoints_read_counter(probe, BREAKPOINT_HITS) -
		       self->runs_at_start;

	return hits - MIN(hits, ran);
}

static void breakpoint_finish(struct probe *probe, struct recording *rec)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;
	uint64_t dropped = breakpoints_dropped(probe);
	uint64_t untimed = probe_untimed(probe, rec);
	uint64_t no_register = breakpoints_add_caveats(probe, rec);

	recording_add_loss(
		rec, "dropped_breakpoints",
		"stores, of any task, not counted because another BPF program was active on that CPU",
		dropped);
	probe_add_unmatched(rec, untimed - MIN(untimed, no_register));
	if (add_recursion_misses(rec, object_misses(&probe->object)) || dropped)
		probe_mark_partial(
			probe, rec, "the kernel dropped some breakpoint hits",
			"stop other BPF tracers, or use --timing module");
	if (cpus_changed(self))
		probe_mark_partial(
			probe, rec,
			"CPUs went offline or came online, and breakpoints do not follow them",
			"record again, or use --timing tracepoint");
	probe_mark_unmatched(probe, rec, "--timing module times every store");
}

/* A store whose caller has no register makes one hit, and not two. */
static uint64_t breakpoint_added_ns(struct probe *probe,
				    const struct recording *rec)
{
	uint64_t stores = probe_events(probe, rec);
	uint64_t no_register =
		breakpoints_read_counter(probe, BREAKPOINT_UNTIMED_CALLS);

	return (2 * stores - MIN(no_register, stores)) *
	       probe_calibration(probe)->added_ns / 2;
}

static void breakpoint_close(struct probe *probe)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;

	remove_all(self);
	free(self->groups);
}

const struct source breakpoint_source = {
	.name = SOURCE_BREAKPOINT,
	.gives =
		"counts every store, and times those of address spaces and most others",
	.probe_size = sizeof(struct breakpoint_probe),
	.can_capture = true,
	.list_series = stores_list_series,
	.open = breakpoint_open,
	.load = breakpoint_load,
	.calibrate = breakpoint_calibrate,
	.attach = breakpoint_attach,
	.start = breakpoint_start,
	.stop = breakpoint_stop,
	.read = stores_read,
	.finish = breakpoint_finish,
	.conclude = stores_conclude,
	.added_ns = breakpoint_added_ns,
	.close = breakpoint_close,
};
