// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts stores from the ma_write and ma_op tracepoints, with raw programs, which
 * are given the ma_state.
 *
 * Most paths have an event of their own. Exact fits and root stores have none,
 * so an entry event counts its store under the path that it will have taken if
 * nothing more is heard, and a path event takes that guess back.
 */

#include "bpf/store_events.h"

static __always_inline bool has_store_type(void)
{
	return bpf_core_field_exists(struct ma_state, store_type);
}

static __always_inline bool has_no_event(int path)
{
	return path == PATH_EXACT_FIT || path == PATH_STORE_ROOT ||
	       path == PATH_NEW_ROOT;
}

/* The path of a store of @type if that has no event, and otherwise PATH_UNKNOWN. */
static __always_inline enum path_kind eventless_path_of(enum store_type type)
{
	/* The two most common types come first. */
	PATH_IF(wr_node_store, PATH_UNKNOWN)
	PATH_IF(wr_slot_store, PATH_UNKNOWN)
	PATH_IF(wr_exact_fit, PATH_EXACT_FIT)
	PATH_IF(wr_store_root, PATH_STORE_ROOT)
	PATH_IF(wr_new_root, PATH_NEW_ROOT)
	return PATH_UNKNOWN;
}

/* One event. The pointers are read once; see is_current_mm(). */
struct store {
	struct ma_state *mas;
	struct maple_tree *tree;
	bool is_own; /* the tree is the current task's address space */
	__u64 entry; /* 0 where the event does not give it */
};

static __always_inline enum store_tree tree_stored_to(const struct store *store)
{
	/* Spares the usual case a guarded read. */
	if (store->is_own)
		return VMA_TREE;
	return foreign_tree_kind(address_of(store->tree), store->tree->ma_flags,
				 store->entry);
}

static __always_inline void begin_store(const struct store *store, __u32 guess)
{
	struct frame *frame =
		frame_open(address_of(store->mas), LEVEL_TRACEPOINT);

	if (!frame) {
		count_store_without_frame();
		return;
	}
	if (guess != NO_GUESS)
		add_count(guess, 1);
	frame->tag = guess;
	frame->args[0] = address_of(store->tree);
	frame->args[1] = store->mas->index;
	/* Read even when not timing: it says when the frame is abandoned. */
	frame->start = bpf_ktime_get_ns();
}

/*
 * Takes back this store's guess and returns its start, or 0 if it had no entry
 * event. The frame may be left over from an exact fit at the same stack
 * address. A NULL store widens its range on the way, but never narrows it.
 */
static __always_inline __u64 end_store(const struct store *store)
{
	struct frame *frame =
		frame_find(address_of(store->mas), LEVEL_TRACEPOINT);
	__u64 start;
	__u32 guess;
	bool same;

	if (!frame)
		return 0;
	start = frame->start;
	guess = frame->tag;
	same = frame->args[0] == address_of(store->tree) &&
	       frame->args[1] >= store->mas->index &&
	       frame->args[1] <= store->mas->last;
	if (!frame_close(frame, address_of(store->mas), LEVEL_TRACEPOINT) ||
	    !same)
		return 0;
	if (guess != NO_GUESS)
		add_count(guess, -1);
	return start;
}

/* What a store will have been if no event follows; mas_wr_store_type(). */
static __always_inline enum path_kind
path_if_no_event(const struct store *store)
{
	__u64 root = address_of(store->tree->ma_root);

	/* On the older of these kernels, such as 6.1, appends have no event either. */
	if (!has_store_type())
		return PATH_UNKNOWN;
	if (!is_node(root))
		return PATH_STORE_ROOT;
	/* NULL merges with its neighbours, and may come to cover everything. */
	if (!store->entry || (!store->mas->index && store->mas->last == ~0UL))
		return PATH_UNKNOWN;
	return PATH_EXACT_FIT;
}

static __always_inline void collect_store_details(void *ctx,
						  const struct store *store,
						  __u32 index, bool timed,
						  __u64 ns)
{
	if (DETAIL)
		collect_details(ctx,
				&(struct counted_event){
					index, timed, .ns = ns,
					.args = { store->mas->index,
						  store->mas->last,
						  store->tree->ma_flags } });
}

