// SPDX-License-Identifier: GPL-2.0-only
/*
 * What happens to an IOVA domain outside the calls that are timed: whose it is,
 * what goes into its cache, and what it holds at its end.
 */

#include "bpf/calls.h"
#include "bpf/devices.h"

/* All that bpf_loop() allows: for about four million ranges. */
#define MOST_STEPS_AT_END (1 << 23)

/* On any function of the DMA layer that takes the device first. */
SEC("kprobe")
int BPF_KPROBE(name_domain, struct device *dev)
{
	__u64 cookie = (__u64)BPF_CORE_READ(dev, iommu_group, default_domain,
					    iova_cookie);
	__u64 domain = domain_in_cookie(cookie);
	struct device_name name = {};

	if (!cookie || bpf_map_lookup_elem(&devices, &domain))
		return 0;
	bpf_probe_read_kernel_str(name.device, sizeof(name.device),
				  BPF_CORE_READ(dev, kobj.name));
	bpf_probe_read_kernel_str(name.driver, sizeof(name.driver),
				  BPF_CORE_READ(dev, driver, name));
	if (!bpf_map_update_elem(&devices, &domain, &name, BPF_NOEXIST))
		list_queue_locks(domain, true);
	return 0;
}

/* At the start of free_iova_fast(). */
static __always_inline void free_to_cache(__u64 address, __u64 pfn, __u64 pages)
{
	__u32 number = number_of_domain_at(address);
	struct domain *domain = domain_numbered(number);
	__u64 order = size_class_of(pages);

	if (!domain)
		return;
	count_in(domain, calls, 1);
	release_range(domain, number, pfn);
	barrier_var(order);
	if (!shared.running || order >= NR_CACHED_CLASSES)
		return;
	count_in(&domain->cache[order], frees, 1);
	mark_caching_cpu(domain, bpf_get_smp_processor_id());
}

/* At the start of __free_iova(). */
static __always_inline void free_entry(__u64 address, __u64 entry, __u64 unused)
{
	__u32 number = number_of_domain_at(address);
	struct domain *domain = domain_numbered(number);

	if (!domain)
		return;
	count_in(domain, calls, 1);
	domain->changed_ns = bpf_ktime_get_ns();
	release_range(domain, number,
		      read_word(entry + domain->layout.tree.pfn_lo));
}

/* Returns whether it could. Our allocators count their own. */
static __always_inline bool count_ranges(struct domain *domain, __u64 *ranges)
{
	__u32 offset = domain->layout.tree.nr_ranges;

	if (offset) {
		*ranges = read_word(domain->address + offset);
		return true;
	}
	if (!walk_ranges(domain, 1, HIGHEST_PFN, false, MOST_STEPS_AT_END))
		return false;
	*ranges = domain->walk.ranges;
	return true;
}

/* Reads what the domain holds now, and its device's name. */
__noinline int take_census(struct domain *domain)
{
	__u64 address, calls, cached, ranges = 0;
	struct device_name *name;
	enum reading reading;
	bool counted;

	if (!domain)
		return 0;
	/* On 6.1 a key may not lie in what a function is passed. */
	address = domain->address;
	name = bpf_map_lookup_elem(&devices, &address);
	if (name)
		bpf_probe_read_kernel(&domain->name, sizeof(*name), name);
	if (__sync_val_compare_and_swap(&domain->busy, 0, 1))
		return 0;
	calls = domain->calls;
	cached = count_cached(domain);
	counted = count_ranges(domain, &ranges);
	/* No probe sees a cache give ranges back. */
	reading = cached == count_cached(domain) && calls == domain->calls ?
			  READING_EXACT :
			  READING_ROUGH;
	/* If it was freed meanwhile, all this may be another's memory. */
	if (!domain->freed) {
		domain->ranges = ranges;
		domain->ranges_reading = counted ? reading : READING_NONE;
		for (int order = 0; order < NR_CACHED_CLASSES; order++)
			domain->cache[order].at_end = domain->cached[order];
		if (domain->layout.cache.magazine_size)
			domain->cache_reading = reading;
	}
	release(&domain->busy);
	return 0;
}

/* At the start of put_iova_domain(). The next domain at this address is another. */
static __always_inline void end_domain(__u64 address, __u64 unused,
				       __u64 unused_too)
{
	struct domain *domain = domain_numbered(number_of_domain_at(address));

	if (domain) {
		take_census(domain);
		domain->freed = true;
		bpf_map_delete_elem(&domain_numbers, &address);
	}
	if (bpf_core_type_exists(struct iommu_dma_cookie) &&
	    !bpf_map_delete_elem(&devices, &address))
		list_queue_locks(address, false);
}

/* The two programs that call @started() with a function's first three arguments. */
#define MARK_PROGRAMS(started, nr_args)                                 \
	SEC("fentry")                                                   \
	int fentry_##started(__u64 *ctx)                                \
	{                                                               \
		started(address_of((void *)ctx[0]),                     \
			(nr_args) > 1 ? address_of((void *)ctx[1]) : 0, \
			(nr_args) > 2 ? ctx[2] : 0);                    \
		return 0;                                               \
	}                                                               \
	SEC("kprobe")                                                   \
	int kprobe_##started(struct pt_regs *regs)                      \
	{                                                               \
		started(PT_REGS_PARM1(regs), PT_REGS_PARM2(regs),       \
			PT_REGS_PARM3(regs));                           \
		return 0;                                               \
	}

MARK_PROGRAMS(free_to_cache, 3)
MARK_PROGRAMS(free_entry, 2)
MARK_PROGRAMS(end_domain, 1)

/* The loader runs this when the recording stops, for each domain that is not freed. */
SEC("syscall")
int census_at_stop(__u32 *number)
{
	return take_census(domain_numbered(*number));
}
