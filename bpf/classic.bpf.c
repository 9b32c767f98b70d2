// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts stores from the ma_write and ma_op tracepoints, with classic programs.
 *
 * From 7.0 on a raw program can be preempted, and its CPU then skips it until that
 * task runs again. A classic one runs with preemption off, and so misses nothing.
 * But it is given only the event's record, and not the ma_state. So the tree is
 * found from the node, and every entry event counts its store as an exact fit
 * until a path event takes that guess back.
 */

#include "bpf/store_events.h"

/* What the program returns for perf's other users to get the event too. */
#define PASS_ON 1

/* In a frame's args. */
enum {
	OPENED_FIRST,
	OPENED_LAST,
	OPENED_ENTRY
};

/* One event. Those of ma_op have no entry. */
struct store {
	__u64 node, first, last, entry;
	bool has_entry;
};

/* Global, so that it is verified once. */
__noinline __u64 tree_above(__u64 node)
{
	for (int level = 0; level < MAPLE_HEIGHT_MAX && node; level++) {
		node = read_word(node & ~MAPLE_NODE_MASK);
		if (node & MA_ROOT_PARENT)
			return node & ~MA_ROOT_PARENT;
	}
	return 0;
}

static __always_inline __u32 flags_of(__u64 tree)
{
	return BPF_CORE_READ((struct maple_tree *)tree, ma_flags);
}

static __always_inline enum store_tree kind_of(__u64 tree, __u64 entry)
{
	/* Spares the usual case a guarded read. */
	return is_current_mm(tree) ?
		       VMA_TREE :
		       foreign_tree_kind(tree, flags_of(tree), entry);
}

/*
 * A tree's lock lets one store at a time be in progress, so the tree stands in
 * for the stack address. The shift gives each tree a "block" of its own.
 */
static __always_inline __u64 frame_key(__u64 tree)
{
	return tree * (STACK_BLOCK / sizeof(long));
}

static __always_inline void begin_store(const struct store *store, __u64 tree,
					__u32 guess)
{
	struct frame *frame = frame_open(frame_key(tree), LEVEL_TRACEPOINT);

	if (!frame) {
		count_store_without_frame();
		return;
	}
	if (guess != NO_GUESS)
		add_count(guess, 1);
	frame->tag = guess;
	frame->args[OPENED_FIRST] = store->first;
	frame->args[OPENED_LAST] = store->last;
	frame->args[OPENED_ENTRY] = store->entry;
	frame->start = bpf_ktime_get_ns();
}

/* The frame may instead be left over from an exact fit, which nothing closes. */
static __always_inline bool is_same_store(const struct frame *frame,
					  const struct store *store)
{
	/* A node store's fresh start, which has no guess, has no entry either. */
	bool entries_known = store->has_entry && frame->tag != NO_GUESS;

	return frame->args[OPENED_FIRST] == store->first &&
	       frame->args[OPENED_LAST] == store->last &&
	       (!entries_known || frame->args[OPENED_ENTRY] == store->entry);
}

/* Takes back this store's guess and returns its start, or 0 if it had no entry event. */
static __always_inline __u64 end_store(const struct store *store, __u64 tree)
{
	struct frame *frame = frame_find(frame_key(tree), LEVEL_TRACEPOINT);
	__u64 start;
	__u32 guess;
	bool same;

	if (!frame)
		return 0;
	start = frame->start;
	guess = frame->tag;
	same = is_same_store(frame, store);
	if (!frame_close(frame, frame_key(tree), LEVEL_TRACEPOINT) || !same)
		return 0;
	if (guess != NO_GUESS)
		add_count(guess, -1);
	return start;
}

/*
 * Clearing a leaf's last range is a spanning store. Its ma_op event would pass for
 * that of the exact fit that last filled the range, so mas_is_span_wr() drops that.
 */
static __always_inline void drop_leftover(__u64 tree)
{
	struct frame *frame = frame_find(frame_key(tree), LEVEL_TRACEPOINT);

	if (frame)
		frame_close(frame, frame_key(tree), LEVEL_TRACEPOINT);
}

/* A preallocated store with no node is to an empty tree, which only its entry can name. */
static __always_inline void count_root_store(const struct store *store)
{
	struct vm_area_struct *vma = (void *)store->entry;
	bool is_vma = vma && BPF_CORE_READ(vma, vm_start) == store->first &&
		      BPF_CORE_READ(vma, vm_end) == store->last + 1 &&
		      BPF_CORE_READ(vma, vm_mm, pgd);

	add_count(STORE_TALLY(is_vma ? VMA_TREE : OTHER_TREE, PATH_STORE_ROOT),
		  1);
}

