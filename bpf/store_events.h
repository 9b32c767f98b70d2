/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_STORE_EVENTS_H
#define BPF_STORE_EVENTS_H

/* What the raw and the classic programs on the maple tracepoints have in common. */

#include "bpf/event_names.h"
#include "bpf/collect.h"
#include "bpf/filter.h"
#include "bpf/frames.h"
#include "bpf/open_path.h"
#include "bpf/store.h"
#include "bpf/tally.h"
#include "bpf/window.h"

/* A frame's tag is the tally under which its store was counted as a guess, or this. */
#define NO_GUESS TALLY_CALIBRATION

/* The paths whose event comes after the work. */
static __always_inline bool has_closing_event(int path)
{
	return path == PATH_APPEND || path == PATH_SLOT_STORE ||
	       path == PATH_NODE_STORE;
}

/* The programs of both tracepoints change the counts that guesses touch. */
static __always_inline void add_count(__u32 index, __s64 change)
{
	struct tally *tally = tally_at(index);

	if (tally)
		__sync_fetch_and_add(&tally->count, change);
}

/* A store that has no frame can be neither guessed at nor timed. */
static __always_inline void count_store_without_frame(void)
{
	if (shared.running)
		__sync_fetch_and_add(&shared.stores_without_frame, 1);
}

/* On a coarse clock, a store that is @timed may take 0 @ns. */
static __always_inline void count_store(__u32 index, bool timed, __u64 ns)
{
	struct tally *tally = tally_at(index);

	if (!tally)
		return;
	__sync_fetch_and_add(&tally->count, 1);
	if (timed)
		tally_time(tally, ns);
}

#endif
