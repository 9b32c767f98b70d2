// SPDX-License-Identifier: GPL-2.0-only
/*
 * The breakpoint source at a fraction of its cost: tracepoints count every
 * store, and a thread turns the breakpoints on for short windows.
 */

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "model/coverage.h"
#include "trace/probe/stores.h"
#include "trace/source/breakpoint.h"

#define WINDOW_NS 1000000
#define TRIAL_ROUNDS 300
/* Far from any mapping, so that a page there is no exact fit. */
#define TRIAL_ADDRESS ((char *)0x10010000)

struct windows {
	struct probe probe;
	struct probe *counter, *timer; /* by tracepoints, and by breakpoints */
	struct store_trial without_events;
	pid_t trial_process;
	int trial_socket;
	pthread_t thread;
	/* The thread holds the lock unless it is waiting. */
	pthread_mutex_t lock;
	pthread_cond_t wake;
	bool has_thread, running, ending;
	uint64_t open_ns; /* the length of all windows so far */
};

static struct shared *shared_of(const struct windows *self)
{
	return self->probe.session->shared;
}

static void open_window(struct windows *self)
{
	breakpoints_enable(self->timer, true);
	__atomic_store_n(&shared_of(self)->windows.open, true,
			 __ATOMIC_SEQ_CST);
}

/* A store in progress is left untimed, and its frame must not meet a later return. */
static void close_window(struct windows *self)
{
	struct shared *shared = shared_of(self);

	__atomic_store_n(&shared->windows.open, false, __ATOMIC_SEQ_CST);
	breakpoints_enable(self->timer, false);
	for (size_t i = 0; i < NR_FRAMES; i++) {
		__u64 *at = &shared->frames[i].owner;
		__u64 owner = *at;

		if ((owner & LEVEL_MASK) == LEVEL_BREAKPOINT)
			__sync_val_compare_and_swap(at, owner, 0);
	}
}

/* Maps and unmaps a page many times for each byte that it reads, and then answers. */
static _Noreturn void make_trial_stores(int socket)
{
	const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
	char *page = TRIAL_ADDRESS, byte;

	while (read(socket, &byte, 1) == 1) {
		for (int i = 0; i < TRIAL_ROUNDS; i++)
			if (mmap(page, 1, PROT_NONE, flags, -1, 0) == page)
				munmap(page, 1);
		send(socket, &byte, 1, MSG_NOSIGNAL);
	}
	_exit(0);
}

/*
 * The stores before and after must be the same work. Loading a probe changes our
 * own address space, and so that work, but not a child's.
 */
static int start_trial_process(struct windows *self, struct error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ||
	    (self->trial_process = fork()) < 0)
		return fail(err, "raise the limits on processes and open files",
			    "cannot start a process (%s)", strerror(errno));
	close(ends[self->trial_process ? 1 : 0]);
	if (!self->trial_process)
		make_trial_stores(ends[1]);
	self->trial_socket = ends[0];
	return 0;
}

static void end_trial_process(struct windows *self)
{
	if (self->trial_process <= 0)
		return;
	close(self->trial_socket);
	waitpid(self->trial_process, NULL, 0);
	self->trial_process = 0;
}

/* The quickest of the trial stores. */
static struct store_trial time_trial_stores(struct windows *self)
{
	struct store_trial *trial = &shared_of(self)->windows.trial, result;
	char byte = 0;

	*trial =
		(struct store_trial){ (uintptr_t)TRIAL_ADDRESS, UINT64_MAX, 0 };
	open_window(self);
	send(self->trial_socket, &byte, 1, MSG_NOSIGNAL);
	recv(self->trial_socket, &byte, 1, 0);
	close_window(self);
	result = *trial;
	*trial = (struct store_trial){};
	return result;
}

static int windows_calibrate(struct probe *probe, struct error *err)
{
	struct windows *self = (struct windows *)probe;

	if (start_trial_process(self, err))
		return -1;
	self->timer = probe_create(&breakpoint_source, probe->plan,
				   probe->session, err);
	if (!self->timer)
		return -1;
	self->without_events = time_trial_stores(self);
	/* A caller may have a second call for when its own tracepoint is on, so start afresh. */
	probe_destroy(self->timer);
	self->timer = NULL;
	return 0;
}

/* Learns what an event adds to a store, from the same stores before and after. */
static int windows_calibrate_attached(struct probe *probe, struct error *err)
{
	struct windows *self = (struct windows *)probe;
	struct store_trial bare = self->without_events;
	struct store_trial counted = time_trial_stores(self);

	end_trial_process(self);
	if (!counted.events || bare.ns == UINT64_MAX)
		return fail(err, "record without --fraction",
			    "cannot measure what tracepoints add to a store");
	if (counted.ns > bare.ns)
		shared_of(self)->windows.event_cost_ns =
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

static void *run_windows(void *argument)
{
	struct windows *self = argument;
	double fraction = self->probe.session->fraction;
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

static int windows_attach(struct probe *probe, struct error *err)
{
	struct windows *self = (struct windows *)probe;
	int error;

	self->counter = probe_create(&tracepoint_source, probe->plan,
				     probe->session, err);
	if (!self->counter)
		return -1;
	self->timer = probe_create(&breakpoint_source, probe->plan,
				   probe->session, err);
	if (!self->timer)
		return -1;
	pthread_mutex_init(&self->lock, NULL);
	pthread_cond_init(&self->wake, NULL);
	error = pthread_create(&self->thread, NULL, run_windows, self);
	if (error)
		return fail(err, "raise the limit on processes (ulimit -u)",
			    "cannot start a thread (%s)", strerror(error));
	self->has_thread = true;
	return 0;
}

static void windows_start(struct probe *probe)
{
	struct windows *self = (struct windows *)probe;

	self->ending = false;
	self->open_ns = 0;
	self->has_thread =
		self->has_thread ||
		!pthread_create(&self->thread, NULL, run_windows, self);
	tell_thread(self, &self->running);
}

static void windows_stop(struct probe *probe)
{
	struct windows *self = (struct windows *)probe;

	end_thread(self);
}

static void windows_read(struct probe *probe, struct recording *rec)
{
	struct windows *self = (struct windows *)probe;
	struct recording *counted = recording_create();

	self->counter->source->read(self->counter, counted);
	stores_read(self->timer, rec);
	recording_for_each_series(counted, events) {
		struct series *series = recording_series(rec, &events->key);

		/* Breakpoints see stores that have no event. */
		series->count = MAX(series->count, events->count);
	}
	recording_destroy(counted);
}

static void windows_finish(struct probe *probe, struct recording *rec)
{
	struct windows *self = (struct windows *)probe;

	breakpoints_add_caveats(self->timer, rec);
	self->counter->source->finish(self->counter, rec);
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

static void windows_close(struct probe *probe)
{
	struct windows *self = (struct windows *)probe;

	end_trial_process(self);
	end_thread(self);
	probe_destroy(self->counter);
	probe_destroy(self->timer);
}

const struct source windows_source = {
	.name = SOURCE_BREAKPOINT,
	.gives = "counts stores, and times those that fall in short windows",
	.probe_size = sizeof(struct windows),
	.list_series = stores_list_series,
	.calibrate = windows_calibrate,
	.attach = windows_attach,
	.calibrate_attached = windows_calibrate_attached,
	.start = windows_start,
	.stop = windows_stop,
	.read = windows_read,
	.finish = windows_finish,
	.conclude = stores_conclude,
	.close = windows_close,
};
