// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "trace/arch/arch.h"
#include "trace/cpus.h"
#include "trace/profile/sample_events.h"

/* The CPUs that are to be sampled at present. The caller frees them. */
static bool *choose_cpus(const struct sample_events *self)
{
	bool *cpus = cpus_online(self->nr_cpus);

	for (int cpu = 0; cpu < self->nr_cpus; cpu++)
		cpus[cpu] &= !self->spared[cpu];
	return cpus;
}

/* Returns -1 and sets errno unless every CPU has its event. */
static int open_on_each_cpu(struct sample_events *self, enum sample_unit unit,
			    uint64_t period)
{
	for (int cpu = 0; cpu < self->nr_cpus; cpu++) {
		if (self->sampled[cpu] &&
		    perf_events_add_sampler(&self->events, unit, period, cpu,
					    self->program)) {
			perf_events_trim(&self->events, 0);
			return -1;
		}
	}
	return 0;
}

int sample_events_open(struct sample_events *self, struct error *err)
{
	/* The counter is better than the clock only if its interrupt cannot be masked. */
	double rate = arch.cycles_raise_nmi ? cycles_per_ns() : 0;
	uint64_t cycles = (uint64_t)(rate * (double)self->period_ns);

	self->sampled = choose_cpus(self);
	self->cpu_went_offline = false;
	self->by_cycles = cycles &&
			  !open_on_each_cpu(self, SAMPLE_BY_CYCLES, cycles);
	if (self->by_cycles ||
	    !open_on_each_cpu(self, SAMPLE_BY_CLOCK, self->period_ns))
		return 0;
	memset(self->sampled, 0, self->nr_cpus * sizeof(*self->sampled));
	return fail(
		err,
		errno == EMFILE ?
			"raise the limit (ulimit -n)" :
			"allow perf events, which on Debian takes CAP_SYS_ADMIN",
		"the kernel refuses cpu-clock sampling (%s)", strerror(errno));
}

void sample_events_close(struct sample_events *self)
{
	perf_events_trim(&self->events, 0);
	free(self->sampled);
	self->sampled = NULL;
}

static bool cpus_changed(const struct sample_events *self)
{
	bool *now = choose_cpus(self);
	bool changed = memcmp(now, self->sampled, self->nr_cpus * sizeof(*now));

	free(now);
	return changed || self->cpu_went_offline;
}

void sample_events_start(struct sample_events *self)
{
	struct error ignored;

	/* If this fails, sample_events_check() finds CPUs without an event. */
	if (cpus_changed(self)) {
		sample_events_close(self);
		sample_events_open(self, &ignored);
	}
	perf_events_enable(&self->events, true);
}

void sample_events_stop(struct sample_events *self)
{
	self->cpu_went_offline |= !perf_events_alive(&self->events);
	perf_events_enable(&self->events, false);
}

int sample_events_check(const struct sample_events *self, struct error *err)
{
	bool *left_out;
	const char *names;

	if (cpus_changed(self))
		return fail(
			err, "record again",
			"CPUs went offline or came online, and were not sampled from then on");
	left_out = cpus_online(self->nr_cpus);
	for (int cpu = 0; cpu < self->nr_cpus; cpu++)
		left_out[cpu] &= !self->sampled[cpu];
	names = cpus_text(left_out, self->nr_cpus);
	free(left_out);
	return *names ?
		       fail(err, "record without --fraction and --textfile",
			    "CPUs that are isolated or were not the target's (%s) were not sampled",
			    names) :
		       0;
}
