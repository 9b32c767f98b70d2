// SPDX-License-Identifier: GPL-2.0-only
/* The store paths of one carried engine, each a function of its own. */

#include "bpf/calls.h"

/* A frame's tag is its tally. A store that is part of another has this, and is not counted. */
#define TAG_NESTED TALLY_CALIBRATION

/* The path of mas_wr_bnode(), until its arguments have been read. */
#define SPLIT_OR_REBALANCE PATH_UNKNOWN

/* The engine's types have names of their own, so it tells us the offsets. */
#define FIELD(entry, type, base, field)                                        \
	({                                                                     \
		const void *at_ = (const void *)(base) + config.offsets.field; \
		type value_;                                                   \
                                                                               \
		if ((entry)->method != BY_FENTRY)                              \
			bpf_probe_read_kernel(&value_, sizeof(value_), at_);   \
		else                                                           \
			value_ = *(const type *)at_;                           \
		value_;                                                        \
	})

static __always_inline __u32 append_case(const struct entry *entry, __u64 mas)
{
	__u64 wr_mas = entry->args[0];

	if (FIELD(entry, __u64, mas, mas_last) ==
	    FIELD(entry, __u64, wr_mas, wr_r_max))
		return TALLY_APPEND_END;
	if (FIELD(entry, __u64, mas, mas_index) ==
	    FIELD(entry, __u64, wr_mas, wr_r_min))
		return TALLY_APPEND_START;
	return TALLY_APPEND_MIDDLE;
}

static __always_inline __u32 slot_store_case(const struct entry *entry,
					     __u64 mas)
{
	__u8 end = FIELD(entry, __u8, entry->args[0], wr_offset_end);

	return end - FIELD(entry, __u8, mas, mas_offset) == 1 ?
		       TALLY_ONE_PIVOT :
		       TALLY_TWO_PIVOTS;
}

static __always_inline __u32 flags_of(const struct entry *entry, __u64 mas)
{
	return FIELD(entry, __u32, FIELD(entry, __u64, mas, mas_tree),
		     tree_flags);
}

static __always_inline __u32 split_case(const struct entry *entry, __u64 mas)
{
	__u32 tally = TALLY_HEIGHT_1 + MT_HEIGHT(flags_of(entry, mas)) - 1;

	return tally < TALLY_TALLEST ? tally : TALLY_TALLEST;
}

static __always_inline bool takes_path(const struct entry *entry, __u64 mas,
				       enum path_kind path)
{
	return FIELD(entry, __u32, mas, mas_store_type) ==
	       config.offsets.store_types[path];
}

static __always_inline void store_entered(const struct entry *entry,
					  struct frame *frame,
					  enum path_kind path)
{
	bool root = path == PATH_STORE_ROOT || path == PATH_NEW_ROOT;
	bool has_one_case = path == PATH_EXACT_FIT || path == PATH_NODE_STORE ||
			    path == PATH_REBALANCE || path == PATH_SPANNING;
	__u32 tag = STORE_TALLY(0, path);
	__u64 mas = entry->args[0];

	if (!root && (DETAIL || !has_one_case))
		mas = FIELD(entry, __u64, entry->args[0], wr_mas);
	if (path == PATH_APPEND)
		tag = append_case(entry, mas);
	else if (path == PATH_SLOT_STORE)
		tag = slot_store_case(entry, mas);
	else if (path == PATH_SPLIT)
		tag = split_case(entry, mas);
	else if (path == SPLIT_OR_REBALANCE)
		tag = takes_path(entry, mas, PATH_SPLIT) ?
			      split_case(entry, mas) :
			      STORE_TALLY(0, PATH_REBALANCE);
	/* A spanning store that covers everything ends in mas_new_root(). */
	else if (root && !takes_path(entry, mas, path))
		tag = TAG_NESTED;
	if (DETAIL) {
		frame->args[ARG_FIRST] = FIELD(entry, __u64, mas, mas_index);
		frame->args[ARG_LAST] = FIELD(entry, __u64, mas, mas_last);
		frame->args[ARG_FLAGS] = flags_of(entry, mas);
	}
	frame->tag = tag;
}

static __always_inline void store_returned(struct call *call,
					   enum path_kind path)
{
	bool root = path == PATH_STORE_ROOT || path == PATH_NEW_ROOT;
	bool nested = root && call->matched && call->tag == TAG_NESTED;
	struct frame *outer =
		call_charge(call, nested ? LEVEL_STORE : LEVEL_IOVA_TREE,
			    shared.store_cost_ns);
	__u64 start = detail_clock();

	call_tally(call, call->matched ? call->tag : STORE_TALLY(0, path));
	frame_add_details(outer, detail_clock() - start);
}

#define STORE_PROGRAMS(name, path)                                         \
	CALL_PROGRAMS(name, LEVEL_STORE, 1, IGNORES_RESULT, store_entered, \
		      store_returned, path)

STORE_PROGRAMS(exact_fit, PATH_EXACT_FIT)
STORE_PROGRAMS(append, PATH_APPEND)
STORE_PROGRAMS(slot_store, PATH_SLOT_STORE)
STORE_PROGRAMS(node_store, PATH_NODE_STORE)
STORE_PROGRAMS(split, PATH_SPLIT)
STORE_PROGRAMS(rebalance, PATH_REBALANCE)
STORE_PROGRAMS(spanning, PATH_SPANNING)
STORE_PROGRAMS(store_root, PATH_STORE_ROOT)
STORE_PROGRAMS(new_root, PATH_NEW_ROOT)
STORE_PROGRAMS(big_node, SPLIT_OR_REBALANCE)

/* The hooks are around mas_wr_store_entry(), so no store is part of another. */
static __always_inline enum level level_of_store(__u32 path)
{
	return LEVEL_STORE;
}

static __always_inline void
hooked_store_entered(const struct entry *entry, struct frame *frame, __u32 path)
{
	if (path == PATH_APPEND || path == PATH_SLOT_STORE ||
	    path == PATH_SPLIT) {
		store_entered(entry, frame, path);
		return;
	}
	/* These have only one case each, as a node store has. */
	store_entered(entry, frame, PATH_NODE_STORE);
	frame->tag = STORE_TALLY(0, path);
}

HOOK_PROGRAMS(level_of_store, hooked_store_entered, store_returned)
