// SPDX-License-Identifier: GPL-2.0-only
/* The running kernel's stores, from the ma_write and ma_op tracepoints. */

#include <errno.h>
#include <string.h>

#include "trace/probe/eventless.h"
#include "trace/probe/maple_events.h"
#include "trace/probe/stores.h"
#include "trace/probe/tracepoints.h"
#include "trace/profile/profiler.h"

#define USE_BREAKPOINTS \
	"the breakpoint and module sources can, on 6.12 or later with CONFIG_KPROBES (see 'maplescope doctor')"

struct tracepoint_probe {
	struct probe probe;
	struct tracepoint_programs programs;
	struct raw_check raw;
	bool timing;
	bool appends_have_event; /* one has come; see probe/eventless.h */
	struct store_pace bare;
};

static int refused(struct error *err)
{
	return fail(
		err, "use a kernel with CONFIG_BPF_EVENTS; " SEE_DEBUG,
		"the kernel refuses programs on the maple tree's tracepoints (%s)",
		strerror(errno));
}

/* Classic programs cannot tell which path fills a big node, and timing needs to know that. */
static bool classic_would_serve(const struct tracepoint_probe *self)
{
	const struct kernel_features *kernel = &self->probe.session->kernel;

	return !kernel->big_node || (kernel->store_type && !self->timing);
}

static int tracepoint_open(struct probe *probe, struct error *err)
{
	struct tracepoint_probe *self = (struct tracepoint_probe *)probe;
	const struct kernel_features *kernel = &probe->session->kernel;
	unsigned int nr_tallies =
		NR_STORE_TALLIES +
		(kernel->store_type ? 0 : NR_BIG_NODE_TALLIES);

	if (!kernel->maple_tree)
		return fail(err, "use Linux 6.1 or later",
			    "this kernel has no maple tree");
	self->timing = tracepoints_time_stores(probe->session);
	/* Classic programs cost more, so they serve only where raw ones lose events. */
	if (classic_would_serve(self) && maple_events_allowed())
		self->raw = tracepoints_check_raw(probe->session);
	return tracepoints_open(probe, self->raw.preemptible, nr_tallies,
				&self->programs, err);
}

static int tracepoint_load(struct probe *probe, struct error *err)
{
	struct tracepoint_probe *self = (struct tracepoint_probe *)probe;
	const struct tracepoint_programs *programs = &self->programs;

	program_enable(programs->on_write);
	program_enable(programs->on_op);
	if (self->timing && !programs->classic) {
		program_enable(programs->calibration_begin);
		program_enable(programs->calibration_end);
	}
	return object_load(&probe->object) ? refused(err) : 0;
}

static int tracepoint_calibrate(struct probe *probe, struct error *err)
{
	((struct tracepoint_probe *)probe)->bare = stores_pace();
	return 0;
}

static int tracepoint_attach(struct probe *probe, struct error *err)
{
	struct tracepoint_probe *self = (struct tracepoint_probe *)probe;

	if (tracepoints_attach(probe, &self->programs))
		return refused(err);
	if (self->timing)
		probe->session->open_paths = probe->object.other_array.map;
	return 0;
}

static int calibrate_raw(struct tracepoint_probe *self)
{
	struct probe *probe = &self->probe;
	size_t links = probe->object.nr_links;

	/* A tracepoint runs its programs in the order of attaching. */
	if (object_attach(&probe->object, self->programs.calibration_begin) ||
	    tracepoints_exercise_with(probe, self->programs.calibration_end))
		return -1;
	object_detach_since(&probe->object, links);
	probe_keep_calibration(probe);
	return 0;
}

/* The prelude's own work comes off, so that net figures are those of raw programs. */
static void calibrate_classic(struct probe *probe, const struct raw_check *raw)
{
	struct calibration *cost = probe_calibration(probe);
	uint64_t work_ns = raw->prelude.ns - MIN(raw->prelude.ns, raw->cost.ns);

	probe->session->shared->calibrating = true;
	stores_exercise();
	probe->session->shared->calibrating = false;
	probe_keep_calibration(probe);
	cost->done &= raw->cost.done && raw->prelude.done;
	cost->ns -= MIN(cost->ns, work_ns);
	/* The cost rests on three measurements, and has a margin only if each has. */
	if (cost->margin_ns && raw->cost.margin_ns && raw->prelude.margin_ns)
		cost->margin_ns += raw->cost.margin_ns + raw->prelude.margin_ns;
	else
		cost->margin_ns = 0;
}

static void measure_added_time(struct tracepoint_probe *self)
{
	struct session *session = self->probe.session;
	uint64_t added = stores_time_added(session, self->bare);

	/* From 6.12 on, only two of each three of those stores have events. */
	probe_calibration(&self->probe)->added_ns =
		session->kernel.store_type ? added * 3 / 2 : added;
}

static void look_for_append_event(struct tracepoint_probe *self)
{
	struct probe *probe = &self->probe;
	struct hist durations;
	uint64_t count;

	session_rehearse(probe->session, true);
	eventless_make_append();
	session_rehearse(probe->session, false);
	tallies_read(&probe->object, STORE_TALLY(OTHER_TREE, PATH_APPEND),
		     &count, &durations);
	self->appends_have_event = count;
}

/*
 * Calibrating first would leave the tracepoint with no program, and the kernel
 * would then wait for an RCU grace period before it attached another.
 */
