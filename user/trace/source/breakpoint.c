// SPDX-License-Identifier: GPL-2.0-only
/* The running kernel's stores, timed between hardware breakpoints. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <bpf/bpf.h>

#include "trace/arch/arch.h"
#include "trace/machine.h"
#include "trace/probe/perf_events.h"
#include "trace/probe/stores.h"
#include "trace/source/breakpoint.h"
#include "trace/symbols/kallsyms.h"

#include "breakpoint.skel.h"

struct breakpoint_probe {
	struct probe probe;
	struct breakpoint_bpf *skel;
	uint64_t function;
	/* Where the function returns to, the most needed first. */
	uint64_t callers[MAX_RETURN_SITES];
	unsigned int nr_callers, nr_with_breakpoint;
	bool *online;
	bool cpu_went_offline;
	uint64_t hits_at_start;
	struct perf_events entries, returns;
};

/* Sums one counter over the CPUs. */
static uint64_t read_counter(const struct probe *probe,
			     enum breakpoint_counter which)
{
	const struct counter *counters = probe->object.other_array.elements;
	int nr_cpus = probe->session->nr_cpus;
	uint64_t sum = 0;

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		sum += counters[which * nr_cpus + cpu].value;
	return sum;
}

static int refused(struct error *err)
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
			    "breakpoints need four open files per CPU");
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
		return refused(err);
	if (kallsyms_function(STORE_FUNCTION, &self->function, err))
		return -1;
	self->skel = PROBE_OPEN(probe, breakpoint, NR_STORE_TALLIES, err);
	if (!self->skel)
		return -1;
	object->cgroup_map = self->skel->maps.cgroup;
	object->other_array = per_cpu_array(object, self->skel->maps.counters,
					    NR_BREAKPOINT_COUNTERS);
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
	return 0;
}

/* Makes some stores with these breakpoints, and then removes them. */
static void exercise(struct perf_events *regs)
{
	perf_events_enable(regs, true);
	stores_exercise();
	perf_events_trim(regs, 0);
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

/* There are more call sites than registers: see which ones processes use. */
static int find_callers(struct breakpoint_probe *self, struct error *err)
{
	int map = bpf_map__fd(self->skel->maps.callers);
	/* The entry takes one register. */
	unsigned int most = MIN(arch.nr_debug_registers - 1, MAX_RETURN_SITES);
	struct perf_events regs = {};

	if (perf_events_add_breakpoint(
		    &regs, self->function, THIS_THREAD,
		    bpf_program__fd(self->skel->progs.find_callers)))
		return refused(err);
	exercise(&regs);
	while (self->nr_callers < most &&
	       (self->callers[self->nr_callers] = take_caller(map)))
		self->nr_callers++;
	if (!self->nr_callers)
		return fail(
			err,
			"this hypervisor may not provide debug registers; use --timing tracepoint",
			"a breakpoint on " STORE_FUNCTION
			" is accepted but never hit");
	return 0;
}

/*
 * Times a lone call instruction. It must come before the attach step, which leaves
 * no debug register free.
 */
static int breakpoint_calibrate(struct probe *probe, struct error *err)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;
	struct perf_events regs = {};

	if (find_callers(self, err))
		return -1;
	if (perf_events_add_breakpoint(
		    &regs, self->callers[0] - arch.call_size, THIS_THREAD,
		    bpf_program__fd(self->skel->progs.on_entry)) ||
	    perf_events_add_breakpoint(
		    &regs, self->function, THIS_THREAD,
		    bpf_program__fd(self->skel->progs.on_return))) {
		perf_events_trim(&regs, 0);
		return refused(err);
	}
	self->probe.session->shared->calibrating = true;
	exercise(&regs);
	self->probe.session->shared->calibrating = false;
	probe_keep_calibration(&self->probe);
	return 0;
}

