// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "trace/calls.h"
#include "trace/cgroup.h"
#include "trace/culprits.h"
#include "trace/session.h"
#include "trace/subjects.h"
#include "trace/tracer.h"

struct tracer {
	struct session session;
	struct target target;
	struct object follower;
	struct children earlier_children; /* of a TARGET_PID */
	struct watch *watches;
	size_t nr_watches;
	struct debuginfo *debuginfo;
	struct domain_watch domains;
	uint64_t started, stopped;
};

#define for_each_watch(tracer, each)                                      \
	for (struct watch *each = (tracer)->watches;                      \
	     (each) && (each) < (tracer)->watches + (tracer)->nr_watches; \
	     (each)++)
#define for_each_probe(tracer, each)   \
	for_each_watch(tracer, watch_) \
		for (struct probe *each = watch_->probe; each; (each) = NULL)

static void note_refusal(struct watch *watch, enum source_kind source,
			 const struct error *err)
{
	size_t used = strlen(watch->why.cause);

	if (!watch->refused) {
		watch->refused = source;
		watch->why = *err;
	} else if (strcmp(watch->why.cause, err->cause) != 0) {
		snprintf(watch->why.cause + used,
			 sizeof(watch->why.cause) - used, ", and %.200s",
			 err->cause);
	}
}

static int observe(struct tracer *tracer, struct watch *watch,
		   enum source_kind wanted, struct error *err)
{
	const struct probe_ops *const *sources = watch->subject->sources;

	for (int i = 0; i < MAX_SOURCES && sources[i] && !watch->probe; i++) {
		enum source_kind source = sources[i]->source;

		/* Not loading the module is the usual thing, and needs no remark. */
		if (wanted ? source != wanted :
			     source == BY_MODULE &&
				     tracer->session.control.fd < 0)
			continue;
		watch->probe = probe_create(sources[i], watch->engine,
					    &tracer->session, err);
		if (!watch->probe && wanted)
			return -1;
		if (!watch->probe)
			note_refusal(watch, source, err);
	}
	return 0;
}

static enum source_kind wanted_for(const struct watch *watch,
				   const struct trace_options *options)
{
	if (watch->subject->by_name)
		return options->call_source;
	if (options->fraction)
		return BY_BREAKPOINT;
	return options->counts_only ? BY_TRACEPOINT : options->store_source;
}

static int choose_watches(struct tracer *tracer, const char *engine,
			  struct error *err)
{
	struct session *session = &tracer->session;
	size_t count;

	tracer->watches = subjects_list(session, &count);
	for (size_t i = 0; i < count; i++)
		if (!engine || !strcmp(engine, "all") ||
		    !strcmp(engine, tracer->watches[i].engine->name))
			tracer->watches[tracer->nr_watches++] =
				tracer->watches[i];
	if (tracer->nr_watches)
		return 0;
	*err = session->why_no_module;
	if (session->control.fd >= 0)
		control_check_engine(&session->control, engine, err);
	return -1;
}

static int attach_all(struct tracer *tracer,
		      const struct trace_options *options, struct error *err)
{
	if (session_open(&tracer->session, options, err) ||
	    choose_watches(tracer, options->engine, err) ||
	    session_follow(&tracer->session, &tracer->follower, err))
		return -1;
	tracer->target = options->target;
	if (tracer->target.kind == TARGET_PID)
		tracer->earlier_children = target_children(tracer->target.pid);
	tracer->debuginfo = debuginfo_open(options->debuginfo, err);
	if (!tracer->debuginfo)
		return -1;
	for_each_watch(tracer, watch)
		if (observe(tracer, watch, wanted_for(watch, options), err))
			return -1;
	for_each_probe(tracer, probe)
		if (tracer->session.config.detail && probe->ops->iova &&
		    !tracer->domains.waits)
			domains_attach(&tracer->domains, probe);
	for_each_probe(tracer, probe)
		return 0;
	*err = tracer->watches->why;
	return -1;
}

struct tracer *tracer_create(const struct trace_options *options,
			     struct error *err)
{
	struct tracer *tracer = xcalloc(1, sizeof(*tracer));

	if (!attach_all(tracer, options, err))
		return tracer;
	tracer_destroy(tracer);
	return NULL;
}

void tracer_destroy(struct tracer *tracer)
{
	if (!tracer)
		return;
	for_each_probe(tracer, probe)
		probe_destroy(probe);
	domains_close(&tracer->domains);
	debuginfo_close(tracer->debuginfo);
	object_close(&tracer->follower);
	session_close(&tracer->session);
	free(tracer->watches);
	free(tracer);
}

static void set_running(struct tracer *tracer, bool running)
{
	__atomic_store_n(&tracer->session.shared->running, running ? ~0U : 0,
			 __ATOMIC_SEQ_CST);
}

void tracer_start(struct tracer *tracer)
{
	for_each_probe(tracer, probe) {
		object_start(&probe->object);
		if (probe->ops->start)
			probe->ops->start(probe);
	}
	tracer->started = now_ns();
	set_running(tracer, true);
}

void tracer_stop(struct tracer *tracer)
{
	set_running(tracer, false);
	tracer->stopped = now_ns();
	for_each_probe(tracer, probe)
		if (probe->ops->stop)
			probe->ops->stop(probe);
	for_each_probe(tracer, probe)
		object_detach(&probe->object);
	object_detach(&tracer->follower);
}

static void list_unobservable(struct tracer *tracer, const struct watch *watch,
			      struct recording *rec)
{
	size_t first = rec->nr_series;

	watch->subject->list_series(rec, &tracer->session, watch->engine);
	for (size_t i = first; i < rec->nr_series; i++) {
		rec->series[i]->coverage = COVERAGE_NONE;
		series_set_limit(rec->series[i], watch->why.cause,
				 watch->why.remedy);
	}
}

