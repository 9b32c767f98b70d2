// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "trace/attempt.h"
#include "trace/capture/capturer.h"
#include "trace/cgroup.h"
#include "trace/culprits.h"
#include "trace/follower.h"
#include "trace/probe/calls.h"
#include "trace/probe/domains.h"
#include "trace/profile/profiler.h"
#include "trace/tracer.h"

struct tracer {
	struct session session;
	struct object follower;
	struct children earlier_children; /* of a TARGET_PID */
	struct attempt *attempts;
	size_t nr_attempts;
	struct capturer *capturer; /* or NULL */
	struct debuginfo *debuginfo;
	struct error why_no_profile;
	uint64_t started, stopped;
};

#define for_each_attempt(tracer, each) \
	for_each_in(each, (tracer)->attempts, (tracer)->nr_attempts)

#define for_each_probe(tracer, each)       \
	for_each_attempt(tracer, attempt_) \
		for (struct probe *each = attempt_->probe; each; (each) = NULL)

/* Takes the plans of the engine that --engine names, or of all. */
static int choose_plans(struct tracer *tracer,
			const struct trace_options *options, struct error *err)
{
	struct session *session = &tracer->session;
	const char *engine = options->engine;
	size_t count;
	struct probe_plan *plans = plan_probes(session, options->ops, &count);

	for (size_t i = 0; i < count; i++)
		if (!engine || !strcmp(engine, "all") ||
		    !strcmp(engine, plans[i].engine->name))
			APPEND(tracer->attempts, tracer->nr_attempts)->plan =
				plans[i];
	free(plans);
	if (tracer->nr_attempts)
		return 0;
	*err = session->why_no_module;
	if (session->control.fd >= 0)
		control_check_engine(&session->control, engine, err);
	return -1;
}

static void forget_counts(struct tracer *tracer, uint64_t before_ns)
{
	struct session *session = &tracer->session;

	/* First, so that no earlier store is timed into the emptied tallies. */
	session_forget(session, before_ns);
	for_each_loaded_object(session, object)
		object_clear(object);
	if (session->config.detail)
		for_each_probe(tracer, probe)
			probe_clear_details(probe);
	domains_clear(session);
}

/* Has each operation learn what the other probes add to it. */
static void measure_inner_probes(struct tracer *tracer)
{
	for_each_probe(tracer, probe) {
		if (!probe->op->sources->measure_probed)
			continue;
		tracer_start(tracer);
		session_rehearse(&tracer->session, true);
		probe->op->sources->measure_probed(&tracer->session);
		session_rehearse(&tracer->session, false);
		tracer_stop(tracer);
	}
}

/* The probes are of use without it, so only a shortage of memory is a failure. */
static int attach_profiler(struct tracer *tracer, struct error *err)
{
	struct session *session = &tracer->session;

	if (!session->config.sample_ns)
		fail(&tracer->why_no_profile, "record without '--sampling off'",
		     "sampling was off");
	else
		session->profiler =
			profiler_create(session, &tracer->why_no_profile);
	if (!session->short_of_memory)
		return 0;
	*err = tracer->why_no_profile;
	return -1;
}

static int attach_capturer(struct tracer *tracer,
			   const struct trace_options *options,
			   struct error *err)
{
	struct capture_request *request = options->capture;
	struct probe *stores = NULL;

	for_each_attempt(tracer, attempt) {
		request->wants_stores |= attempt->plan.op == replayed_operation;
		request->wants_calls |=
			attempt->plan.op->sources == replayed_search->sources &&
			attempt->probe && !is_carried(attempt->plan.engine);
		if (!attempt->plan.sources[0]->can_capture)
			continue;
		stores = attempt->probe;
		if (!stores) {
			*err = attempt->why;
			return -1;
		}
	}
	if (!request->wants_stores && !request->wants_calls)
		return fail(
			err,
			"add --op store, or leave --engine out on a kernel with CONFIG_IOMMU_IOVA=y",
			"only the running kernel's own IOVA calls can be captured, and those are not being recorded");
	tracer->capturer =
		capturer_create(&tracer->session, stores, options, err);
	return tracer->capturer ? 0 : -1;
}

