// SPDX-License-Identifier: GPL-2.0-only
/*
 * The breakpoint source at a fraction of its cost: tracepoints count every store,
 * and each CPU has its breakpoints on for that fraction of them; see keeper.h.
 */

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "model/coverage.h"
#include "trace/cpus.h"
#include "trace/probe/stores.h"
#include "trace/source/breakpoint.h"
#include "trace/source/keeper.h"

#define TRIAL_ROUNDS 100
/* Far from any mapping, so that a page there is no exact fit. */
#define TRIAL_ADDRESS ((char *)0x10010000)
/* How often we look for CPUs that the target has come to since the attach. */
#define SCOUT_MS 20

struct windows {
	struct probe probe;
	struct probe *counter, *timer; /* by tracepoints, and by breakpoints */
	struct bpf_map *doorbells;
	/* These four have an element for each possible CPU. */
	struct window *windows;
	struct keeper *keepers;
	bool *isolated;
	bool *refused; /* it could not be given a keeper during this run */
	struct error why_refused; /* the first of those */
	struct waiter scout;
};

#define for_each_keeper(self, each) \
	for_each_in(each, (self)->keepers, (self)->probe.session->nr_cpus)

static size_t size_of_windows(const struct windows *self)
{
	return self->probe.session->nr_cpus * sizeof(*self->windows);
}

/* Runs only the open step. The two parts take their other steps in turn. */
static struct probe *open_part(const struct source *source,
			       const struct probe *whole, struct error *err)
{
	struct source only_open = { .name = source->name,
				    .probe_size = source->probe_size,
				    .open = source->open,
				    .close = source->close };
	struct probe *part =
		probe_create(&only_open, whole->plan, whole->session, err);

	if (part)
		part->source = source;
	return part;
}

static int windows_open(struct probe *probe, struct error *err)
{
	struct windows *self = (struct windows *)probe;

	self->timer = open_part(&breakpoint_source, probe, err);
	if (self->timer)
		self->counter = open_part(&tracepoint_source, probe, err);
	return self->counter ? 0 : -1;
}

/* One of bpf/window.h, which several types of skeleton have. */
static struct bpf_map *map_of(const struct probe *part, const char *name)
{
	return bpf_object__find_map_by_name(part->object.bpf, name);
}

static int windows_load(struct probe *probe, struct error *err)
{
	struct windows *self = (struct windows *)probe;
	struct bpf_map *windows = map_of(self->timer, "windows");
	void *memory = MAP_FAILED;

	self->doorbells = map_of(self->counter, "doorbells");
	bpf_map__set_max_entries(self->doorbells, probe->session->nr_cpus);
	bpf_map__set_max_entries(windows, probe->session->nr_cpus);
	if (breakpoint_source.load(self->timer, err))
		return -1;
	if (!bpf_map__reuse_fd(map_of(self->counter, "windows"),
			       bpf_map__fd(windows)))
		memory = mmap(NULL, size_of_windows(self),
			      PROT_READ | PROT_WRITE, MAP_SHARED,
			      bpf_map__fd(windows), 0);
	if (memory == MAP_FAILED)
		return fail(err, "raise the limit on open files (ulimit -n)",
			    "cannot share a BPF map (%s)", strerror(errno));
	self->windows = memory;
	self->keepers =
		xcalloc(probe->session->nr_cpus, sizeof(*self->keepers));
	for (int cpu = 0; cpu < probe->session->nr_cpus; cpu++) {
		self->keepers[cpu] =
			(struct keeper){ .cpu = cpu,
					 .timer = self->timer,
					 .window = &self->windows[cpu] };
		keeper_init(&self->keepers[cpu]);
	}
	return tracepoint_source.load(self->counter, err);
}

static int windows_calibrate(struct probe *probe, struct error *err)
{
	struct windows *self = (struct windows *)probe;

	if (breakpoint_source.calibrate(self->timer, err))
		return -1;
	return tracepoint_source.calibrate(self->counter, err);
}

/* Maps and unmaps a page many times, in a window of @cpu. */
static int time_trial_stores(struct windows *self, int cpu,
			     struct store_trial *quickest, struct error *err)
{
	const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
	struct store_trial *trial = &self->probe.session->shared->windows.trial;
	char *page = TRIAL_ADDRESS;

	if (breakpoints_add(self->timer, cpu, err))
		return -1;
	*trial = (struct store_trial){ (uintptr_t)page, UINT64_MAX, 0 };
	self->windows[cpu].phase = WINDOW_OPEN;
	breakpoints_enable(self->timer, cpu, true);
	for (int i = 0; i < TRIAL_ROUNDS; i++)
		if (mmap(page, 1, PROT_NONE, flags, -1, 0) == page)
			munmap(page, 1);
	breakpoints_remove(self->timer, cpu);
	self->windows[cpu].phase = WINDOW_CLOSED;
	*quickest = *trial;
	*trial = (struct store_trial){};
	object_clear(&self->timer->object);
	return 0;
}

