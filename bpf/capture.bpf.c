// SPDX-License-Identifier: GPL-2.0-only
/*
 * record --capture: sends each store to the loader. These programs run beside those
 * that count and time, which therefore cost no more when there is no capture.
 */

#include "bpf/capture_watch.h"
#include "bpf/repeated_hit.h"
#include "bpf/event_names.h"
#include "kmod/hook_keys.h"

static __always_inline struct sighting sighting_of(__u64 mas)
{
	__u64 tree = READ_MEMBER(mas, struct ma_state, tree);

	return (struct sighting){
		.record = { tree,
			    { READ_MEMBER(mas, struct ma_state, index) },
			    READ_MEMBER(mas, struct ma_state, last) },
		.tree_flags =
			BPF_CORE_READ((struct maple_tree *)tree, ma_flags),
		.was_empty = !READ_MEMBER(tree, struct maple_tree, ma_root),
	};
}

static __always_inline bool has_store_type(void)
{
	return bpf_core_field_exists(struct ma_state, store_type);
}

static __always_inline enum path_kind chosen_path(__u64 mas)
{
	return path_of(BPF_CORE_READ((struct ma_state *)mas, store_type));
}

static __always_inline void put_store(struct sighting *seen)
{
	seen->record.type = RECORD_STORE;
	seen->record.flags = RECORD_HAS_ENTRY;
	if (admit(seen))
		put_record(&seen->record);
}

/* The module's store is done, so the tree itself shows what was stored, and in what. */
SEC("raw_tp/maplescope_store")
int BPF_PROG(on_module_store, __u64 ns, __u64 path, __u64 tree, __u64 flags,
	     __u64 first, __u64 last)
{
	struct sighting seen = { { tree, { first }, last, .path = path },
				 .tree_flags = flags };

	if (!is_capturing() || !tree)
		return 0;
	seen.entry = entry_at(tree, first);
	/* A root that is no node can hold only index 0. */
	seen.was_empty = path == PATH_STORE_ROOT &&
			 (!first || !entry_at(tree, 0));
	put_store(&seen);
	return 0;
}

/* A breakpoint has one program. So this one takes its place, and then goes on to it. */
struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} next_program SEC(".maps");

/* Global, so that its stack is not the caller's. */
__noinline int put_store_at_entry(__u64 wr_mas)
{
	__u64 mas = READ_MEMBER(wr_mas, struct ma_wr_state, mas);
	struct sighting seen = sighting_of(mas);

	seen.entry = READ_MEMBER(wr_mas, struct ma_wr_state, entry);
	seen.record.path = chosen_path(mas);
	put_store(&seen);
	return 0;
}

SEC("perf_event")
int on_breakpoint(struct bpf_perf_event_data *ctx)
{
	if (is_capturing() && !is_repeated_hit(ctx))
		put_store_at_entry(PT_REGS_PARM1(&ctx->regs));
	bpf_tail_call(ctx, &next_program, 0);
	return 0;
}

/* The path of a store that is about to start, if no event follows. */
static __always_inline enum path_kind
path_if_no_event(const struct sighting *seen)
{
	const struct record *store = &seen->record;
	struct range old = {};

	if (!is_node(READ_MEMBER(store->tree, struct maple_tree, ma_root)))
		return PATH_STORE_ROOT;
	/* NULL merges with its neighbours, and may come to cover everything. */
	if (!seen->entry)
		return vmas_in(mm_around(store->tree)) > 1 ? PATH_EXACT_FIT :
							     PATH_UNKNOWN;
	if (has_store_type())
		return PATH_EXACT_FIT;
	/* On 6.1 appends have no event either. Where they have one, it confirms this. */
	look_up(store->tree, store->first, &old);
	return old.first == store->first && old.last == store->last ?
		       PATH_EXACT_FIT :
		       PATH_APPEND;
}

/* @entry is that of an ma_write event. Global, so that it is verified once. */
__noinline int put_tree_event(__u32 event, __u64 mas, __u64 entry,
			      __u32 has_entry)
{
	struct sighting seen = sighting_of(mas);
	struct record *record = &seen.record;

	seen.entry = entry;
	seen.by_mas_store = event == EVENT_ENTRY;
	record->flags = has_entry ? RECORD_HAS_ENTRY : 0;
	record->path = is_path_event(event) ? event : PATH_UNKNOWN;
	if (is_path_event(event))
		record->type = RECORD_PATH;
	else if (event == EVENT_ENTRY || event == EVENT_ENTRY_PREALLOC)
		record->type = RECORD_ENTERED;
	else
		record->type = RECORD_ANNOUNCED;
	if (record->first > record->last || !admit(&seen))
		return 0;
	if (record->type == RECORD_ENTERED)
		record->path = event == EVENT_ENTRY_PREALLOC &&
					       has_store_type() ?
				       chosen_path(mas) :
				       path_if_no_event(&seen);
	if (has_store_type())
		update_watch(record);
	put_record(record);
	return 0;
}

