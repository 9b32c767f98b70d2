/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_WINDOW_STATE_H
#define BPF_WINDOW_STATE_H

/* What the programs and the loader share under --fraction. */

#include <linux/types.h>

struct window_state {
	__u32 open;
	/* What a tracepoint event adds to a store, less what its program times itself. */
	__u64 event_cost_ns;
	/* The quickest of the loader's own stores to one address, and the events inside it. */
	struct store_trial {
		__u64 address, ns, events;
	} trial;
};

#endif