static int tracepoint_calibrate_attached(struct probe *probe, struct error *err)
{
	struct tracepoint_probe *self = (struct tracepoint_probe *)probe;

	measure_added_time(self);
	if (!probe->session->kernel.store_type)
		look_for_append_event(self);
	if (!self->timing)
		return 0;
	if (self->programs.classic)
		calibrate_classic(probe, &self->raw);
	else if (calibrate_raw(self))
		return refused(err);
	return 0;
}

/* They are none of the paths that later kernels have, so they are a case of unknown. */
static void read_big_nodes(struct probe *probe, struct recording *rec,
			   enum store_tree tree)
{
	struct series *unknown = stores_series(probe, rec, tree, PATH_UNKNOWN);
	struct hist none;
	uint64_t count;

	tallies_read(&probe->object, BIG_NODE_TALLY(tree), &count, &none);
	if (count)
		series_case(unknown, "mas_wr_bnode")->count = count;
	unknown->count += count;
}

static void tracepoint_read(struct probe *probe, struct recording *rec)
{
	struct tracepoint_probe *self = (struct tracepoint_probe *)probe;

	stores_read(probe, rec);
	for (enum store_tree tree = 0; tree < NR_STORE_TREES; tree++) {
		struct series *fits =
			stores_series(probe, rec, tree, PATH_EXACT_FIT);

		if (stores_series(probe, rec, tree, PATH_APPEND)->count)
			self->appends_have_event = true;
		if (!probe->session->kernel.store_type)
			read_big_nodes(probe, rec, tree);
		/* A withheld event leaves a wrong guess, and the count must be a lower bound. */
		if (self->programs.classic)
			fits->count -=
				MIN(fits->count, object_misses(&probe->object));
	}
}

static void tracepoint_close(struct probe *probe)
{
	probe->session->open_paths = NULL;
}

/* These paths have an event before their work, and none after it. */
static bool is_open_ended(enum path_kind path)
{
	return path == PATH_SPLIT || path == PATH_REBALANCE ||
	       path == PATH_SPANNING;
}

static void set_limit(const struct tracepoint_probe *self,
		      struct series *series, enum store_tree tree,
		      enum path_kind path)
{
	const struct session *session = self->probe.session;
	bool has_no_event = self->probe.op->paths[path].has_no_tracepoint;

	if (!session->kernel.store_type &&
	    eventless_set_limit(series, tree, path, self->appends_have_event))
		return;
	if (has_no_event) {
		if (path == PATH_UNKNOWN && !series->count)
			return;
		series_mark(
			series, COVERAGE_PARTIAL,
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

static void mark_withheld(const struct tracepoint_probe *self,
			  struct recording *rec)
{
	bool classic_would_help = !self->programs.classic &&
				  classic_would_serve(self);

	probe_mark_partial(
		&self->probe, rec,
		"the kernel withheld some events while a probe was running or preempted, so any path may lack stores",
		classic_would_help ?
			"run it as root with tracefs mounted, where preemption loses none" :
			"--timing breakpoint and --timing module lose none");
}

static void add_losses(const struct tracepoint_probe *self,
		       struct recording *rec)
{
	const struct probe *probe = &self->probe;
	const struct shared *shared = probe->session->shared;

	if (shared->stores_without_frame)
		probe_mark_partial(
			probe, rec,
			"thousands of calls were in progress, and left no room to follow some stores",
			"--timing module has more room");
	recording_add_loss(
		rec, "frame_table_full",
		"stores not timed, and not counted if they have no event of their own, because too many calls were in progress",
		shared->stores_without_frame);
	if (add_recursion_misses(rec, object_misses(&probe->object)))
		mark_withheld(self, rec);
	if (shared->unrecognised_events)
		probe_mark_partial(
			probe, rec,
			"this kernel has tracepoint events that maplescope does not know",
			"use another source, or a newer maplescope");
	recording_add_loss(
		rec, "unrecognised_events",
		"tracepoint events from functions that this maplescope does not know, so counts may be wrong",
		shared->unrecognised_events);
}

static void tracepoint_finish(struct probe *probe, struct recording *rec)
{
	struct session *session = probe->session;
	struct tracepoint_probe *self = (struct tracepoint_probe *)probe;

	for_each_store_series(tree, path) {
		struct series *series = stores_series(probe, rec, tree, path);

		set_limit(self, series, tree, path);
		if (self->timing && session->profiler && is_open_ended(path))
			profiler_read_open_path(session->profiler,
						STORE_TALLY(tree, path),
						series);
	}
	if (session->config.stacks)
		recording_add_note(
			rec, "%s",
			self->programs.classic ?
				"Exact fits and root stores have no stacks or processes here; --timing breakpoint gives them." :
				"Stores whose path is only inferred, such as exact fits by mas_store, have no stacks.");
	add_losses(self, rec);
}

const struct source tracepoint_source = {
	.name = SOURCE_TRACEPOINT,
	.gives =
		"counts stores, but not every exact fit or root store; times only those appends, slot stores and node stores that have an entry event",
	.probe_size = sizeof(struct tracepoint_probe),
	.can_capture = true,
	.list_series = stores_list_series,
	.open = tracepoint_open,
	.load = tracepoint_load,
	.calibrate = tracepoint_calibrate,
	.attach = tracepoint_attach,
	.calibrate_attached = tracepoint_calibrate_attached,
	.read = tracepoint_read,
	.finish = tracepoint_finish,
	.conclude = stores_conclude,
	.close = tracepoint_close,
};
