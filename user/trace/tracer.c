// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "trace/iova.h"
#include "trace/session.h"
#include "trace/stores.h"
#include "trace/tracer.h"

#define MAX_SOURCES 2

enum {
	SUBJECT_STORES,
	SUBJECT_IOVA,
	NR_SUBJECTS
};

static const struct subject {
	const char *name;
	const struct probe_ops *sources[MAX_SOURCES]; /* the best first */
} subjects[NR_SUBJECTS] = {
	[SUBJECT_STORES] = { "maple tree stores",
			     { &breakpoint_ops, &tracepoint_ops } },
	[SUBJECT_IOVA] = { "IOVA allocator",
			   { &iova_fentry_ops, &iova_kprobe_ops } },
};

/* How one subject is being observed. */
struct watch {
	struct probe *probe; /* NULL if it is not */
	/* Why its best source is not in use, if that was tried. */
	bool fell_back;
	struct error why;
};

struct tracer {
	struct session session;
	struct object follower;
	struct watch watches[NR_SUBJECTS];
	uint64_t started, stopped;
};

#define for_each_probe(tracer, each)                             \
	for (struct watch *watch_ = (tracer)->watches;           \
	     watch_ < (tracer)->watches + NR_SUBJECTS; watch_++) \
		for (struct probe *each = watch_->probe; each; (each) = NULL)

static void add_cause(struct error *to, const struct error *from)
{
	size_t used = strlen(to->cause);

	if (strcmp(to->cause, from->cause) != 0)
		snprintf(to->cause + used, sizeof(to->cause) - used,
			 ", and %.200s", from->cause);
}

static int observe(struct tracer *tracer, int subject, enum source wanted,
		   struct error *err)
{
	const struct probe_ops *const *sources = subjects[subject].sources;
	struct watch *watch = &tracer->watches[subject];

	for (int i = 0; i < MAX_SOURCES && !watch->probe; i++) {
		if (wanted && sources[i]->source != wanted)
			continue;
		watch->probe = probe_create(sources[i], &tracer->session, err);
		if (watch->probe)
			break;
		if (wanted)
			return -1;
		if (watch->fell_back)
			add_cause(&watch->why, err);
		else
			watch->why = *err;
		watch->fell_back = true;
	}
	return 0;
}

static int attach_all(struct tracer *tracer,
		      const struct trace_options *options, struct error *err)
{
	enum source stores = options->counts_only ? SOURCE_TRACEPOINT :
						    options->store_source;

	if (session_open(&tracer->session, &options->target,
			 !options->counts_only, err) ||
	    session_follow(&tracer->session, &tracer->follower, err) ||
	    observe(tracer, SUBJECT_STORES, stores, err) ||
	    observe(tracer, SUBJECT_IOVA, options->call_source, err))
		return -1;
	for_each_probe(tracer, probe)
		return 0;
	*err = tracer->watches[SUBJECT_STORES].why;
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
	object_close(&tracer->follower);
	session_close(&tracer->session);
	free(tracer);
}

static void set_running(struct tracer *tracer, bool running)
{
	__atomic_store_n(&tracer->session.shared->running, running,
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

void tracer_read(struct tracer *tracer, struct recording *rec)
{
	struct watch *watches = tracer->watches;

	rec->duration_ns = (tracer->stopped ? tracer->stopped : now_ns()) -
			   tracer->started;
	for_each_probe(tracer, probe)
		probe->ops->read(probe, rec);
	if (!watches[SUBJECT_STORES].probe)
		stores_unobservable(rec, &tracer->session.kernel,
				    &watches[SUBJECT_STORES].why);
	if (!watches[SUBJECT_IOVA].probe)
		iova_unobservable(rec, &watches[SUBJECT_IOVA].why);
}

/* Those found so far, and the frames that are still open for no reason. */
static uint64_t count_missed_returns(const struct tracer *tracer)
{
	const struct shared *shared = tracer->session.shared;
	uint64_t missed = shared->missed_returns;

	for (size_t i = 0; i < ARRAY_SIZE(shared->frames) * FRAME_WAYS; i++) {
		const struct frame *frame =
			&shared->frames[i / FRAME_WAYS][i % FRAME_WAYS];

		missed += frame->owner &&
			  (frame->owner & LEVEL_MASK) < LEVEL_STORE &&
			  frame->start >= tracer->started &&
			  frame->start < tracer->stopped;
	}
	return missed;
}

void tracer_finish(struct tracer *tracer, struct recording *rec)
{
	tracer_read(tracer, rec);
	for_each_probe(tracer, probe) {
		if (probe->ops->finish)
			probe->ops->finish(probe, rec);
		object_add_misses(&probe->object, rec);
	}
	if (tracer->follower.bpf)
		object_add_misses(&tracer->follower, rec);
	recording_add_loss(
		rec, "missed_returns",
		"calls whose entry was seen but whose return was not",
		count_missed_returns(tracer));

	for (int i = 0; i < NR_SUBJECTS; i++) {
		const struct watch *watch = &tracer->watches[i];

		if (watch->probe && watch->fell_back)
			recording_add_note(
				rec,
				"The %s source was used in place of %s: %s; %s.",
				source_names[watch->probe->ops->source],
				source_names[subjects[i].sources[0]->source],
				watch->why.cause, watch->why.remedy);
	}
}

static void try_source(const struct session *session,
		       const struct probe_ops *ops, struct trial *trial)
{
	struct probe *probe = probe_create(ops, session, &trial->why_not);

	trial->source = ops->source;
	trial->works = probe;
	if (probe) {
		trial->calibrated = probe->calibrated;
		trial->probe_ns = probe->probe_ns;
	}
	probe_destroy(probe);
}

struct trial *tracer_survey(size_t *count, struct error *err)
{
	const struct target all = { .kind = TARGET_ALL };
	struct trial *trials = NULL;
	struct session session;

	*count = 0;
	if (!session_open(&session, &all, true, err)) {
		trials = xcalloc((size_t)NR_SUBJECTS * MAX_SOURCES,
				 sizeof(*trials));
		for (const struct subject *subject = subjects;
		     subject < subjects + NR_SUBJECTS; subject++) {
			for (int i = 0; i < MAX_SOURCES; i++) {
				trials[*count].subject = subject->name;
				try_source(&session, subject->sources[i],
					   &trials[(*count)++]);
			}
		}
	}
	session_close(&session);
	return trials;
}