/* On every online CPU, or on none. */
static int add_on_all_cpus(struct breakpoint_probe *self,
			   struct perf_events *regs, uint64_t address,
			   const struct bpf_program *program)
{
	size_t before = regs->count;

	for (int cpu = 0; cpu < self->probe.session->nr_cpus; cpu++) {
		if (self->online[cpu] &&
		    perf_events_add_breakpoint(regs, address, cpu,
					       bpf_program__fd(program))) {
			perf_events_trim(regs, before);
			return -1;
		}
	}
	return 0;
}

/* Makes do with fewer return sites when somebody else holds a register. */
static int breakpoint_attach(struct probe *probe, struct error *err)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;
	struct session *session = self->probe.session;

	memset(session->shared->return_sites, 0,
	       sizeof(session->shared->return_sites));
	self->online = machine_online_cpus(session->nr_cpus);
	if (add_on_all_cpus(self, &self->entries, self->function,
			    self->skel->progs.on_entry))
		return refused(err);
	for (unsigned int i = 0; i < self->nr_callers; i++) {
		if (add_on_all_cpus(self, &self->returns, self->callers[i],
				    self->skel->progs.on_return))
			return i && errno == ENOSPC ? 0 : refused(err);
		session->shared->return_sites[self->nr_with_breakpoint++] =
			self->callers[i];
	}
	return 0;
}

/* The returns go on first and off last, so that no entry is seen without its return. */
void breakpoints_enable(struct probe *probe, bool enable)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;

	perf_events_enable(enable ? &self->returns : &self->entries, enable);
	perf_events_enable(enable ? &self->entries : &self->returns, enable);
}

static void breakpoint_start(struct probe *probe)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;

	self->hits_at_start = perf_events_hits(&self->entries);
	breakpoints_enable(probe, true);
}

static void breakpoint_stop(struct probe *probe)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;

	self->cpu_went_offline = !perf_events_alive(&self->entries);
	breakpoints_enable(probe, false);
}

static void check_cpus(struct breakpoint_probe *self, struct recording *rec)
{
	int nr_cpus = self->probe.session->nr_cpus;
	bool *online = machine_online_cpus(nr_cpus);

	if (self->cpu_went_offline ||
	    memcmp(online, self->online, nr_cpus * sizeof(*online)) != 0)
		probe_mark_partial(
			&self->probe, rec,
			"CPUs went offline or came online, and breakpoints do not follow them",
			"record again, or use --timing tracepoint");
	free(online);
}

uint64_t breakpoints_add_caveats(struct probe *probe, struct recording *rec)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;
	uint64_t no_register = read_counter(probe, BREAKPOINT_UNTIMED_CALLS);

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

static void breakpoint_finish(struct probe *probe, struct recording *rec)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;
	/* In this order, hits during the reading are not taken for dropped ones. */
	uint64_t hits = perf_events_hits(&self->entries) - self->hits_at_start;
	uint64_t ran = read_counter(probe, BREAKPOINT_HITS);
	uint64_t untimed = probe_untimed(probe, rec);
	uint64_t no_register = breakpoints_add_caveats(probe, rec);

	recording_add_loss(
		rec, "dropped_breakpoints",
		"stores, of any task, not counted because another BPF program was active on that CPU",
		hits > ran ? hits - ran : 0);
	probe_add_unmatched(rec, untimed - MIN(untimed, no_register));
	if (add_recursion_misses(rec, object_misses(&probe->object)) ||
	    hits > ran)
		probe_mark_partial(
			probe, rec, "the kernel dropped some breakpoint hits",
			"stop other BPF tracers, or use --timing module");
	check_cpus(self, rec);
	probe_mark_unmatched(probe, rec, "--timing module times every store");
}

static void breakpoint_close(struct probe *probe)
{
	struct breakpoint_probe *self = (struct breakpoint_probe *)probe;

	perf_events_trim(&self->entries, 0);
	perf_events_trim(&self->returns, 0);
	free(self->online);
}

const struct source breakpoint_source = {
	.name = SOURCE_BREAKPOINT,
	.gives =
		"counts every store, and times those of address spaces and most others",
	.probe_size = sizeof(struct breakpoint_probe),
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
	.close = breakpoint_close,
};
