// SPDX-License-Identifier: GPL-2.0-only
/*
 * The calls of the kernel's iova.h, for "record --capture". An allocation goes into the
 * ring as it returns and a free as it begins, so the calls on any one range are in order.
 */

#include "bpf/base.h"
#include "bpf/capture_calls_record.h"

/* No rbtree of 2^32 ranges is deeper. */
#define MAX_DEPTH 64
#define MAX_SEARCHES 8

#pragma clang attribute push(__attribute__((preserve_access_index)), \
			     apply_to = record)

struct rb_node___calls {
	void *rb_right, *rb_left;
};

struct rb_root___calls {
	void *rb_node;
};

/* A kernel from "build --iova" has neither the node nor the root. */
struct iova___calls {
	struct rb_node___calls node;
	unsigned long pfn_hi, pfn_lo;
};

struct iova_domain___calls {
	struct rb_root___calls rbroot;
	unsigned long granule, start_pfn;
};

#pragma clang attribute pop

#define READ_MEMBER(address, type, member) \
	read_word((address) +              \
		  bpf_core_field_offset(struct type##___calls, member))
#define ARGUMENT(number) address_of((void *)ctx[number])

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");

struct call_capture_state state SEC(".data.capture");

/* The loader looks every few milliseconds, so nothing wakes it. */
static __always_inline int put(__u64 *ctx, struct call_record *record)
{
	if (!state.is_on)
		return 0;
	record->domain = ARGUMENT(0);
	record->stack = address_of(ctx);
	record->cpu = bpf_get_smp_processor_id();
	if (record->type != CALL_INIT_DOMAIN) {
		record->granule =
			READ_MEMBER(record->domain, iova_domain, granule);
		record->start_pfn =
			READ_MEMBER(record->domain, iova_domain, start_pfn);
	}
	if (bpf_ringbuf_output(&ring, record, sizeof(*record),
			       BPF_RB_NO_WAKEUP))
		__sync_fetch_and_add(&state.lost, 1);
	return 0;
}

#define PUT(...) put(ctx, &(struct call_record){ __VA_ARGS__ })

SEC("fentry")
int on_init_domain(__u64 *ctx)
{
	return PUT(.type = CALL_INIT_DOMAIN, .granule = ctx[1],
		   .start_pfn = ctx[2]);
}

SEC("fentry")
int on_put_domain(__u64 *ctx)
{
	return PUT(.type = CALL_PUT_DOMAIN);
}

SEC("fentry")
int on_reserve(__u64 *ctx)
{
	return PUT(.type = CALL_RESERVE, .pfn = ctx[1],
		   .pages = ctx[2] - ctx[1] + 1);
}

SEC("fexit")
int on_alloc(__u64 *ctx)
{
	__u64 range = ARGUMENT(4);

	return PUT(.type = CALL_ALLOC, .pages = ctx[1], .limit = ctx[2],
		   .flag = ctx[3],
		   .pfn = range ? READ_MEMBER(range, iova, pfn_lo) : 0);
}

SEC("fexit")
int on_alloc_fast(__u64 *ctx)
{
	return PUT(.type = CALL_ALLOC_FAST, .pages = ctx[1], .limit = ctx[2],
		   .flag = ctx[3], .pfn = ctx[4]);
}

SEC("fentry")
int on_free(__u64 *ctx)
{
	return PUT(.type = CALL_FREE, .pfn = ctx[1]);
}

/* __free_iova() is given the range itself. */
SEC("fentry")
int on_free_range(__u64 *ctx)
{
	__u64 first = READ_MEMBER(ARGUMENT(1), iova, pfn_lo);

	return PUT(.type = CALL_FREE, .pfn = first,
		   .pages = READ_MEMBER(ARGUMENT(1), iova, pfn_hi) - first + 1);
}

SEC("fentry")
int on_free_fast(__u64 *ctx)
{
	return PUT(.type = CALL_FREE_FAST, .pfn = ctx[1], .pages = ctx[2]);
}

struct search {
	__u64 node;
	__u64 best; /* the highest range so far that starts below state.below; or 0 */
};

static long descend(__u32 depth, struct search *search)
{
	__u64 node = search->node, range;

	if (!node)
		return true;
	range = node - bpf_core_field_offset(struct iova___calls, node);
	if (READ_MEMBER(range, iova, pfn_lo) < state.below) {
		search->best = range;
		search->node = READ_MEMBER(node, rb_node, rb_right);
	} else {
		search->node = READ_MEMBER(node, rb_node, rb_left);
	}
	return false;
}

/* With no such range, its first page is above its last. */
static __always_inline struct listed_range next_range(void)
{
	struct search search = { READ_MEMBER(state.domain, iova_domain,
					     rbroot.rb_node) };

	bpf_loop(MAX_DEPTH, descend, &search, 0);
	if (!search.best)
		return (struct listed_range){ 1, 0 };
	return (struct listed_range){ READ_MEMBER(search.best, iova, pfn_lo),
				      READ_MEMBER(search.best, iova, pfn_hi) };
}

/* The tree is not locked, and a search that meets a rotation goes astray. So two must agree. */
static long list_one(__u32 index, void *unused)
{
	struct listed_range range = next_range();

	for (int i = 1; i < MAX_SEARCHES; i++) {
		struct listed_range again = next_range();

		if (again.first != range.first || again.last != range.last) {
			range = again;
			continue;
		}
		if (range.first >= state.below && range.first <= range.last)
			break;
		if (range.first > range.last || index >= RANGES_AT_ONCE)
			return true;
		state.listed[index] = range;
		state.nr_listed = index + 1;
		state.below = range.first;
		return false;
	}
	state.has_failed = true;
	return true;
}

/* The loader runs this itself. */
SEC("syscall")
int list_ranges(void *ctx)
{
	state.nr_listed = 0;
	state.has_failed =
		!bpf_core_field_exists(struct iova_domain___calls, rbroot);
	if (bpf_core_field_exists(struct iova_domain___calls, rbroot))
		bpf_loop(RANGES_AT_ONCE, list_one, NULL, 0);
	return 0;
}
