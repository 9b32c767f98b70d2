// SPDX-License-Identifier: GPL-2.0-only
/* The running kernel's stores, as maplescope.ko has timed them. */

#include "bpf/filter.h"
#include "bpf/frames.h"
#include "bpf/store.h"
#include "bpf/tally.h"

SEC("raw_tp/maplescope_store")
int BPF_PROG(on_store, __u64 ns, __u32 path, __u64 tree, __u32 flags,
	     __u64 first, __u64 last)
{
	__u32 index = TALLY_CALIBRATION;
	struct tally *tally;

	if (tree) {
		enum tree kind = tree_of(tree, flags);

		if (kind == TREE_OTHER &&
		    (flags & MT_FLAGS_LOCK_EXTERN) == MT_FLAGS_LOCK_EXTERN)
			frame_charge_iova(address_of(ctx),
					  shared.module_cost_ns);
		if (shared.running && !current_is_wanted())
			return 0;
		/* Until the start it does the same work, on a spare tally. */
		index = shared.running ? STORE_TALLY(kind, path) :
					 NR_STORE_TALLIES;
	}
	tally = tally_at(index);
	if (tally) {
		tally->count++;
		tally_time(tally, ns);
	}
	return 0;
}
