/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_WINDOW_H
#define BPF_WINDOW_H

/*
 * The tracepoint programs' part in --fraction. They wake a CPU's keeper when its
 * window is to open or close. In a window, a path's event falls inside a store that
 * breakpoints are timing, and its cost has to come off.
 */

#include "bpf/frames.h"

/* The breakpoint programs have the same map. */
PER_CPU_ARRAY(windows, struct window, 1);

/* Each CPU's keeper sleeps on one of these events. The loader sets the size. */
struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} doorbells SEC(".maps");

static __always_inline struct window *this_cpu_window(void)
{
	return this_cpu_element(&windows, 0);
}

static __always_inline void wake_keeper(void *ctx, struct window *window)
{
	__u32 nothing = 0;

	window->alarm = NO_ALARM;
	if (bpf_perf_event_output(ctx, &doorbells, BPF_F_CURRENT_CPU, &nothing,
				  sizeof(nothing)))
		window->unanswered = true;
}

/* Returns the time, or 0 outside a window. */
static __always_inline __u64 window_event_begins(void *ctx, bool wanted)
{
	struct window *window = this_cpu_window();
	__u64 start = 0;

	if (!window)
		return 0;
	if (__builtin_expect(window->phase != WINDOW_CLOSED, 0))
		start = bpf_ktime_get_ns();
	if (wanted && shared.running)
		window->events++;
	if (__builtin_expect(window->events >= window->alarm, 0))
		wake_keeper(ctx, window);
	return start;
}

/* Takes the event's cost off the store that is being timed around @sp. */
static __always_inline void window_event_ends(__u64 sp, __u64 start)
{
	frame_charge(sp, LEVEL_BREAKPOINT,
		     shared.windows.event_cost_ns + bpf_ktime_get_ns() - start);
}

#endif
