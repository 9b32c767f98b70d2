// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times stores between hardware breakpoints: one on mas_wr_store_entry(),
 * through which every store goes, and one where each chosen caller resumes.
 */

/* The stack of a store that is not timed is taken at its entry. */
#define CALLER_IN_REGISTER(counted) ((counted)->timed ? 0 : (counted)->args[0])

#include "bpf/collect.h"
#include "bpf/filter.h"
#include "bpf/frames.h"
#include "bpf/repeated_hit.h"
#include "bpf/store.h"
#include "bpf/tally.h"
#include "bpf/window_stores.h"

/* Out of range, so that the trial store is timed but never counted. */
#define TALLY_TRIAL NR_STORE_TALLIES

PER_CPU_ARRAY(counters, struct counter, NR_BREAKPOINT_COUNTERS);

/* The weight of each return address. The loader puts breakpoints on the heaviest. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 32);
	__type(key, __u64);
	__type(value, __u64);
} callers SEC(".maps");

static __always_inline void count_one(__u32 index)
{
	struct counter *counter = this_cpu_element(&counters, index);

	if (counter)
		counter->value++;
}

static __always_inline __u64 return_address(struct bpf_perf_event_data *ctx)
{
	return RETURN_ADDRESS(&ctx->regs);
}

static __always_inline struct ma_state *
state_of(struct bpf_perf_event_data *ctx)
{
	struct ma_wr_state *wr_mas = (void *)PT_REGS_PARM1(&ctx->regs);

	return BPF_CORE_READ(wr_mas, mas);
}

static __always_inline enum store_tree
tree_stored_to(struct bpf_perf_event_data *ctx, struct ma_state *mas)
{
	__u64 tree = READ_MEMBER((__u64)mas, struct ma_state, tree);

	/* Spares the usual case two guarded reads. */
	if (is_current_mm(tree))
		return VMA_TREE;
	return foreign_tree_kind(
		tree, BPF_CORE_READ((struct maple_tree *)tree, ma_flags),
		READ_MEMBER(PT_REGS_PARM1(&ctx->regs), struct ma_wr_state,
			    entry));
}

#define NO_SITE (-1)

/* Which of the callers' breakpoints is there, from 0; or NO_SITE. */
static __always_inline int return_site_at(__u64 address)
{
	for (int i = 0; i < MAX_RETURN_SITES; i++)
		if (shared.return_sites[i] == address)
			return i;
	return NO_SITE;
}

/* How much longer the kernel takes to find that caller's breakpoint than the first one's. */
static __always_inline __u64 cost_of_reaching(int site)
{
	return HIT_VISITS_ALL_BREAKPOINTS ? site * shared.breakpoint_visit_ns :
					    0;
}

/* @sp is the stack pointer at the function's first instruction. */
static __always_inline void start_timing(__u64 sp, __u32 index,
					 struct ma_state *mas, int site)
{
	struct frame *frame = frame_open(sp, LEVEL_BREAKPOINT);

	if (frame) {
		frame->tag = index;
		frame->inner_ns = cost_of_reaching(site);
		if (DETAIL && mas) {
			frame->args[ARG_FIRST] = BPF_CORE_READ(mas, index);
			frame->args[ARG_LAST] = BPF_CORE_READ(mas, last);
			frame->args[ARG_FLAGS] =
				BPF_CORE_READ(mas, tree, ma_flags);
		}
		if (config.windows)
			window_store_begins(frame);
		frame->start = bpf_ktime_get_ns();
	}
}

/* The store has not begun, so the interrupt that made the hit repeat is no part of it. */
static __always_inline void restart_timing(struct bpf_perf_event_data *ctx)
{
	struct frame *frame =
		frame_find(PT_REGS_SP(&ctx->regs), LEVEL_BREAKPOINT);

	if (frame) {
		frame->inner_ns =
			cost_of_reaching(return_site_at(return_address(ctx)));
		frame->start = bpf_ktime_get_ns();
	}
}

