// SPDX-License-Identifier: GPL-2.0-only
/* The running kernel's stores, as maplescope.ko has timed them. */

#include "bpf/collect.h"
#include "bpf/filter.h"
#include "bpf/frames.h"
#include "bpf/store.h"
#include "bpf/tally.h"

static __always_inline void count(__u32 index, __u64 ns)
{
	struct tally *tally = tally_at(index);

	if (tally && !tally_time(tally, ns))
		tally->untimed++;
}

SEC("raw_tp/maplescope_store")
int BPF_PROG(on_store, __u64 ns, __u32 path, __u64 tree, __u32 flags,
	     __u64 first, __u64 last)
{
	__u64 start = detail_clock();
	enum store_tree kind;

	if (!tree) {
		count(TALLY_CALIBRATION, ns);
		return 0;
	}
	/* The store is done, so its entry is in the tree. */
	kind = tree_of(tree, flags, 0);
	/* Until the start it does the same work, on a spare tally. */
	if (!shared.running) {
		count(NR_STORE_TALLIES, ns);
	} else if (current_is_wanted()) {
		count(STORE_TALLY(kind, path), ns);
		if (DETAIL)
			collect_details(
				ctx, &(struct counted_event){
					     STORE_TALLY(kind, path), true, ns,
					     .args = { first, last, flags } });
	}
	if (kind == OTHER_TREE &&
	    (flags & MT_FLAGS_LOCK_EXTERN) == MT_FLAGS_LOCK_EXTERN)
		frame_charge(address_of(ctx), LEVEL_IOVA_TREE,
			     shared.module_cost_ns + detail_clock() - start);
	return 0;
}