static __always_inline void on_prealloc(void *ctx, const struct store *store,
					bool timing)
{
	enum path_kind path = path_of(store->mas->store_type);
	struct frame *leftover;

	if (timing && has_closing_event(path)) {
		begin_store(store, NO_GUESS);
		return;
	}
	leftover = frame_find(address_of(store->mas), LEVEL_TRACEPOINT);
	if (leftover)
		frame_close(leftover, address_of(store->mas), LEVEL_TRACEPOINT);
	if (has_no_event(path)) {
		__u32 index = STORE_TALLY(tree_stored_to(store), path);

		add_count(index, 1);
		collect_store_details(ctx, store, index, false, 0);
	}
}

static __always_inline void on_path(void *ctx, const struct store *store,
				    enum path_kind path, bool timing)
{
	__u64 now = timing && has_closing_event(path) ? bpf_ktime_get_ns() : 0;
	__u64 start = end_store(store);
	bool timed = now && start;
	__u64 ns = timed ? now - start : 0;
	__u32 index = STORE_TALLY(tree_stored_to(store), path);

	count_store(index, timed, ns);
	collect_store_details(ctx, store, index, timed, ns);
	if (timing)
		set_open_path(has_closing_event(path) ? 0 : index);
}

static __always_inline void on_event(void *ctx, __u32 event,
				     const struct store *store, bool timing)
{
	if (timing && !has_closing_event(event))
		set_open_path(0);
	if (is_path_event(event)) {
		on_path(ctx, store, event, timing);
	} else if (event == EVENT_ENTRY_PREALLOC && has_store_type()) {
		on_prealloc(ctx, store, timing);
	} else if (event == EVENT_ENTRY_PREALLOC || event == EVENT_ENTRY) {
		if (store->mas->index <= store->mas->last)
			begin_store(store,
				    STORE_TALLY(tree_stored_to(store),
						path_if_no_event(store)));
	} else if (event == EVENT_BIG_NODE && !has_store_type()) {
		/* It rewrites one node, unless a split or a rebalance follows. */
		end_store(store);
		begin_store(store, BIG_NODE_TALLY(tree_stored_to(store)));
	} else if (event == EVENT_BIG_NODE && timing) {
		/* Filling the big node comes before the path's own event. */
		set_open_path(STORE_TALLY(tree_stored_to(store),
					  path_of(store->mas->store_type)));
	} else if (event == EVENT_NODE_STORE_START && timing) {
		/* Start afresh, or this probe would be part of the duration. */
		end_store(store);
		begin_store(store, NO_GUESS);
	} else if (event == EVENT_UNRECOGNISED) {
		__sync_fetch_and_add(&shared.unrecognised_events, 1);
	}
}

/*
 * Merely counting a store to the task's own address space takes no frame: from
 * 6.12 on only fork uses the entry events that need a guess, and on the child's.
 * Returns false for an event that is not so simple.
 */
static __always_inline bool
count_without_frame(__u64 *ctx, struct ma_state *mas, enum tracepoint which)
{
	__u64 name, event;

	if (DETAIL || unlikely(!has_store_type())) {
		keep_branch();
		return false;
	}
	name = address_of((void *)ctx[0]);
	event = event_in(first_slot(which, name), name);
	if (which == MA_WRITE && event == EVENT_ENTRY_PREALLOC) {
		event = eventless_path_of(mas->store_type);
		if (event == PATH_UNKNOWN)
			return true;
	} else if (event >= NR_STORE_PATHS) {
		return event < EVENT_UNRECOGNISED;
	}
	add_count(STORE_TALLY(VMA_TREE, event) & shared.running, 1);
	return true;
}

static __always_inline void on_any_event(__u64 *ctx, enum tracepoint which,
					 struct maple_tree *tree, bool is_own,
					 bool timing)
{
	if (shared.running)
		on_event(ctx, event_of(which, address_of((void *)ctx[0])),
			 &(struct store){ (struct ma_state *)ctx[1], tree,
					  is_own,
					  which == MA_WRITE ?
						  address_of((void *)ctx[3]) :
						  0 },
			 timing);
}

