/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_WINDOW_H
#define BPF_WINDOW_H

/* In a window, a path's event falls inside a store that breakpoints are timing. */

#include "bpf/frames.h"

/* Returns the time, or 0 outside a window. */
static __always_inline __u64 window_event_begins(void)
{
	return shared.windows.open ? bpf_ktime_get_ns() : 0;
}

/* Takes the event's cost off the store that is being timed around @sp. */
static __always_inline void window_event_ends(__u64 sp, __u64 start)
{
	frame_charge(sp, LEVEL_BREAKPOINT,
		     shared.windows.event_cost_ns + bpf_ktime_get_ns() - start);
}

#endif