/*
 * Learns what an event adds to a store, from the same stores before and after. They
 * are the same work because attaching, unlike loading, maps no memory.
 */
static int attach_counter(struct windows *self, int cpu, struct error *err)
{
	struct store_trial bare, counted;

	if (time_trial_stores(self, cpu, &bare, err) ||
	    tracepoint_source.attach(self->counter, err))
		return -1;
	/* A caller may have a second call for when its own tracepoint is on. */
	if (breakpoints_find_callers(self->timer, cpu, err) ||
	    time_trial_stores(self, cpu, &counted, err))
		return -1;
	if (!counted.events || bare.ns == UINT64_MAX)
		return fail(err, "record without --fraction",
			    "cannot measure what tracepoints add to a store");
	if (counted.ns > bare.ns)
		self->probe.session->shared->windows.event_cost_ns =
			(counted.ns - bare.ns) / counted.events;
	return 0;
}

/*
 * Adding a breakpoint waits for an RCU grace period, unless another has just been
 * added. So the CPUs that the target may use get theirs now, and not at first need.
 */
static int attach_keepers(struct windows *self, struct error *err)
{
	int nr_cpus = self->probe.session->nr_cpus, result = 0;
	bool *usable = cpus_of_target(self->probe.session);

	self->isolated = cpus_isolated(nr_cpus);
	self->refused = xcalloc(nr_cpus, sizeof(*self->refused));
	for (int cpu = 0; cpu < nr_cpus && !result; cpu++)
		if (usable[cpu] && !self->isolated[cpu])
			result = keeper_attach(&self->keepers[cpu],
					       bpf_map__fd(self->doorbells),
					       err);
	free(usable);
	return result;
}

static int windows_attach(struct probe *probe, struct error *err)
{
	struct windows *self = (struct windows *)probe;
	struct cpu_pin pin = cpu_pin_here(probe->session->nr_cpus);
	bool failed =
		attach_counter(self, pin.cpu, err) ||
		tracepoint_source.calibrate_attached(self->counter, err) ||
		attach_keepers(self, err);

	cpu_unpin(&pin);
	return failed ? -1 : 0;
}

/*
 * Gives a keeper to each CPU that asks for one: the target has widened its affinity,
 * or the CPU has been offline, which ends its perf events.
 */
static void *scout_for_cpus(void *argument)
{
	struct windows *self = argument;
	struct error err;

	while (waiter_wait(&self->scout, NO_DESCRIPTOR, SCOUT_MS) !=
	       WOKEN_TO_END) {
		for_each_keeper(self, keeper)
		{
			if (!keeper->window->unanswered)
				continue;
			keeper->window->unanswered = false;
			if (!keeper_attach(keeper, bpf_map__fd(self->doorbells),
					   &err))
				continue;
			if (!*self->why_refused.cause)
				self->why_refused = err;
			__atomic_store_n(&self->refused[keeper->cpu], true,
					 __ATOMIC_RELEASE);
		}
	}
	return NULL;
}

static void start_scout(struct windows *self)
{
	int nr_cpus = self->probe.session->nr_cpus;
	bool *housekeeping;

	if (waiter_create(&self->scout, scout_for_cpus, self)) {
		fail(&self->why_refused,
		     "raise the limits on open files and processes (ulimit -n and -u)",
		     "cannot start a thread (%s)", strerror(errno));
		for_each_keeper(self, keeper) self->refused[keeper->cpu] =
			!keeper->waiter.exists && !self->isolated[keeper->cpu];
		return;
	}
	housekeeping = cpus_for_housekeeping(nr_cpus);
	cpus_confine(self->scout.thread, housekeeping, nr_cpus);
	free(housekeeping);
}

static void windows_start(struct probe *probe)
{
	struct windows *self = (struct windows *)probe;

	self->why_refused = (struct error){};
	for_each_keeper(self, keeper)
	{
		self->refused[keeper->cpu] = false;
		keeper_start(keeper, !self->isolated[keeper->cpu]);
	}
	start_scout(self);
}

static void windows_stop(struct probe *probe)
{
	struct windows *self = (struct windows *)probe;

	waiter_end(&self->scout);
	for_each_keeper(self, keeper) keeper_stop(keeper);
}

/* What one part has seen. The caller destroys it. */
static struct recording *read_part(struct probe *part)
{
	struct recording *rec = recording_create();

	part->source->read(part, rec);
	return rec;
}

static void windows_read(struct probe *probe, struct recording *rec)
{
	struct windows *self = (struct windows *)probe;
	struct recording *counted = read_part(self->counter);

	stores_read(self->timer, rec);
	recording_for_each_series(counted, events) {
		struct series *series = recording_series(rec, &events->key);

		/* Breakpoints see stores that have no event. */
		series->count = MAX(series->count, events->count);
	}
	recording_destroy(counted);
}

