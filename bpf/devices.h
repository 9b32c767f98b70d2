/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_DEVICES_H
#define BPF_DEVICES_H

/* What the DMA layer has around an IOVA domain: a device, and in lazy mode flush queues. */

#include "bpf/cache_count.h"

/* By the domain's address, since a device is seen before its domain's first call. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_DOMAINS);
	__type(key, __u64);
	__type(value, struct device_name);
} devices SEC(".maps");

/* From the address of a flush queue's lock to that of its domain. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_QUEUE_LOCKS);
	__type(key, __u64);
	__type(value, __u64);
} queue_locks SEC(".maps");

static __always_inline __u64 domain_in_cookie(__u64 cookie)
{
	return cookie + bpf_core_field_offset(struct iommu_dma_cookie, iovad);
}

struct queues {
	__u64 domain, first_lock;
	bool per_cpu, add;
};

static long list_queue_lock(__u32 cpu, struct queues *queues)
{
	__u64 lock = queues->per_cpu ? on_cpu(queues->first_lock, cpu) :
				       queues->first_lock;

	if (!queues->add)
		bpf_map_delete_elem(&queue_locks, &lock);
	else if (bpf_map_update_elem(&queue_locks, &lock, &queues->domain,
				     BPF_ANY))
		shared.queue_locks_lost = true;
	return false;
}

/* Adds the locks of a device's domain to queue_locks, or takes them out. */
static __always_inline void list_queue_locks(__u64 domain, bool add)
{
	struct iommu_dma_cookie *cookie =
		(void *)(domain - domain_in_cookie(0));
	struct iommu_dma_cookie___per_cpu *old_cookie = (void *)cookie;
	struct queues queues = { domain, .per_cpu = true, .add = add };
	void *queue;

	if (!bpf_core_type_exists(struct iova_fq) ||
	    !BPF_CORE_READ(cookie, fq_domain))
		return;
	if (bpf_core_field_exists(cookie->single_fq)) {
		queue = BPF_CORE_READ(cookie, single_fq);
		queues.per_cpu =
			BPF_CORE_READ(cookie, options.qt) !=
			bpf_core_enum_value(enum iommu_dma_queue_type,
					    IOMMU_DMA_OPTS_SINGLE_QUEUE);
	} else {
		queue = BPF_CORE_READ(old_cookie, fq);
	}
	queues.first_lock =
		(__u64)queue + bpf_core_field_offset(struct iova_fq, lock);
	bpf_loop(queues.per_cpu ? config.nr_cpus : 1, list_queue_lock, &queues,
		 0);
}

#endif
