// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two things about IOVA domains that their own functions do not tell: how long a
 * call waited for the lock, and whose domain it is.
 */

#include "bpf/calls.h"

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_DOMAINS);
	__type(key, __u64);
	__type(value, struct device_name);
} devices SEC(".maps");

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

/* Every allocator's domain starts with its lock, so the two have one address. */
static __always_inline void wait_returned(struct call *call, int which)
{
	struct frame *outer = frame_around(call->sp, LEVEL_IOVA_TREE);

	/* On PREEMPT_RT one slow path can be inside another. */
	if (outer && call->matched &&
	    outer->args[ARG_DOMAIN] == call->counted.args[0] &&
	    !frame_around(call->sp, LEVEL_LOCK)) {
		outer->wait_ns += call->counted.ns;
		outer->tag += run_delay() - call->tag;
	}
}

CALL_PROGRAMS(wait, LEVEL_LOCK, 1, READS_RESULT, wait_entered, wait_returned, 0)

/* On any function of the DMA layer that takes the device first. */
SEC("kprobe")
int BPF_KPROBE(name_domain, struct device *dev)
{
	__u64 cookie = (__u64)BPF_CORE_READ(dev, iommu_group, default_domain,
					    iova_cookie);
	__u64 domain =
		cookie + bpf_core_field_offset(struct iommu_dma_cookie, iovad);
	struct device_name name = {};

	if (!cookie || bpf_map_lookup_elem(&devices, &domain))
		return 0;
	bpf_probe_read_kernel_str(name.device, sizeof(name.device),
				  BPF_CORE_READ(dev, kobj.name));
	bpf_probe_read_kernel_str(name.driver, sizeof(name.driver),
				  BPF_CORE_READ(dev, driver, name));
	bpf_map_update_elem(&devices, &domain, &name, BPF_NOEXIST);
	return 0;
}