/* Not inlined, so that the simple events need not save the registers that it uses. */
static __noinline int count_with_frame(__u64 *ctx, enum tracepoint which,
				       struct maple_tree *tree, bool is_own)
{
	on_any_event(ctx, which, tree, is_own, false);
	return 0;
}

/* The barrier keeps clang from reading it later, in each branch that uses it. */
static __always_inline struct maple_tree *read_tree(struct ma_state *mas)
{
	struct maple_tree *tree = mas->tree;

	barrier_var(tree);
	return tree;
}

static __always_inline void on_tracepoint(__u64 *ctx, enum tracepoint which,
					  bool timing, bool windows)
{
	struct task_struct *current = bpf_get_current_task_btf();
	__u64 own_mm = address_of(current->mm);
	__u64 wanted = task_is_wanted(current);
	__u64 start = windows ? window_event_begins(ctx, wanted) : 0;

	if (wanted) {
		struct ma_state *mas = (struct ma_state *)ctx[1];
		struct maple_tree *tree = read_tree(mas);
		bool is_own =
			(__u64)tree ==
			own_mm + bpf_core_field_offset(struct mm_struct, mm_mt);

		if (timing)
			on_any_event(ctx, which, tree, is_own, true);
		else if (unlikely(!is_own))
			count_with_frame(ctx, which, tree, false);
		else if (unlikely(!count_without_frame(ctx, mas, which)))
			count_with_frame(ctx, which, tree, true);
	}
	if (start)
		window_event_ends(address_of(ctx), start);
}

#define TRACEPOINT_PROGRAMS(name, timing, windows)             \
	SEC("tp_btf/ma_write")                                 \
	int name##_write(__u64 *ctx)                           \
	{                                                      \
		on_tracepoint(ctx, MA_WRITE, timing, windows); \
		return 0;                                      \
	}                                                      \
	SEC("tp_btf/ma_op")                                    \
	int name##_op(__u64 *ctx)                              \
	{                                                      \
		on_tracepoint(ctx, MA_OP, timing, windows);    \
		return 0;                                      \
	}

TRACEPOINT_PROGRAMS(time, true, false)
TRACEPOINT_PROGRAMS(count, false, false)
TRACEPOINT_PROGRAMS(window, false, true)

/* These two run back to back on one event, and so time nothing but themselves. */
SEC("tp_btf/ma_write")
int BPF_PROG(calibration_begin, const char *name, struct ma_state *mas)
{
	begin_store(&(struct store){ mas, read_tree(mas) }, NO_GUESS);
	return 0;
}

static __always_inline void end_calibration(enum tracepoint which,
					    const char *name,
					    struct ma_state *mas, __u32 index)
{
	/* What time_write() does before it reads the clock. */
	const struct store store = { mas, read_tree(mas) };
	volatile bool wanted __attribute__((unused)) = current_is_wanted();
	volatile int event
		__attribute__((unused)) = event_of(which, address_of(name));
	__u64 now = bpf_ktime_get_ns();
	__u64 start = end_store(&store);
	struct tally *tally = tally_at(index);

	if (tally && start)
		tally_time(tally, now - start);
}

SEC("tp_btf/ma_write")
int BPF_PROG(calibration_end, const char *name, struct ma_state *mas)
{
	end_calibration(MA_WRITE, name, mas, TALLY_CALIBRATION);
	return 0;
}

/* With calibration_begin(), it times the stretch that classic programs calibrate on. */
SEC("tp_btf/ma_op")
int BPF_PROG(prelude_end, const char *name, struct ma_state *mas)
{
	end_calibration(MA_OP, name, mas, TALLY_PRELUDE);
	return 0;
}

/*
 * A program's task must stay on its CPU. So where migration has not been
 * disabled, preemption has.
 */
SEC("tp_btf/ma_write")
int check_preemption(void *ctx)
{
	struct task_struct *current = bpf_get_current_task_btf();

	if (bpf_core_field_exists(current->migration_disabled) &&
	    !current->migration_disabled)
		shared.raw_programs_are_atomic = true;
	return 0;
}