static __always_inline void on_path(void *ctx, const struct store *store,
				    __u64 tree, enum path_kind path, __u64 now,
				    bool timing)
{
	__u64 start = end_store(store, tree);
	bool timed = now && start;
	__u64 ns = timed ? now - start : 0;
	__u32 index = STORE_TALLY(kind_of(tree, store->entry), path);

	count_store(index, timed, ns);
	if (DETAIL)
		collect_details(ctx,
				&(struct counted_event){
					index, timed, .ns = ns,
					.args = { store->first, store->last,
						  flags_of(tree) } });
	if (timing)
		set_open_path(has_closing_event(path) ? 0 : index);
}

/*
 * Times the prelude of a node store: from its entry event to its first own. The
 * loader takes off what raw programs find the kernel's part of that to be.
 */
static __always_inline void calibrate(const struct store *store, __u64 tree,
				      __u32 event, __u64 now)
{
	__u64 start = end_store(store, tree);
	struct tally *tally = tally_at(TALLY_CALIBRATION);

	if (event == EVENT_NODE_STORE_START && start && tally)
		tally_time(tally, now - start);
	else if (event == EVENT_ENTRY_PREALLOC)
		begin_store(store, tree, NO_GUESS);
}

static __always_inline void on_event(void *ctx, __u32 event,
				     const struct store *store, bool timing)
{
	bool closes = has_closing_event(event);
	__u64 now = timing && (closes || shared.calibrating) ?
			    bpf_ktime_get_ns() :
			    0;
	__u64 tree;

	if (timing && !closes)
		set_open_path(0);
	if (event == EVENT_NODE_STORE_START && !timing)
		return;
	tree = tree_above(store->node);
	if (timing && shared.calibrating) {
		calibrate(store, tree, event, now);
	} else if (is_path_event(event)) {
		on_path(ctx, store, tree, event, now, timing);
	} else if (event == EVENT_UNRECOGNISED) {
		__sync_fetch_and_add(&shared.unrecognised_events, 1);
	} else if (!tree) {
		if (event == EVENT_ENTRY_PREALLOC)
			count_root_store(store);
	} else if (event == EVENT_ENTRY_PREALLOC ||
		   (event == EVENT_ENTRY && store->entry)) {
		/* mas_store() may yet widen a NULL's range, so that has no guess. */
		begin_store(store, tree,
			    STORE_TALLY(kind_of(tree, store->entry),
					PATH_EXACT_FIT));
	} else if (event == EVENT_NODE_STORE_START) {
		/* Start afresh, or this probe would be part of the duration. */
		end_store(store, tree);
		begin_store(store, tree, NO_GUESS);
	} else if (event == EVENT_SPAN_FOUND && !store->entry) {
		drop_leftover(tree);
	}
}

/* A record starts with a pointer to its caller's registers, for bpf_get_stack(). */
static __always_inline __u64 stack_pointer(void *ctx)
{
	struct pt_regs *regs = (void *)read_word(address_of(ctx));

	return read_word((__u64)&PT_REGS_SP(regs));
}

static __always_inline void on_tracepoint(void *ctx, enum tracepoint which,
					  bool timing, bool windows)
{
	bool wanted = current_is_wanted();
	__u64 start = windows ? window_event_begins(ctx, wanted) : 0;
	struct trace_event_raw_ma_write *write = ctx;
	struct trace_event_raw_ma_op *op = ctx;

	if ((wanted && shared.running) || (timing && shared.calibrating)) {
		if (which == MA_WRITE)
			on_event(ctx, event_of(which, (__u64)write->fn),
				 &(struct store){ (__u64)write->node,
						  write->index, write->last,
						  (__u64)write->val, true },
				 timing);
		else
			on_event(ctx, event_of(which, (__u64)op->fn),
				 &(struct store){ (__u64)op->node, op->index,
						  op->last },
				 timing);
	}
	if (start)
		window_event_ends(stack_pointer(ctx), start);
}

#define CLASSIC_PROGRAMS(name, timing, windows)                \
	SEC("tracepoint")                                      \
	int name##_write(void *ctx)                            \
	{                                                      \
		on_tracepoint(ctx, MA_WRITE, timing, windows); \
		return PASS_ON;                                \
	}                                                      \
	SEC("tracepoint")                                      \
	int name##_op(void *ctx)                               \
	{                                                      \
		on_tracepoint(ctx, MA_OP, timing, windows);    \
		return PASS_ON;                                \
	}

CLASSIC_PROGRAMS(time, true, false)
CLASSIC_PROGRAMS(count, false, false)
CLASSIC_PROGRAMS(window, false, true)
