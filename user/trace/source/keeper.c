// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <time.h>

#include "trace/cpus.h"
#include "trace/source/breakpoint.h"
#include "trace/source/keeper.h"

/*
 * In events, of which a store has about two. Long windows spread the cost of waking
 * the thread. But a short recording needs short ones to come near its share, so a
 * window is only a part of all that the CPU has been due so far.
 */
#define SHORTEST_WINDOW 32
#define LONGEST_WINDOW 512
#define PARTS_OF_SHARE 8
/* The most events for which a window stays open, waiting for preempted stores. */
#define LONGEST_WAIT 32768
/* A window is closed after this long, in case the target has left the CPU. */
#define TIMEOUT_MS 1000

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most)
{
	return MIN(MAX(value, least), most);
}

static double fraction_of(const struct keeper *keeper)
{
	return keeper->timer->session->fraction;
}

static uint64_t part_of_share(const struct keeper *keeper)
{
	return (uint64_t)(fraction_of(keeper) *
			  (double)keeper->window->events) /
	       PARTS_OF_SHARE;
}

/* A random part, up to all, of the events that go untimed for @timed that are timed. */
static uint64_t random_gap(struct keeper *keeper, uint64_t timed)
{
	double part = (double)(random_next(&keeper->seed) >> 32) / 0x1p32;

	return (uint64_t)(part * (double)timed * (1 / fraction_of(keeper) - 1));
}

/*
 * The windows so far are the share of some number of events. The next lies at a
 * random place in the stretch that follows those, and of which it is the share. So
 * every store has the same chance, and the share holds however a window has ended.
 */
static void plan_window(struct keeper *keeper, uint64_t last_length)
{
	uint64_t now = keeper->window->events;

	keeper->length =
		clamp(part_of_share(keeper), SHORTEST_WINDOW, LONGEST_WINDOW);
	keeper->start = (uint64_t)((double)keeper->totals.slowed /
				   fraction_of(keeper)) +
			random_gap(keeper, keeper->length) + 1;
	/* When behind, it catches up by shorter gaps, and not in one place. */
	if (keeper->start < now)
		keeper->start = now + random_gap(keeper, last_length + 1) / 2;
	keeper->window->alarm = keeper->start;
}

static void open_window(struct keeper *keeper)
{
	volatile struct window *window = keeper->window;

	keeper->start = window->events;
	window->end = keeper->start + keeper->length;
	window->latest_end =
		window->end +
		clamp(part_of_share(keeper), 2 * keeper->length, LONGEST_WAIT);
	window->other_hits_left = 4 * keeper->length;
	window->in_progress = 0;
	/* The breakpoints end it before that, unless the CPU has been offline. */
	window->alarm = window->latest_end + SHORTEST_WINDOW;
	window->phase = WINDOW_OPEN;
	breakpoints_enable(keeper->timer, keeper->cpu, true);
}

/* A store that outlasted the window stays untimed. Its frame must not meet a later return. */
static void drop_frames(const struct keeper *keeper)
{
	for_each_in(frame, keeper->timer->session->shared->frames, NR_FRAMES) {
		__u64 owner = frame->owner;

		if ((owner & LEVEL_MASK) == LEVEL_BREAKPOINT && frame->start &&
		    frame->args[WINDOW_ARG_CPU] == (__u64)keeper->cpu)
			__sync_val_compare_and_swap(&frame->owner, owner, 0);
	}
}

static struct window_totals with_open_window(const struct keeper *keeper)
{
	volatile struct window *window = keeper->window;
	struct window_totals totals = keeper->totals;
	enum window_phase phase = window->phase;

	totals.events = window->events;
	if (phase == WINDOW_OPEN) {
		uint64_t end = MIN(totals.events, window->latest_end);

		totals.in_windows += end - keeper->start;
		totals.slowed += end - keeper->start;
	} else if (phase == WINDOW_CLOSING) {
		totals.in_windows += window->end - keeper->start;
		totals.slowed += totals.events - keeper->start;
	}
	return totals;
}