static __always_inline void on_tree_event(__u64 *ctx, enum tracepoint which,
					  __u32 rank)
{
	__u64 name = ctx[0], mas = ctx[1];
	__u64 entry = which == MA_WRITE ? ctx[3] : 0;
	__u64 hash = mix(mix(name, entry), which);
	__u32 event;

	hash = mix(hash, READ_MEMBER(mas, struct ma_state, index));
	hash = mix(hash, READ_MEMBER(mas, struct ma_state, last));
	if (!is_new_event(hash, rank) || !is_capturing())
		return;
	event = event_of(which, name);
	if (event == EVENT_UNRECOGNISED)
		count_lost();
	else if (event != EVENT_IGNORED && event != EVENT_NODE_STORE_START)
		put_tree_event(event, mas, entry, which == MA_WRITE);
}

static __always_inline void on_write(__u64 *ctx, __u32 rank)
{
	on_tree_event(ctx, MA_WRITE, rank);
}

static __always_inline void on_op(__u64 *ctx, __u32 rank)
{
	on_tree_event(ctx, MA_OP, rank);
}

/* Any task may be the last to use an address space. */
static __always_inline void on_exit(__u64 *ctx, __u32 rank)
{
	if (is_new_event(mix(ctx[0], 0), rank) && is_capturing())
		end_tree(&address_spaces, tree_in(ctx[0]));
}

/* The other arguments differ between kernels, but tell a downgrade from the locking. */
static __always_inline void on_lock(__u64 *ctx, __u32 rank)
{
	if (is_new_event(mix(mix(ctx[0], ctx[1]), ctx[2]), rank) &&
	    is_capturing())
		watch_system_call(ctx[0]);
}

/* It fires while the lock is still held. munmap is done with its side tree by then. */
static __always_inline void on_unlock(__u64 *ctx, __u32 rank)
{
	struct task_state *task = task_state();

	if (!is_new_event(mix(ctx[0], 1), rank) || !is_capturing() || !task)
		return;
	put_unseen_clears();
	task->watched_tree = 0;
	if (has_store_type() && !capture.sees_all)
		report_vma_count(ctx[0]);
	if (task->side_tree)
		PUT(task->side_tree, .type = RECORD_DESTROY);
	task->side_tree = 0;
}

#define PROGRAM(name, tracepoint, handler, rank) \
	SEC("raw_tp/" tracepoint)                \
	int name(__u64 *ctx)                     \
	{                                        \
		handler(ctx, rank);              \
		return 0;                        \
	}

#define PROGRAM_AND_SPARES(name, tracepoint)             \
	PROGRAM(name##_first, tracepoint, on_##name, 0)  \
	PROGRAM(name##_spare1, tracepoint, on_##name, 1) \
	PROGRAM(name##_spare2, tracepoint, on_##name, 2) \
	PROGRAM(name##_spare3, tracepoint, on_##name, 3)

PROGRAM_AND_SPARES(write, "ma_write")
PROGRAM_AND_SPARES(op, "ma_op")
PROGRAM_AND_SPARES(exit, "exit_mmap")
PROGRAM_AND_SPARES(lock, "mmap_lock_acquire_returned")
PROGRAM_AND_SPARES(unlock, "mmap_lock_released")

static __always_inline void put_new_job_tree(struct record *record,
					     __u64 engine)
{
	struct job_record named = { *record };

	named.record.type = RECORD_NEW_OTHER;
	named.record.lost = capture.lost;
	bpf_probe_read_kernel_str(named.engine, sizeof(named.engine),
				  (void *)engine);
	if (!try_to_put(&named, sizeof(named)))
		count_lost();
}

/* No store shows that a workload has cloned or destroyed a tree, so it tells us itself. */
SEC("raw_tp/maplescope_job_tree")
int BPF_PROG(on_job_tree, __u64 step, __u64 tree, __u64 tree_flags, __u64 first,
	     __u64 last, __u64 path)
{
	struct record record = { tree, { first }, last, .path = path };

	if (!is_capturing() || !is_target())
		return 0;
	record.flags = RECORD_BY_JOB | RECORD_HAS_ENTRY |
		       flags_of_tree(tree_flags) |
		       (step == MS_TREE_SET ? RECORD_IS_SET : 0);
	if (step == MS_TREE_CREATED) {
		put_new_job_tree(&record, first);
		return 0;
	}
	if (step == MS_TREE_CLONED)
		record.type = RECORD_COPY;
	else if (step == MS_TREE_DESTROYED)
		record.type = RECORD_DESTROY;
	else
		record.type = RECORD_STORE;
	put_record(&record);
	return 0;
}