void tracer_read(struct tracer *tracer, struct recording *rec)
{
	rec->duration_ns = (tracer->stopped ? tracer->stopped : now_ns()) -
			   tracer->started;
	for_each_watch(tracer, watch) {
		if (watch->probe)
			watch->probe->ops->read(watch->probe, rec);
		else
			list_unobservable(tracer, watch, rec);
	}
}

/* Those found so far, and the frames that are still open for no reason. */
static uint64_t count_missed_returns(const struct tracer *tracer)
{
	const struct shared *shared = tracer->session.shared;
	uint64_t missed = shared->missed_returns;

	for (size_t i = 0; i < NR_FRAMES; i++) {
		const struct frame *frame = &shared->frames[i];

		missed += frame->owner &&
			  (frame->owner & LEVEL_MASK) <= LEVEL_STORE &&
			  frame->start >= tracer->started &&
			  frame->start < tracer->stopped;
	}
	return missed;
}

static void finish_watch(const struct watch *watch, struct recording *rec)
{
	struct probe *probe = watch->probe;

	probe->ops->finish(probe, rec);
	if (watch->refused)
		recording_add_note(
			rec, "The %s source was used in place of %s: %s; %s.",
			name_of_source[probe->ops->source],
			name_of_source[watch->refused], watch->why.cause,
			watch->why.remedy);
}

/* Where the target is less than the user may think. */
static void add_target_notes(const struct tracer *tracer, struct recording *rec)
{
	const struct children *children = &tracer->earlier_children;

	if (children->count)
		recording_add_note(
			rec,
			"Process %d already had %u %s, %s%s (pid %d), whose stores are not counted: -p follows only new children. Use --cgroup or --comm for all of a service.",
			tracer->target.pid, children->count,
			children->count == 1 ? "child" : "children",
			children->count == 1 ? "" : "such as ",
			children->first_name, children->first);
	if (tracer->target.kind != TARGET_CGROUP)
		return;
	if (tracer->session.shared->cgroup.remade_id)
		recording_add_note(
			rec,
			"The cgroup was removed and made again; the new one's stores are counted too.");
	if (cgroup_is_gone(tracer->target.name))
		recording_add_note(
			rec,
			"The cgroup was removed before the recording ended.");
}

/* What can only be said with all the series at hand. */
static void add_remarks(const struct tracer *tracer, struct recording *rec)
{
	enum target_kind target = tracer->session.config.target;
	enum source_kind stores = BY_NONE;
	uint64_t count = 0;

	recording_for_each_series(rec, series) {
		bool kernel = !strcmp(series->key.engine, KERNEL_ENGINE);

		if (kernel && NUMBER(series->key.op, name_of_op) == OP_STORE) {
			stores = NUMBER(series->source, name_of_source);
			count += series->count;
		} else if (kernel &&
			   NUMBER(series->key.tree, name_of_tree) ==
				   TREE_MAPLE &&
			   series->hist.timed && stores &&
			   stores != BY_MODULE && !series->limit) {
			series_set_limit(
				series,
				"the maple allocator's durations include the probes on its stores",
				"use --timing module");
		}
	}
	if (stores && !count &&
	    (target == TARGET_COMM || target == TARGET_CGROUP))
		recording_add_note(
			rec,
			"No task of the target made a store; check its name.");
}

static void read_culprits(struct tracer *tracer, struct recording *rec)
{
	struct culprit_sources from = { .debuginfo = tracer->debuginfo,
					.domains = &tracer->domains,
					.started_ns = tracer->started };

	for_each_probe(tracer, probe)
		*APPEND(from.probes, from.nr_probes) = probe;
	culprits_read(&from, rec);
	free(from.probes);
}

/* Those beyond the ones that the kernel says it withheld, which are counted. */
static void add_missed_returns(struct tracer *tracer, struct recording *rec)
{
	uint64_t missed = count_missed_returns(tracer);

	missed -= MIN(missed, tracer->session.returns_withheld);
	recording_add_loss(
		rec, "missed_returns",
		"calls whose entry was seen but whose return was not", missed);
	if (!missed)
		return;
	for_each_watch(tracer, watch)
		if (watch->probe && watch->subject->by_name)
			probe_undercounts(
				watch->probe, rec,
				"some calls were never seen to return, and are not counted",
				calls_remedy(watch->probe));
}

/* A process that the follower missed is not followed, so neither are its stores. */
static void add_follower_misses(struct tracer *tracer, struct recording *rec)
{
	if (!session_lost_track(&tracer->session, &tracer->follower))
		return;
	object_add_misses(&tracer->follower, rec);
	for_each_watch(tracer, watch)
		if (watch->probe && !watch->subject->by_name)
			probe_undercounts(
				watch->probe, rec,
				"the kernel withheld an event by which the target is followed, so some of it may have been missed",
				"record again");
}

void tracer_snapshot(struct tracer *tracer, struct recording *rec)
{
	tracer_read(tracer, rec);
	for_each_watch(tracer, watch)
		if (watch->probe)
			finish_watch(watch, rec);
	add_follower_misses(tracer, rec);
	add_missed_returns(tracer, rec);
	recording_add_loss(
		rec, "unseen_allocations",
		"oversize requests whose alloc_iova call was not seen (inlined, or its probe missed), so some cache hits may be misses",
		tracer->session.shared->unseen_allocs);
	add_target_notes(tracer, rec);
	add_remarks(tracer, rec);
}

void tracer_finish(struct tracer *tracer, struct recording *rec)
{
	tracer_snapshot(tracer, rec);
	if (tracer->session.config.detail)
		read_culprits(tracer, rec);
}
