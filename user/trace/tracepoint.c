// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "trace/maple_events.h"
#include "trace/raw_trial.h"
#include "trace/sampler.h"
#include "trace/stores.h"

#define USE_BREAKPOINTS \
	"the breakpoint and module sources can, on 6.12 or later with CONFIG_KPROBES (see 'maplescope doctor')"

struct tracepoints {
	struct probe probe;
	bool timing, classic;
	struct events ticks;
	struct error why_not_sampled;
};

static int calibrate_raw(struct probe *probe)
{
	size_t links = probe->object.nr_links;

	/* A tracepoint runs its programs in the order of attaching. */
	if (object_attach(&probe->object, "idle_begin") ||
	    object_attach(&probe->object, "idle_end"))
		return -1;
	stores_exercise();
	object_detach_since(&probe->object, links);
	probe_calibrate(probe);
	return 0;
}

/* The prelude's own work comes off, so that net figures are those of raw programs. */
static void calibrate_classic(struct probe *probe, const struct raw_trial *raw)
{
	struct calibration *cost = probe_calibration(probe);

	probe->object.session->shared->calibrating = true;
	stores_exercise();
	probe->object.session->shared->calibrating = false;
	probe_calibrate(probe);
	cost->done &= raw->probe.done && raw->prelude.done;
	cost->ns -= MIN(cost->ns,
			raw->prelude.ns - MIN(raw->prelude.ns, raw->probe.ns));
}

static int attach_program(struct tracepoints *self, const char *program,
			  const char *event)
{
	struct object *object = &self->probe.object;

	if (!self->classic)
		return object_attach(object, program);
	return object_keep(
		object, maple_event_attach(object_use(object, program), event));
}

static int refused(struct error *err)
{
	return fail(
		err, "use a kernel with CONFIG_BPF_EVENTS; " SEE_DEBUG,
		"the kernel refuses programs on the maple tree's tracepoints (%s)",
		strerror(errno));
}

static int attach(struct probe *probe, struct session *session,
		  struct error *err)
{
	struct tracepoints *self = (struct tracepoints *)probe;
	struct object *object = &probe->object;
	bool timing = session->config.timing && !session->config.windows;
	bool sampling = session->config.sample_ns;
	const char *on_write = timing		       ? "time_write" :
			       session->config.windows ? "window_write" :
							 "count_write";
	const char *on_op = timing		    ? "time_op" :
			    session->config.windows ? "window_op" :
						      "count_op";
	struct raw_trial raw = {};

	if (!session->kernel.maple_tree)
		return fail(err, "use Linux 6.1 or later",
			    "this kernel has no maple tree");
	self->timing = timing;
	/* Classic programs cost more, and know only the events of 7.1 and later. */
	if (!session->kernel.big_node && maple_events_allowed())
		raw = raw_trial_run(session, timing);
	self->classic = raw.preemptible;
	if (object_open(object, session,
			self->classic ? PROGRAMS_CLASSIC : PROGRAMS_TRACEPOINT,
			NR_STORE_TALLIES + (session->kernel.store_type ?
						    0 :
						    NR_BIG_NODE_TALLIES),
			err))
		return -1;
	object_use(object, on_write);
	object_use(object, on_op);
	if (timing && !self->classic) {
		object_use(object, "idle_begin");
		object_use(object, "idle_end");
	}
	/* Calibrating first would leave the tracepoint empty, and RCU would make us wait. */
	if ((sampling ? sampler_load(probe, &self->why_not_sampled) :
			object_load(object)) ||
	    attach_program(self, on_write, "ma_write") ||
	    attach_program(self, on_op, "ma_op") ||
	    (timing && !self->classic && calibrate_raw(probe)))
		return refused(err);
	if (timing && self->classic)
		calibrate_classic(probe, &raw);
	if (sampling && !*self->why_not_sampled.cause)
		sampler_attach(probe, &self->ticks, &self->why_not_sampled);
	return 0;
}

/* They are none of the paths that later kernels have, so they are a case of unknown. */
static void read_big_nodes(struct probe *probe, struct series *unknown)
{
	struct hist none;
	uint64_t count;

	object_read(&probe->object,
		    BIG_NODE_TALLY(NUMBER(unknown->key.tree, name_of_tree)),
		    &count, &none);
	if (count)
		series_case(unknown, "mas_wr_bnode")->count = count;
	unknown->count += count;
}

static void read_series(struct probe *probe, struct recording *rec)
{
	struct tracepoints *self = (struct tracepoints *)probe;

	stores_read(probe, rec);
	recording_for_each_series(rec, series) {
		if (!probe_owns(probe, series))
			continue;
		if (NUMBER(series->key.path, name_of_path) == PATH_UNKNOWN &&
		    !probe->object.session->kernel.store_type)
			read_big_nodes(probe, series);
		/* A withheld event leaves a wrong guess, and the count must be a lower bound. */
		if (NUMBER(series->key.path, name_of_path) == PATH_EXACT_FIT &&
		    self->classic)
			series->count -= MIN(series->count,
					     object_misses(&probe->object));
	}
}

static void start(struct probe *probe)
{
	events_enable(&((struct tracepoints *)probe)->ticks, true);
}