static void close_window(struct keeper *keeper)
{
	if (keeper->window->phase == WINDOW_CLOSED)
		return;
	breakpoints_enable(keeper->timer, keeper->cpu, false);
	keeper->totals = with_open_window(keeper);
	keeper->window->phase = WINDOW_CLOSED;
	if (keeper->window->in_progress)
		drop_frames(keeper);
}

/* The thread may also be woken when there is nothing to do. */
static void take_next_step(struct keeper *keeper, bool timed_out)
{
	volatile struct window *window = keeper->window;

	if (window->phase == WINDOW_CLOSED) {
		if (window->events >= keeper->start)
			open_window(keeper);
		else
			window->alarm = keeper->start;
	} else if (window->phase == WINDOW_CLOSING || timed_out ||
		   window->events > window->latest_end) {
		close_window(keeper);
		plan_window(keeper, window->events - keeper->start);
	}
}

static uint64_t thread_time_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static void *keep_windows(void *argument)
{
	struct keeper *keeper = argument;
	enum wakening why = WOKEN_BY_DESCRIPTOR;
	uint64_t before = thread_time_ns();

	while (why != WOKEN_TO_END) {
		uint64_t now = thread_time_ns();
		bool open;

		pthread_mutex_lock(&keeper->lock);
		if (keeper->running) {
			take_next_step(keeper, why == WOKEN_BY_TIMEOUT);
			keeper->totals.keeper_ns += now - before;
		}
		open = keeper->window->phase != WINDOW_CLOSED;
		pthread_mutex_unlock(&keeper->lock);
		before = now;
		why = waiter_wait(&keeper->waiter, keeper->doorbell.fd,
				  open ? TIMEOUT_MS : NO_TIMEOUT);
	}
	return NULL;
}

void keeper_init(struct keeper *keeper)
{
	pthread_mutex_init(&keeper->lock, NULL);
	keeper->seed = now_ns() + ((uint64_t)keeper->cpu << 48);
	keeper->window->alarm = NO_ALARM;
}

int keeper_attach(struct keeper *keeper, int doorbells, struct error *err)
{
	keeper_detach(keeper);
	if (breakpoints_add(keeper->timer, keeper->cpu, err))
		return -1;
	if (doorbell_open(&keeper->doorbell, doorbells, keeper->cpu) ||
	    waiter_create(&keeper->waiter, keep_windows, keeper)) {
		fail(err,
		     "raise the limits on open files, processes and locked memory (ulimit -n, -u and -l)",
		     "cannot start a thread for the windows of CPU %d (%s)",
		     keeper->cpu, strerror(errno));
		keeper_detach(keeper);
		return -1;
	}
	/* Where our own cpuset forbids this, each window takes two calls to that CPU. */
	cpu_confine(keeper->waiter.thread, keeper->cpu,
		    keeper->timer->session->nr_cpus);
	return 0;
}

void keeper_detach(struct keeper *keeper)
{
	waiter_end(&keeper->waiter);
	pthread_mutex_lock(&keeper->lock);
	close_window(keeper);
	pthread_mutex_unlock(&keeper->lock);
	doorbell_close(&keeper->doorbell);
	breakpoints_remove(keeper->timer, keeper->cpu);
}

void keeper_start(struct keeper *keeper, bool opens_windows)
{
	pthread_mutex_lock(&keeper->lock);
	keeper->totals = (struct window_totals){};
	keeper->window->events = 0;
	keeper->window->unanswered = false;
	keeper->running = opens_windows;
	if (opens_windows)
		plan_window(keeper, 0);
	pthread_mutex_unlock(&keeper->lock);
}

void keeper_stop(struct keeper *keeper)
{
	pthread_mutex_lock(&keeper->lock);
	keeper->running = false;
	close_window(keeper);
	keeper->window->alarm = NO_ALARM;
	pthread_mutex_unlock(&keeper->lock);
}

struct window_totals keeper_totals(struct keeper *keeper)
{
	struct window_totals totals;

	pthread_mutex_lock(&keeper->lock);
	totals = with_open_window(keeper);
	pthread_mutex_unlock(&keeper->lock);
	return totals;
}