static __always_inline void stop_timing(void *ctx, __u64 now, __u64 sp)
{
	struct frame *frame = frame_find(sp, LEVEL_BREAKPOINT);
	struct tally *tally;
	struct counted_event counted;

	if (!frame)
		return;
	counted = (struct counted_event){ frame->tag, true,
					  .ns = now - frame->start };
	if (unlikely(frame->inner_ns))
		counted.ns = sub_or_zero(counted.ns, frame->inner_ns);
	if (config.windows) {
		if (!window_store_ends(frame)) {
			frame_close(frame, sp, LEVEL_BREAKPOINT);
			return;
		}
		if (counted.tally == TALLY_TRIAL &&
		    counted.ns < shared.windows.trial.ns) {
			shared.windows.trial.ns = counted.ns;
			shared.windows.trial.events = frame->inner_calls;
		}
	}
	if (DETAIL)
		__builtin_memcpy(counted.args, frame->args,
				 sizeof(frame->args));
	tally = tally_at(counted.tally);
	if (!frame_close(frame, sp, LEVEL_BREAKPOINT) || !tally)
		return;
	tally_time(tally, counted.ns);
	collect_details(ctx, &counted);
}

static __always_inline bool is_to_be_timed(void)
{
	bool wanted;

	if (!shared.running)
		return shared.windows.trial.address;
	wanted = current_is_wanted();
	return config.windows ? window_admits(wanted) : wanted;
}

/* To calibrate, this and on_return() go on a call instruction and on its target. */
SEC("perf_event")
int on_entry(struct bpf_perf_event_data *ctx)
{
	struct ma_state *mas;
	struct tally *tally;
	__u64 caller;
	__u32 index;
	int site;

	if (shared.calibrating) {
		start_timing(PT_REGS_SP(&ctx->regs) - CALL_PUSH_SIZE,
			     TALLY_CALIBRATION, NULL, 0);
		return 0;
	}
	count_one(BREAKPOINT_HITS);
	if (remember_hit(ctx)) {
		restart_timing(ctx);
		return 0;
	}
	if (!is_to_be_timed())
		return 0;
	mas = state_of(ctx);
	index = STORE_TALLY(tree_stored_to(ctx, mas),
			    path_of(BPF_CORE_READ(mas, store_type))) &
		shared.running;
	if (config.windows && !index &&
	    BPF_CORE_READ(mas, index) == shared.windows.trial.address)
		index = TALLY_TRIAL;
	tally = tally_at(index);
	if (tally)
		tally->count++;
	caller = return_address(ctx);
	site = return_site_at(caller);
	if (site != NO_SITE) {
		start_timing(PT_REGS_SP(&ctx->regs), index, mas, site);
	} else {
		count_one(BREAKPOINT_UNTIMED_CALLS);
		collect_details(ctx, &(struct counted_event){
					     index, .args = { caller } });
	}
	return 0;
}

SEC("perf_event")
int on_return(struct bpf_perf_event_data *ctx)
{
	__u64 now = bpf_ktime_get_ns();

	forget_hit(ctx);
	stop_timing(ctx, now,
		    PT_REGS_SP(&ctx->regs) -
			    (shared.calibrating ? 0 : CALL_PUSH_SIZE));
	return 0;
}

/*
 * Among the loader's own stores, the flags are enough to tell an address space.
 * tree_stored_to() would take the verifier 24 million instructions.
 */
SEC("perf_event")
int find_callers(struct bpf_perf_event_data *ctx)
{
	__u64 address = return_address(ctx), none = 0, *weight;
	struct ma_state *mas = state_of(ctx);
	bool to_vmas = BPF_CORE_READ(mas, tree, ma_flags) &
		       MT_FLAGS_ALLOC_RANGE;

	bpf_map_update_elem(&callers, &address, &none, BPF_NOEXIST);
	weight = bpf_map_lookup_elem(&callers, &address);
	/* Any caller that stores to an address space outweighs all others. */
	if (weight)
		*weight += to_vmas ? 1ULL << 32 : 1;
	return 0;
}