static int attach_all(struct tracer *tracer,
		      const struct trace_options *options, struct error *err)
{
	struct session *session = &tracer->session;
	bool any_attached = false;

	if (session_open(session, options, err) ||
	    choose_plans(tracer, options, err) ||
	    follower_attach(&tracer->follower, session, err))
		return -1;
	if (options->target.kind == TARGET_PID)
		tracer->earlier_children = target_children(options->target.pid);
	tracer->debuginfo = debuginfo_open(options->debuginfo, err);
	if (!tracer->debuginfo)
		return -1;
	for_each_attempt(tracer, attempt)
		if (attempt->plan.op->sources->measure_bare)
			attempt->plan.op->sources->measure_bare(session);
	for_each_attempt(tracer, attempt)
		if (attempt_sources(attempt, session, options, err))
			return -1;
	for_each_probe(tracer, probe) {
		any_attached = true;
		if (session->config.detail && probe->source->attach_details)
			probe->source->attach_details(probe);
	}
	measure_inner_probes(tracer);
	if (options->capture && attach_capturer(tracer, options, err))
		return -1;
	if (any_attached && attach_profiler(tracer, err))
		return -1;
	session_end_loading(session);
	if (session->rehearsed)
		forget_counts(tracer, now_ns());
	if (any_attached)
		return 0;
	*err = tracer->attempts->why;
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
	capturer_destroy(tracer->capturer);
	profiler_destroy(tracer->session.profiler);
	for_each_probe(tracer, probe)
		probe_destroy(probe);
	domains_close(&tracer->session);
	debuginfo_close(tracer->debuginfo);
	object_close(&tracer->follower);
	session_close(&tracer->session);
	free(tracer->attempts);
	free(tracer);
}

static void set_running(struct tracer *tracer, bool running)
{
	__atomic_store_n(&tracer->session.shared->running, running ? ~0U : 0,
			 __ATOMIC_SEQ_CST);
}

void tracer_start(struct tracer *tracer)
{
	for_each_loaded_object(&tracer->session, object)
		object_start(object);
	for_each_probe(tracer, probe)
		if (probe->source->start)
			probe->source->start(probe);
	domains_start(&tracer->session);
	if (tracer->session.profiler)
		profiler_start(tracer->session.profiler);
	if (tracer->capturer)
		capturer_start(tracer->capturer);
	tracer->stopped = 0;
	tracer->started = now_ns();
	set_running(tracer, true);
}

void tracer_stop(struct tracer *tracer)
{
	set_running(tracer, false);
	tracer->stopped = now_ns();
	if (tracer->session.profiler)
		profiler_stop(tracer->session.profiler);
	for_each_probe(tracer, probe)
		if (probe->source->stop)
			probe->source->stop(probe);
	for_each_loaded_object(&tracer->session, object)
		object_stop(object);
	domains_stop(&tracer->session);
	if (tracer->capturer)
		capturer_stop(tracer->capturer);
}

void tracer_reset(struct tracer *tracer, pid_t command)
{
	struct session *session = &tracer->session;

	forget_counts(tracer, tracer->stopped);
	if (session->target.kind == TARGET_COMMAND)
		session_follow_command(session, command);
}

static void list_unobservable(struct tracer *tracer,
			      const struct attempt *attempt,
			      struct recording *rec)
{
	size_t first = rec->nr_series;

	attempt->plan.sources[0]->list_series(&attempt->plan, &tracer->session,
					      rec);
	for (size_t i = first; i < rec->nr_series; i++) {
		series_mark(rec->series[i], COVERAGE_NONE, attempt->why.cause,
			    attempt->why.remedy);
	}
}

void tracer_read(struct tracer *tracer, struct recording *rec)
{
	rec->duration_ns = (tracer->stopped ? tracer->stopped : now_ns()) -
			   tracer->started;
	for_each_attempt(tracer, attempt) {
		if (attempt->probe)
			attempt->probe->source->read(attempt->probe, rec);
		else
			list_unobservable(tracer, attempt, rec);
	}
}

/* Those that the programs have noticed, and the calls that never closed their frames. */
static uint64_t count_missed_returns(const struct tracer *tracer)
{
	const struct shared *shared = tracer->session.shared;
	uint64_t missed = shared->missed_returns;

	for (size_t i = 0; i < NR_FRAMES; i++) {
		const struct frame *frame = &shared->frames[i];

		missed += frame->owner &&
			  !(frame->owner & NOT_COUNTED_AT_RETURN) &&
			  frame->start >= tracer->started &&
			  frame->start < tracer->stopped;
	}
	return missed;
}

