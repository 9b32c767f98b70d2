/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_WINDOW_STATE_H
#define BPF_WINDOW_STATE_H

/* What the programs and the loader share under --fraction. */

#include <linux/types.h>

enum window_phase {
	WINDOW_CLOSED,
	WINDOW_OPEN,
	/* The breakpoints are still on, but no further store is timed. */
	WINDOW_CLOSING,
};

#define NO_ALARM (~0ULL)

/*
 * One CPU's windows. Places and lengths are numbers of the target's tracepoint
 * events on that CPU. Time would not do: breakpoints slow the stores down, so a
 * window of a fixed time would hold too few, and fewest where they are densest.
 */
struct window {
	__u64 events;
	__u64 alarm; /* the event at which the CPU's keeper is woken */
	/*
	 * It ends at the first store from @end on that finds no timed one in progress,
	 * and at @latest_end in any case. Once it is closing, @end is where it did.
	 */
	__u64 end, latest_end;
	__u32 phase;
	__u32 in_progress; /* timed stores that have not returned on this CPU */
	__u32 other_hits_left; /* it also ends after so many stores by other tasks */
	__u32 unanswered; /* the alarm went off, and the CPU has no keeper */
} __attribute__((aligned(64)));

/* The args of a timed store's frame. --stacks and --slow never come with windows. */
enum {
	WINDOW_ARG_CPU,
	WINDOW_ARG_TASK,
};

struct window_state {
	/* What a tracepoint event adds to a store, less what its program times itself. */
	__u64 event_cost_ns;
	/*
	 * While @address is set, breakpoints time every store, and count none. The rest
	 * is the quickest store to that address, and the events inside it.
	 */
	struct store_trial {
		__u64 address, ns, events;
	} trial;
};

#endif
