/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SOURCE_KEEPER_H
#define TRACE_SOURCE_KEEPER_H

/*
 * A keeper opens and closes one CPU's windows. Its thread runs on that CPU, and is
 * woken there by the tracepoint programs. So a window takes no call from one CPU to
 * another, and a CPU on which the target makes no store is never disturbed.
 */

#include "trace/probe/doorbell.h"
#include "trace/probe/probe.h"
#include "trace/probe/waiter.h"

/* Since the start. All but the time are numbers of events, as in struct window. */
struct window_totals {
	uint64_t events;
	uint64_t in_windows; /* those of the stores that were timed */
	uint64_t slowed; /* those while the breakpoints were on, which are a few more */
	uint64_t keeper_ns; /* the thread's CPU time */
};

struct keeper {
	/* The owner sets these, and calls keeper_init(). */
	int cpu;
	struct probe *timer; /* of the breakpoint source */
	volatile struct window *window;

	struct waiter waiter;
	struct doorbell doorbell;
	pthread_mutex_t lock; /* for the rest */
	bool running;
	uint64_t seed;
	/* The place and length of the next window, or of the open one. */
	uint64_t start, length;
	struct window_totals totals; /* less the open window */
};

void keeper_init(struct keeper *keeper);

/*
 * Gives the CPU its breakpoints and its thread, in place of any that it had. That
 * may be done while running. @doorbells is the map of bpf/window.h.
 */
int keeper_attach(struct keeper *keeper, int doorbells, struct error *err);
void keeper_detach(struct keeper *keeper);

/* Forgets the last run. With @opens_windows false, the CPU's events are only counted. */
void keeper_start(struct keeper *keeper, bool opens_windows);
void keeper_stop(struct keeper *keeper);

struct window_totals keeper_totals(struct keeper *keeper);

#endif