/* Where the target is less than the user may think. */
static void add_target_notes(const struct tracer *tracer, struct recording *rec)
{
	const struct children *children = &tracer->earlier_children;

	if (children->count)
		recording_add_note(
			rec,
			"Process %d already had %u %s, %s%s (pid %d), whose stores are not counted: -p follows only new children. Use --cgroup or --comm for all of a service.",
			tracer->session.target.pid, children->count,
			children->count == 1 ? "child" : "children",
			children->count == 1 ? "" : "such as ",
			children->first_name, children->first);
	if (tracer->session.target.kind != TARGET_CGROUP)
		return;
	if (tracer->session.shared->cgroup.remade_id)
		recording_add_note(
			rec,
			"The cgroup was removed and made again; the new one's stores are counted too.");
	if (cgroup_is_gone(tracer->session.target.name))
		recording_add_note(
			rec,
			"The cgroup was removed before the recording ended.");
}

static void read_culprits(struct tracer *tracer, struct recording *rec)
{
	struct culprit_input from = { .debuginfo = tracer->debuginfo,
				      .started_ns = tracer->started };

	for_each_probe(tracer, probe)
		*APPEND(from.probes, from.nr_probes) = probe;
	culprits_read(&from, rec);
	free(from.probes);
}

/* The returns that the kernel says it withheld are a loss of their own, so they come off. */
static void add_missed_returns(struct tracer *tracer, struct recording *rec)
{
	uint64_t missed = count_missed_returns(tracer);

	missed -= MIN(missed, tracer->session.returns_withheld);
	recording_add_loss(
		rec, "missed_returns",
		"calls whose entry was seen but whose return was not", missed);
	if (!missed)
		return;
	for_each_probe(tracer, probe)
		if (probe->source->probes_functions)
			probe_mark_partial(
				probe, rec,
				"some calls were never seen to return, and are not counted",
				calls_remedy(probe));
}

/* A process that the follower missed is not followed, so its events are not counted. */
static void add_follower_misses(struct tracer *tracer, struct recording *rec)
{
	if (!follower_lost_track(&tracer->follower))
		return;
	add_recursion_misses(rec, object_misses(&tracer->follower));
	for_each_probe(tracer, probe)
		if (!probe->machine_wide)
			probe_mark_partial(
				probe, rec,
				"the kernel withheld an event by which the target is followed, so some of it may have been missed",
				"record again");
}

static void estimate_added_time(struct tracer *tracer, struct recording *rec)
{
	/* What a capture adds is not measured. */
	rec->added.known = !tracer->capturer;
	rec->added.ns = 0;
	for_each_probe(tracer, probe) {
		uint64_t events = probe_events(probe, rec);
		uint64_t ns =
			probe->source->added_ns ?
				probe->source->added_ns(probe, rec) :
				events * probe_calibration(probe)->added_ns;

		rec->added.known &= ns || !events;
		rec->added.ns += ns;
	}
	if (rec->added.ns && tracer->session.profiler)
		rec->added.ns += profiler_added_ns(tracer->session.profiler);
}

void tracer_snapshot(struct tracer *tracer, struct recording *rec)
{
	tracer_read(tracer, rec);
	if (tracer->session.profiler)
		profiler_read(tracer->session.profiler, &rec->profile);
	else
		profile_set_limit(&rec->profile, tracer->why_no_profile.cause,
				  tracer->why_no_profile.remedy);
	for_each_attempt(tracer, attempt) {
		if (!attempt->probe)
			continue;
		attempt->probe->source->finish(attempt->probe, rec);
		attempt_add_note(attempt, rec);
	}
	add_follower_misses(tracer, rec);
	add_missed_returns(tracer, rec);
	recording_add_loss(
		rec, "unseen_allocations",
		"oversize requests whose alloc_iova call was not seen (inlined, or its probe missed), so some cache hits may be misses",
		tracer->session.shared->unseen_allocs);
	add_target_notes(tracer, rec);
	if (tracer->capturer)
		recording_add_note(
			rec,
			"A capture was made. Its cost is in the profile and in any IOVA call or call that makes stores, and tracepoints then time no store. For times, record without --capture.");
	estimate_added_time(tracer, rec);
	for_each_probe(tracer, probe)
		if (probe->source->conclude)
			probe->source->conclude(probe, rec);
}

void tracer_finish(struct tracer *tracer, struct recording *rec)
{
	tracer_snapshot(tracer, rec);
	if (tracer->session.config.detail)
		read_culprits(tracer, rec);
}
