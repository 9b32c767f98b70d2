// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <bpf/bpf.h>

#include "trace/breakpoint.h"
#include "trace/events.h"
#include "trace/machine.h"
#include "trace/stores.h"
#include "trace/symbols/kallsyms.h"

#define CALL_INSTRUCTION_SIZE 5

struct breakpoints {
	struct probe probe;
	uint64_t function;
	/* Where the function returns to, the most needed first. */
	uint64_t callers[MAX_RETURN_SITES];
	unsigned int nr_callers, nr_watched;
	bool *online;
	bool died;
	struct events entries, returns;
};

static int program_fd(struct breakpoints *self, const char *name)
{
	return bpf_program__fd(object_use(&self->probe.object, name));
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

static void exercise(struct events *regs)
{
	events_enable(regs, true);
	stores_exercise();
	events_trim(regs, 0);
}

/* Removes the weightiest caller from the map; 0 when none is left. */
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
static int find_callers(struct breakpoints *self, struct error *err)
{
	int map = object_map_fd(&self->probe.object, "callers");
	struct events regs = {};

	if (events_add_breakpoint(&regs, self->function, THIS_THREAD,
				  program_fd(self, "find_callers")))
		return refused(err);
	exercise(&regs);
	while (self->nr_callers < MAX_RETURN_SITES &&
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

static int calibrate(struct breakpoints *self, struct error *err)
{
	struct events regs = {};

	if (events_add_breakpoint(&regs,
				  self->callers[0] - CALL_INSTRUCTION_SIZE,
				  THIS_THREAD, program_fd(self, "on_entry")) ||
	    events_add_breakpoint(&regs, self->function, THIS_THREAD,
				  program_fd(self, "on_return"))) {
		events_trim(&regs, 0);
		return refused(err);
	}
	self->probe.object.session->shared->calibrating = true;
	exercise(&regs);
	self->probe.object.session->shared->calibrating = false;
	probe_calibrate(&self->probe);
	return 0;
}

/* On every online CPU, or on none. */
static int watch(struct breakpoints *self, struct events *regs,
		 uint64_t address, const char *program)
{
	size_t before = regs->count;

	for (int cpu = 0; cpu < self->probe.object.session->nr_cpus; cpu++) {
		if (self->online[cpu] &&
		    events_add_breakpoint(regs, address, cpu,
					  program_fd(self, program))) {
			events_trim(regs, before);
			return -1;
		}
	}
	return 0;
}

/* Makes do with fewer return sites when somebody else holds a register. */
static int watch_all(struct breakpoints *self, struct error *err)
{
	struct session *session = self->probe.object.session;

	memset(session->shared->return_sites, 0,
	       sizeof(session->shared->return_sites));
	self->online = machine_online_cpus(session->nr_cpus);
	if (watch(self, &self->entries, self->function, "on_entry"))
		return refused(err);
	for (unsigned int i = 0; i < self->nr_callers; i++) {
		if (watch(self, &self->returns, self->callers[i], "on_return"))
			return i && errno == ENOSPC ? 0 : refused(err);
		session->shared->return_sites[self->nr_watched++] =
			self->callers[i];
	}
	return 0;
}

static int attach(struct probe *probe, struct session *session,
		  struct error *err)
{
	static const char *const programs[] = {
		"on_entry",
		"on_return",
		"find_callers",
	};
	struct breakpoints *self = (struct breakpoints *)probe;

	if (!session->kernel.store_type)
		return fail(
			err, "use Linux 6.12 or later",
			"this kernel does not choose a store's path before the store starts");
	if (!breakpoints_allowed())
		return refused(err);
	if (kallsyms_function(STORE_FUNCTION, &self->function, err) ||
	    object_open(&probe->object, session, PROGRAMS_BREAKPOINT,
			NR_STORE_TALLIES, err))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(programs); i++)
		object_use(&probe->object, programs[i]);
	if (object_load(&probe->object))
		return fail(err, SEE_DEBUG,
			    "the kernel refuses the breakpoint programs (%s)",
			    strerror(errno));
	if (find_callers(self, err) || calibrate(self, err))
		return -1;
	return watch_all(self, err);
}

/* The returns are on for as long as the entries are. */
void breakpoints_enable(struct probe *probe, bool enable)
{
	struct breakpoints *self = (struct breakpoints *)probe;

	events_enable(enable ? &self->returns : &self->entries, enable);
	events_enable(enable ? &self->entries : &self->returns, enable);
}

static void start(struct probe *probe)
{
	breakpoints_enable(probe, true);
}

static void stop(struct probe *probe)
{
	struct breakpoints *self = (struct breakpoints *)probe;

	self->died = !events_alive(&self->entries);
	breakpoints_enable(probe, false);
}

static void check_cpus(struct breakpoints *self, struct recording *rec)
{
	int nr_cpus = self->probe.object.session->nr_cpus;
	bool *online = machine_online_cpus(nr_cpus);

	if (self->died ||
	    memcmp(online, self->online, nr_cpus * sizeof(*online)) != 0)
		probe_undercounts(
			&self->probe, rec,
			"CPUs went offline or came online, and breakpoints do not follow them",
			"record again, or use --timing tracepoint");
	free(online);
}

uint64_t breakpoints_add_caveats(struct probe *probe, struct recording *rec)
{
	struct breakpoints *self = (struct breakpoints *)probe;
	uint64_t unwatched =
		object_counter(&probe->object, BREAKPOINT_UNWATCHED);

	recording_add_loss(
		rec, "unwatched_callers",
		"stores counted but not timed, because no debug register was left for their caller",
		unwatched);
	recording_for_each_series(rec, series)
		if (NUMBER(series->source, name_of_source) == BY_BREAKPOINT &&
		    unwatched && series->hist.timed < series->count)
			series_set_limit(
				series,
				"some of these stores come from a caller that has no debug register, and are not timed",
				"--timing module times every store");
	if (self->nr_watched < self->nr_callers)
		recording_add_note(
			rec,
			"Debug registers were busy, so only %u of %u callers were timed. Stop the debugger or perf that holds them.",
			self->nr_watched, self->nr_callers);
	if (rec->clock == CLOCK_KIND_EMULATED)
		recording_add_note(
			rec,
			"QEMU runs code that shares a page with a breakpoint far more slowly, so do not rank the paths by these durations; use 'maplescope vm --icount'.");
	return unwatched;
}

static void finish(struct probe *probe, struct recording *rec)
{
	struct breakpoints *self = (struct breakpoints *)probe;
	/* In this order, hits during the reading are not taken for dropped ones. */
	uint64_t hits = events_hits(&self->entries);
	uint64_t ran = object_counter(&probe->object, BREAKPOINT_HITS);
	uint64_t untimed = stores_untimed(probe, rec);
	uint64_t unwatched = breakpoints_add_caveats(probe, rec);

	recording_add_loss(
		rec, "dropped_breakpoints",
		"stores, of any task, not counted because another BPF program was active on that CPU",
		hits > ran ? hits - ran : 0);
	probe_add_unmatched(rec, untimed - MIN(untimed, unwatched));
	if (object_add_misses(&probe->object, rec) || hits > ran)
		probe_undercounts(
			probe, rec, "the kernel dropped some breakpoint hits",
			"stop other BPF tracers, or use --timing module");
	check_cpus(self, rec);
	probe_mark_unmatched(probe, rec, "--timing module times every store");
}

static void release(struct probe *probe)
{
	struct breakpoints *self = (struct breakpoints *)probe;

	events_trim(&self->entries, 0);
	events_trim(&self->returns, 0);
	free(self->online);
}

const struct probe_ops breakpoint_ops = {
	.source = BY_BREAKPOINT,
	.size = sizeof(struct breakpoints),
	.attach = attach,
	.read = stores_read,
	.start = start,
	.stop = stop,
	.finish = finish,
	.release = release,
};
