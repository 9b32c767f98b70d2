/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_REPEATED_HIT_H
#define BPF_REPEATED_HIT_H

/*
 * arm64 gets past a breakpoint by a single step. An interrupt that has come during
 * the handler takes that step for itself, so the breakpoint is hit again when the
 * interrupt returns. About one store in 200 would be counted twice.
 *
 * So each thread's last hit on the store's function is kept until that store returns.
 * A hit is a repeat if it has the same stack, caller, tree, range, and old and new entries.
 */

#include "bpf/store.h"

#ifdef NR_REMEMBERED_HITS

#define LARGEST_TASK_STACK (64 << 10)

/* The interrupt may itself make a store, so each CPU's interrupts count as a thread. */
static __always_inline __u32 *last_hit(struct bpf_perf_event_data *ctx)
{
	__u64 stack = address_of(bpf_get_current_task_btf()->stack);
	__u32 thread = PT_REGS_SP(&ctx->regs) - stack < LARGEST_TASK_STACK ?
			       bpf_get_current_pid_tgid() :
			       ~bpf_get_smp_processor_id();

	return &shared.last_hits[thread % NR_REMEMBERED_HITS];
}

/* Never 0. */
static __always_inline __u32 hash_of_hit(struct bpf_perf_event_data *ctx)
{
	__u64 wr_mas = PT_REGS_PARM1(&ctx->regs);
	__u64 mas = READ_MEMBER(wr_mas, struct ma_wr_state, mas);
	__u64 hash = mix(0, PT_REGS_SP(&ctx->regs));

	hash = mix(hash, RETURN_ADDRESS(&ctx->regs));
	hash = mix(hash, READ_MEMBER(mas, struct ma_state, tree));
	hash = mix(hash, READ_MEMBER(mas, struct ma_state, index));
	hash = mix(hash, READ_MEMBER(mas, struct ma_state, last));
	hash = mix(hash, READ_MEMBER(wr_mas, struct ma_wr_state, entry));
	return mix(hash, READ_MEMBER(wr_mas, struct ma_wr_state, content)) | 1;
}

/* For a program that runs before the one that calls remember_hit(). */
static __always_inline bool is_repeated_hit(struct bpf_perf_event_data *ctx)
{
	return *last_hit(ctx) == hash_of_hit(ctx);
}

/* Returns whether the hit is a repeat. */
static __always_inline bool remember_hit(struct bpf_perf_event_data *ctx)
{
	__u32 *last = last_hit(ctx), hash = hash_of_hit(ctx);
	bool is_repeat = *last == hash;

	*last = hash;
	return is_repeat;
}

static __always_inline void forget_hit(struct bpf_perf_event_data *ctx)
{
	*last_hit(ctx) = 0;
}

#else

#define is_repeated_hit(ctx) false
#define remember_hit(ctx) false
#define forget_hit(ctx)

#endif

#endif
