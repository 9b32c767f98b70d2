// SPDX-License-Identifier: GPL-2.0-only
/*
 * The breakpoint source at a fraction of its cost: tracepoints count every
 * store, and a thread turns the breakpoints on for short windows.
 */

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "model/coverage.h"
#include "trace/breakpoint.h"
#include "trace/stores.h"

#define WINDOW_NS 1000000
#define TRIAL_ROUNDS 300
#define PAGE 4096

struct windows {
	struct probe probe;
	struct probe *counter, *timer;
	pthread_t thread;
	/* The thread holds the lock unless it is waiting. */
	pthread_mutex_t lock;
	pthread_cond_t wake;
	bool has_thread, running, ending;
	uint64_t open_ns;
};

static struct shared *shared_of(const struct windows *self)
{
	return self->timer->object.session->shared;
}

static void open_window(struct windows *self)
{
	breakpoints_enable(self->timer, true);
	__atomic_store_n(&shared_of(self)->in_window, true, __ATOMIC_SEQ_CST);
}

/* A store in progress is left untimed, and its frame must not meet a later return. */
static void close_window(struct windows *self)
{
	struct shared *shared = shared_of(self);

	__atomic_store_n(&shared->in_window, false, __ATOMIC_SEQ_CST);
	breakpoints_enable(self->timer, false);
	for (size_t i = 0; i < NR_FRAMES; i++) {
		__u64 *at = &shared->frames[i].owner;
		__u64 owner = *at;

		if ((owner & LEVEL_MASK) == LEVEL_BREAKPOINT)
			__sync_val_compare_and_swap(at, owner, 0);
	}
}

/* The quickest mapping or unmapping of a page in a hole, which is no exact fit. */
static struct store_trial try_stores(struct windows *self, char *hole)
{
	struct store_trial *trial = &shared_of(self)->trial, result;

	*trial = (struct store_trial){ (uintptr_t)hole, UINT64_MAX, 0 };
	open_window(self);
	for (int i = 0; i < TRIAL_ROUNDS; i++)
		if (mmap(hole, PAGE, PROT_NONE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
			 0) == hole)
			munmap(hole, PAGE);
	close_window(self);
	result = *trial;
	*trial = (struct store_trial){};
	return result;
}

/*
 * Learns what an event adds to a store, from the same stores before and after. The
 * breakpoints are set afresh: a caller may have a second call for when its own
 * tracepoint is on.
 */
static int attach_both(struct windows *self, struct session *session,
		       struct error *err)
{
	const struct ms_engine_info *engine = self->probe.engine;
	/* Loading maps memory, so the hole lies in a leaf that this leaves alone. */
	char *hole = (char *)0x10000000 + PAGE;
	struct store_trial bare, counted;

	self->timer = probe_create(&breakpoint_ops, engine, session, err);
	if (!self->timer)
		return -1;
	bare = try_stores(self, hole);
	probe_destroy(self->timer);
	self->counter = probe_create(&tracepoint_ops, engine, session, err);
	self->timer = self->counter ? probe_create(&breakpoint_ops, engine,
						   session, err) :
				      NULL;
	if (!self->timer)
		return -1;
	counted = try_stores(self, hole);
	if (!counted.events || bare.ns == UINT64_MAX)
		return fail(err, "record without --fraction",
			    "cannot measure what tracepoints add to a store");
	if (counted.ns > bare.ns)
		session->shared->event_cost_ns =
			(counted.ns - bare.ns) / counted.events;
	return 0;
}

/* Returns early if the windows are ending. */
static void pause_for(struct windows *self, double ns)
{
	uint64_t end = now_ns() + (uint64_t)ns;
	struct timespec deadline = { (time_t)(end / NSEC_PER_SEC),
				     (long)(end % NSEC_PER_SEC) };

	while (!self->ending &&
	       !pthread_cond_clockwait(&self->wake, &self->lock,
				       CLOCK_MONOTONIC, &deadline))
		;
}