static void stop(struct probe *probe)
{
	struct tracepoints *self = (struct tracepoints *)probe;

	if (!events_alive(&self->ticks)) {
		fail(&self->why_not_sampled, "record again",
		     "a CPU went offline");
		events_trim(&self->ticks, 0);
	}
	events_enable(&self->ticks, false);
}

static void release(struct probe *probe)
{
	events_trim(&((struct tracepoints *)probe)->ticks, 0);
}

static bool is_open_ended(enum path_kind path)
{
	return path == PATH_SPLIT || path == PATH_REBALANCE ||
	       path == PATH_SPANNING;
}

static bool is_silent(enum path_kind path)
{
	return path == PATH_EXACT_FIT || path == PATH_STORE_ROOT ||
	       path == PATH_NEW_ROOT || path == PATH_UNKNOWN;
}

/* Before 6.12 nothing says which of the paths without an event a store took. */
static void limit_without_store_type(struct series *series)
{
	if (NUMBER(series->key.path, name_of_path) == PATH_UNKNOWN) {
		/* mas_erase() has no entry event. Address spaces do not use it. */
		if (NUMBER(series->key.tree, name_of_tree) == TREE_OTHER)
			series->coverage = COVERAGE_PARTIAL;
		series_set_limit(
			series,
			"these are exact fits, appends, root stores, and rewrites of one node by mas_wr_bnode; they have no durations",
			"6.12 and later tell them apart");
	} else {
		series->coverage = COVERAGE_NONE;
		series_set_limit(
			series,
			"this kernel has no event for these paths, so their stores are counted as unknown",
			"6.12 and later tell them apart");
	}
}

static void set_limit(struct series *series, const struct tracepoints *self)
{
	const struct session *session = self->probe.object.session;
	enum path_kind path = NUMBER(series->key.path, name_of_path);

	/* Appends gained their event some releases before store_type came. */
	if (!session->kernel.store_type &&
	    (is_silent(path) || (path == PATH_APPEND && !series->count))) {
		limit_without_store_type(series);
	} else if (is_silent(path)) {
		if (path == PATH_UNKNOWN && !series->count)
			return;
		series->coverage = COVERAGE_PARTIAL;
		series_set_limit(
			series,
			self->timing ?
				"tracepoints cannot time these paths, or see them at all when taken by mas_store_gfp, mas_insert or mas_erase" :
				"tracepoints cannot see these paths when taken by mas_store_gfp, mas_insert or mas_erase",
			session->config.windows ? "record without --fraction" :
						  USE_BREAKPOINTS);
	} else if (self->timing && is_open_ended(path)) {
		series_set_limit(
			series,
			"tracepoints cannot time these paths, which have no closing event",
			USE_BREAKPOINTS);
	} else if (self->timing && series->hist.timed < series->count) {
		series_set_limit(
			series,
			"tracepoints cannot time those of these stores that have no opening event",
			USE_BREAKPOINTS);
	}
}

static void mark_withheld(const struct tracepoints *self, struct recording *rec)
{
	bool classic_would_help = !self->classic &&
				  !self->probe.object.session->kernel.big_node;

	probe_undercounts(
		&self->probe, rec,
		"the kernel withheld some events while a probe was running or preempted, so any path may lack stores",
		classic_would_help ?
			"run it as root with tracefs mounted, where preemption loses none" :
			"--timing breakpoint and --timing module lose none");
}

static void finish(struct probe *probe, struct recording *rec)
{
	struct session *session = probe->object.session;
	struct tracepoints *self = (struct tracepoints *)probe;

	recording_for_each_series(rec, series) {
		if (!probe_owns(probe, series))
			continue;
		set_limit(series, self);
		if (self->ticks.count &&
		    is_open_ended(NUMBER(series->key.path, name_of_path)))
			sampler_read(probe, series);
	}
	if (*self->why_not_sampled.cause)
		recording_add_note(rec, "Splits have no estimate: %s; %s.",
				   self->why_not_sampled.cause,
				   self->why_not_sampled.remedy);
	if (session->config.stacks)
		recording_add_note(
			rec, "%s",
			self->classic ?
				"Exact fits and root stores have no stacks or processes here; --timing breakpoint gives them." :
				"Stores whose path is only inferred, such as exact fits by mas_store, have no stacks.");
	if (session->shared->stores_without_frame)
		probe_undercounts(
			probe, rec,
			"thousands of calls were in progress, and left no room to follow some stores",
			"--timing module has more room");
	recording_add_loss(
		rec, "frame_table_full",
		"stores not timed, and not counted if they have no event of their own, because too many calls were in progress",
		session->shared->stores_without_frame);
	if (object_add_misses(&probe->object, rec))
		mark_withheld(self, rec);
	if (session->shared->strange_events)
		probe_undercounts(
			probe, rec,
			"this kernel has tracepoint events that maplescope does not know",
			"use another source, or a newer maplescope");
	recording_add_loss(
		rec, "unrecognised_events",
		"tracepoint events from functions that this maplescope does not know, so counts may be wrong",
		session->shared->strange_events);
}

const struct probe_ops tracepoint_ops = {
	.source = BY_TRACEPOINT,
	.size = sizeof(struct tracepoints),
	.start = start,
	.stop = stop,
	.release = release,
	.attach = attach,
	.read = read_series,
	.finish = finish,
};
