// SPDX-License-Identifier: GPL-2.0-only
/* Who waited for an IOVA domain's lock, or for that of its flush queue, and how long. */

#include "bpf/calls.h"
#include "bpf/devices.h"

/*
 * The contention tracepoints miss the first waiter, and in many guests all of
 * them. Every waiter goes through the slow path's function.
 */
static __always_inline void wait_entered(const struct entry *entry,
					 struct frame *frame, int which)
{
	frame->args[0] = address_of((void *)entry->args[0]);
	frame->tag = run_delay();
}

/* For a wait that is in no call to alloc_iova() or free_iova(). */
__noinline int count_other_wait(__u64 lock, __u64 ns)
{
	struct domain *domain = domain_numbered(number_of_domain_at(lock));
	__u64 *address;

	if (domain) {
		count_in(&domain->free_stats, other_wait_ns, ns);
		return 0;
	}
	address = bpf_map_lookup_elem(&queue_locks, &lock);
	domain = address ? domain_numbered(number_of_domain_at(*address)) :
			   NULL;
	if (domain)
		count_in(&domain->free_stats, queue_wait_ns, ns);
	return 0;
}

/* Every allocator's domain starts with its lock, so the two have one address. */
static __always_inline void wait_returned(struct call *call, int which)
{
	__u64 lock = call->counted.args[0];
	struct frame *outer;

	/* On PREEMPT_RT one slow path can be inside another. */
	if (!call->matched || frame_around(call->sp, LEVEL_LOCK))
		return;
	outer = frame_around(call->sp, LEVEL_IOVA_TREE);
	/* Preemption during the wait is part of the wait, and must not come off twice. */
	if (outer)
		outer->tag += run_delay() - call->tag;
	if (outer && outer->args[ARG_DOMAIN] == lock) {
		outer->wait_ns += call->counted.ns;
	} else {
		/* A wait for another lock, such as the slab's, is left out as preemption is. */
		if (outer)
			outer->tag -= call->counted.ns / RUN_DELAY_UNIT_NS;
		if (shared.running)
			count_other_wait(lock, call->counted.ns);
	}
	outer = frame_around(call->sp, LEVEL_FLUSH_TIMER);
	if (outer && outer->args[ARG_DOMAIN] == lock)
		outer->wait_ns += call->counted.ns;
}

CALL_PROGRAMS(wait, LEVEL_LOCK, 1, READS_RESULT, wait_entered, wait_returned, 0)

/* On fq_flush_timeout(), which frees what a lazy domain's queues have collected. */
static __always_inline void timer_entered(const struct entry *entry,
					  struct frame *frame, int which)
{
	frame->args[ARG_DOMAIN] = domain_in_cookie(
		address_of((void *)entry->args[0]) -
		bpf_core_field_offset(struct iommu_dma_cookie, fq_timer));
}

static __always_inline void timer_returned(struct call *call, int which)
{
	struct domain *domain = domain_numbered(
		number_of_domain_at(call->counted.args[ARG_DOMAIN]));
	struct free_stats *stats;

	if (!domain || !call->matched || !shared.running)
		return;
	stats = &domain->free_stats;
	count_in(stats, timer_runs, 1);
	count_in(stats, timer_ns, call->counted.ns);
	count_in(stats, timer_wait_ns, call->counted.wait_ns);
	raise_to(&stats->longest_timer_ns, call->counted.ns);
}

CALL_PROGRAMS(timer, LEVEL_FLUSH_TIMER, 1, IGNORES_RESULT, timer_entered,
	      timer_returned, 0)