static void *keep_windows(void *argument)
{
	struct windows *self = argument;
	double fraction = self->timer->object.session->fraction;
	uint64_t seed = now_ns(), length = WINDOW_NS / 2;

	/* Where this is refused, windows close late and the pauses grow to match. */
	pthread_setschedparam(pthread_self(), SCHED_FIFO,
			      &(struct sched_param){ 1 });
	pthread_mutex_lock(&self->lock);
	while (!self->running && !self->ending)
		pthread_cond_wait(&self->wake, &self->lock);
	for (;;) {
		/* A regular pause could keep step with the workload. */
		double jitter =
			0.5 + (double)(random_next(&seed) % 1024) / 1024;
		uint64_t start;

		pause_for(self, (double)length * (1 / fraction - 1) * jitter);
		if (self->ending)
			break;
		start = now_ns();
		open_window(self);
		pause_for(self, WINDOW_NS);
		close_window(self);
		length = now_ns() - start;
		self->open_ns += length;
	}
	pthread_mutex_unlock(&self->lock);
	return NULL;
}

static void tell_thread(struct windows *self, bool *flag)
{
	pthread_mutex_lock(&self->lock);
	*flag = true;
	pthread_cond_signal(&self->wake);
	pthread_mutex_unlock(&self->lock);
}

static void end_thread(struct windows *self)
{
	if (!self->has_thread)
		return;
	tell_thread(self, &self->ending);
	pthread_join(self->thread, NULL);
	self->has_thread = false;
}

static int attach(struct probe *probe, struct session *session,
		  struct error *err)
{
	struct windows *self = (struct windows *)probe;
	int error;

	probe->object.session = session;
	if (attach_both(self, session, err))
		return -1;
	pthread_mutex_init(&self->lock, NULL);
	pthread_cond_init(&self->wake, NULL);
	error = pthread_create(&self->thread, NULL, keep_windows, self);
	if (error)
		return fail(err, "raise the limit on processes (ulimit -u)",
			    "cannot start a thread (%s)", strerror(error));
	self->has_thread = true;
	return 0;
}

static void start(struct probe *probe)
{
	struct windows *self = (struct windows *)probe;

	object_start(&self->counter->object);
	tell_thread(self, &self->running);
}

static void stop(struct probe *probe)
{
	struct windows *self = (struct windows *)probe;

	end_thread(self);
	object_detach(&self->counter->object);
}

static void read_series(struct probe *probe, struct recording *rec)
{
	struct windows *self = (struct windows *)probe;
	struct recording *counted = recording_create();

	self->counter->ops->read(self->counter, counted);
	stores_read(self->timer, rec);
	recording_for_each_series(counted, events) {
		struct series *series = recording_series(rec, &events->key);

		/* Breakpoints see stores that have no event. */
		series->count = MAX(series->count, events->count);
	}
	recording_destroy(counted);
}

static void finish(struct probe *probe, struct recording *rec)
{
	struct windows *self = (struct windows *)probe;

	breakpoints_add_caveats(self->timer, rec);
	self->counter->ops->finish(self->counter, rec);
	recording_for_each_series(rec, series)
		if (probe_owns(probe, series) && series->count &&
		    !series->hist.timed && !series->limit)
			series_set_limit(
				series, "none of these stores fell in a window",
				"raise --fraction, or record for longer");
	recording_add_note(
		rec,
		"Tracepoints counted the stores, and breakpoints timed those that began and ended " FRACTION_PHRASE
		" 1ms, which covered %.2g%% of the time.",
		100 * (double)self->open_ns / (double)MAX(rec->duration_ns, 1));
}

static void release(struct probe *probe)
{
	struct windows *self = (struct windows *)probe;

	end_thread(self);
	probe_destroy(self->counter);
	probe_destroy(self->timer);
}

const struct probe_ops windows_ops = {
	.source = BY_BREAKPOINT,
	.size = sizeof(struct windows),
	.attach = attach,
	.read = read_series,
	.start = start,
	.stop = stop,
	.finish = finish,
	.release = release,
};