static struct window_totals sum_totals(struct windows *self)
{
	struct window_totals sum = {};

	for_each_keeper(self, keeper)
	{
		struct window_totals totals = keeper_totals(keeper);

		sum.events += totals.events;
		sum.in_windows += totals.in_windows;
		sum.slowed += totals.slowed;
		sum.keeper_ns += totals.keeper_ns;
	}
	return sum;
}

/* A phrase with at least two significant digits. */
static const char *percent_text(uint64_t part, uint64_t whole)
{
	double percent = 100 * (double)part / (double)MAX(whole, 1);

	return phrase(percent < 10 ? "%.2g%%" : "%.0f%%", percent);
}

/* Says so if the target made stores on any of @cpus. Returns how many events those had. */
static uint64_t note_untimed_cpus(struct windows *self, struct recording *rec,
				  const bool *cpus, const struct error *why)
{
	int nr_cpus = self->probe.session->nr_cpus;
	bool *used = xcalloc(nr_cpus, sizeof(*used));
	uint64_t events = 0;

	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		used[cpu] = cpus[cpu] && self->windows[cpu].events;
		events += used[cpu] ? self->windows[cpu].events : 0;
	}
	if (events)
		recording_add_note(
			rec,
			"About %s of the stores were made on CPU %s, and are counted but could not be timed: %s; %s.",
			percent_text(events, sum_totals(self).events),
			cpus_text(used, nr_cpus), why->cause, why->remedy);
	free(used);
	return events;
}

static void note_coverage(struct windows *self, struct recording *rec)
{
	static const struct error isolation = {
		.cause = "isolated CPUs get no breakpoints",
		.remedy = "--timing breakpoint times stores on every CPU"
	};
	struct window_totals totals = sum_totals(self);
	uint64_t left_out;

	recording_add_note(
		rec,
		"Tracepoints counted the stores, and breakpoints timed those " FRACTION_PHRASE
		" consecutive stores at random places, which covered %s of the stores (%g%% was asked for).",
		percent_text(totals.in_windows, totals.events),
		100 * self->probe.session->fraction);
	left_out =
		note_untimed_cpus(self, rec, self->isolated, &isolation) +
		note_untimed_cpus(self, rec, self->refused, &self->why_refused);
	recording_for_each_series(rec, series)
		if (probe_owns(&self->probe, series) && series->count &&
		    !series->hist.timed && !series->limit)
			series_set_limit(
				series, "none of these stores fell in a window",
				left_out > totals.events / 2 ?
					"run the target on CPUs that can have breakpoints" :
					"raise --fraction, or record for longer");
}

static void windows_finish(struct probe *probe, struct recording *rec)
{
	struct windows *self = (struct windows *)probe;
	struct recording *timed = read_part(self->timer);
	uint64_t untimed = probe_untimed(self->timer, timed);
	uint64_t no_register = breakpoints_add_caveats(self->timer, rec);

	recording_destroy(timed);
	/* These moved to another CPU, or were preempted for longer than a window waits. */
	probe_add_unmatched(rec, untimed - MIN(untimed, no_register));
	tracepoint_source.finish(self->counter, rec);
	note_coverage(self, rec);
}

static uint64_t windows_added_ns(struct probe *probe,
				 const struct recording *rec)
{
	struct windows *self = (struct windows *)probe;
	struct window_totals totals = sum_totals(self);
	struct recording *timed = read_part(self->timer);
	uint64_t counting_ns = probe_events(probe, rec) *
			       probe_calibration(self->counter)->added_ns;
	double timing_ns =
		(double)breakpoint_source.added_ns(self->timer, timed);

	recording_destroy(timed);
	if (!counting_ns || !probe_calibration(self->timer)->added_ns)
		return 0;
	/* Stores still hit the breakpoints while a window is closing. */
	timing_ns *= (double)totals.slowed / (double)MAX(totals.in_windows, 1);
	return counting_ns + (uint64_t)timing_ns + totals.keeper_ns;
}

static void windows_close(struct probe *probe)
{
	struct windows *self = (struct windows *)probe;

	waiter_end(&self->scout);
	for_each_keeper(self, keeper) keeper_detach(keeper);
	if (self->windows)
		munmap(self->windows, size_of_windows(self));
	free(self->keepers);
	free(self->isolated);
	free(self->refused);
	probe_destroy(self->counter);
	probe_destroy(self->timer);
}

const struct source windows_source = {
	.name = SOURCE_BREAKPOINT,
	.gives = "counts stores, and times those that fall in short windows",
	.probe_size = sizeof(struct windows),
	.list_series = stores_list_series,
	.open = windows_open,
	.load = windows_load,
	.calibrate = windows_calibrate,
	.attach = windows_attach,
	.start = windows_start,
	.stop = windows_stop,
	.read = windows_read,
	.finish = windows_finish,
	.conclude = stores_conclude,
	.added_ns = windows_added_ns,
	.close = windows_close,
};
