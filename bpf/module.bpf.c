// SPDX-License-Identifier: GPL-2.0-only
/* The running kernel's stores, as maplescope.ko has timed them. */

#include "bpf/collect.h"
#include "bpf/filter.h"
#include "bpf/frames.h"
#include "bpf/store.h"
#include "bpf/tally.h"

/* The arguments of maplescope_store. Each is read only where it is needed. */
struct store {
	__u64 ns, path;
	__u64 tree; /* 0 for the empty function */
	__u64 flags, first, last;
};

/* Charges the probe to the IOVA call that made this store, and returns that, if any. */
static __always_inline struct frame *charge_allocator(struct store *store)
{
	struct frame *outer;

	if ((store->flags & MT_FLAGS_LOCK_EXTERN) != MT_FLAGS_LOCK_EXTERN)
		return NULL;
	outer = frame_around(address_of(store), LEVEL_IOVA_TREE);
	if (outer)
		frame_add_inner(outer, shared.module_cost_ns);
	return outer;
}

static __always_inline void count(__u32 index, struct store *store)
{
	struct tally *tally = tally_at(index);

	if (tally && !tally_time(tally, store->ns))
		tally->untimed++;
}

SEC("raw_tp/maplescope_store")
int on_store(struct store *store)
{
	__u64 start = detail_clock();
	struct task_struct *current = bpf_get_current_task_btf();
	__u32 index = STORE_TALLY(VMA_TREE, 0);
	struct frame *outer = NULL;

	if (mm_around(store->tree) != address_of(current->mm)) {
		if (!store->tree) {
			count(TALLY_CALIBRATION, store);
			return 0;
		}
		/* The store is done, so its entry is in the tree. */
		if (foreign_tree_kind(store->tree, store->flags, 0) ==
		    OTHER_TREE) {
			index = STORE_TALLY(OTHER_TREE, 0);
			outer = charge_allocator(store);
		}
	}
	/* Until the start it does the same work, on a spare tally. */
	if (unlikely(!shared.running)) {
		count(NR_STORE_TALLIES, store);
	} else if (task_is_wanted(current)) {
		index += store->path;
		count(index, store);
		if (DETAIL)
			collect_details(store,
					&(struct counted_event){
						index, true, .ns = store->ns,
						.args = { store->first,
							  store->last,
							  store->flags } });
	}
	frame_add_details(outer, detail_clock() - start);
	return 0;
}
