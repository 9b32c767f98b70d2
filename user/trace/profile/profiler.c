// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "trace/cpus.h"
#include "trace/probe/object.h"
#include "trace/profile/code_map.h"
#include "trace/profile/profiler.h"
#include "trace/profile/sample_events.h"

#include "profile.skel.h"

/* On the instruction clock: more than nearly any sample takes by itself, and the spread. */
#define LEAST_SAMPLE_NS 9000
#define SAMPLE_JITTER_NS 4000

struct profiler {
	struct object object;
	struct code_map code;
	struct sample_events events;
	bool *spared_cpus;
	struct profile_setup *setup;
	struct profile_counts *counts;
};

static int refused(struct error *err)
{
	return fail(err, SEE_DEBUG,
		    "the kernel refuses the sampling program (%s)",
		    strerror(errno));
}

/* Any other clock has noise enough to keep the samples out of step with a loop. */
static bool takes_random_time(const struct session *session)
{
	return session->clock == CLOCK_KIND_INSTRUCTIONS;
}

static int load(struct profiler *self, struct session *session,
		struct error *err)
{
	struct object *object = &self->object;
	struct profile_bpf *skel = OBJECT_OPEN(object, profile, session, err);

	if (!skel)
		return -1;
	object->cgroup_map = skel->maps.cgroup;
	object->other_array = per_cpu_array(object, skel->maps.samplers, 1);
	if (session->open_paths &&
	    bpf_map__reuse_fd(skel->maps.open_paths,
			      bpf_map__fd(session->open_paths)))
		return refused(err);
	program_enable(skel->progs.on_sample);
	program_enable(skel->progs.identify_loader);
	if (takes_random_time(session))
		program_enable(skel->progs.after_timer);
	if (object_load(object) || program_run(skel->progs.identify_loader) ||
	    (takes_random_time(session) &&
	     object_attach(object, skel->progs.after_timer)))
		return refused(err);
	self->setup = map_into_memory(skel->maps.setup);
	self->counts = map_into_memory(skel->maps.counts);
	self->events.program = bpf_program__fd(skel->progs.on_sample);
	return self->setup && self->counts ? 0 : refused(err);
}

/* --fraction and --textfile are for production, where some CPUs must not be disturbed. */
static bool *choose_spared_cpus(const struct session *session)
{
	bool *spared = cpus_isolated(session->nr_cpus);
	bool *of_target = cpus_of_target(session);

	for (int cpu = 0; cpu < session->nr_cpus; cpu++)
		if (session->fraction)
			spared[cpu] |= !of_target[cpu];
		else
			spared[cpu] &= session->always_on;
	free(of_target);
	return spared;
}

struct profiler *profiler_create(struct session *session, struct error *err)
{
	struct profiler *self = xcalloc(1, sizeof(*self));

	self->spared_cpus = choose_spared_cpus(session);
	self->events = (struct sample_events){
		.nr_cpus = session->nr_cpus,
		.period_ns = session->config.sample_ns,
		.spared = self->spared_cpus,
	};
	errno = 0;
	if (code_map_make(&self->code, session, err) ||
	    load(self, session, err) ||
	    sample_events_open(&self->events, err)) {
		blame_shortage(session, "sampling", err);
		profiler_destroy(self);
		return NULL;
	}
	code_map_write(&self->code, self->setup);
	if (takes_random_time(session)) {
		self->setup->least_ns = LEAST_SAMPLE_NS;
		self->setup->jitter_ns = SAMPLE_JITTER_NS;
	}
	return self;
}

void profiler_destroy(struct profiler *profiler)
{
	const struct profile_bpf *skel;

	if (!profiler)
		return;
	skel = profiler->object.skeleton;
	sample_events_close(&profiler->events);
	if (skel) {
		unmap_from_memory(skel->maps.setup, profiler->setup);
		unmap_from_memory(skel->maps.counts, profiler->counts);
	}
	object_close(&profiler->object);
	code_map_free(&profiler->code);
	free(profiler->spared_cpus);
	free(profiler);
}

void profiler_start(struct profiler *profiler)
{
	memset(profiler->counts, 0, sizeof(*profiler->counts));
	object_clear(&profiler->object);
	sample_events_start(&profiler->events);
	profiler->setup->by_cycles = profiler->events.by_cycles;
}

void profiler_stop(struct profiler *profiler)
{
	sample_events_stop(&profiler->events);
}

const char *profiler_event(const struct profiler *profiler)
{
	return profiler->events.by_cycles ? EVENT_CYCLES : EVENT_CPU_CLOCK;
}

/* The program adds the time first, so samples that are read first have theirs. */
static struct sampled read_cell(const struct sample_count *cell)
{
	uint64_t samples = __atomic_load_n(&cell->samples, __ATOMIC_ACQUIRE);

	return (struct sampled){ samples, cell->cpu_ns };
}

void profiler_read(const struct profiler *profiler, struct profile *profile)
{
	struct error gap;

	profile_free(profile);
	profile->event = xstrdup(profiler_event(profiler));
	profile->period_ns = profiler->events.period_ns;
	profile->missed_samples = profiler->counts->missed;
	for (unsigned int function = 0; function <= profiler->code.nr_functions;
	     function++) {
		for (unsigned int column = 0; column < NR_COLUMNS; column++) {
			struct sampled sampled = read_cell(
				&profiler->counts->cells[function][column]);
			struct profile_key key;

			if (!sampled.samples)
				continue;
			key = code_map_key(&profiler->code, function, column);
			profile_add(profile, &key, sampled);
		}
	}
	if (sample_events_check(&profiler->events, &gap))
		profile_set_limit(profile, gap.cause, gap.remedy);
}

uint64_t profiler_added_ns(const struct profiler *profiler)
{
	return profiler->counts->own_ns;
}

void profiler_read_open_path(const struct profiler *profiler,
			     unsigned int tally, struct series *series)
{
	struct sampled all = {};
	struct error gap;

	/* The stores on a CPU that was not sampled would pull the mean down. */
	if (sample_events_check(&profiler->events, &gap))
		return;
	for (unsigned int function = 1; function <= profiler->code.nr_functions;
	     function++) {
		for_each_in(cell, profiler->counts->cells[function],
			    NR_COLUMNS) {
			all.samples += cell->samples;
			all.cpu_ns += cell->cpu_ns;
		}
	}
	series->samples = profiler->counts->in_open_path[tally];
	series->sample_ns = all.samples ? all.cpu_ns / all.samples :
					  profiler->events.period_ns;
}
