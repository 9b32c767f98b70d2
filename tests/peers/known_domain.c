// SPDX-License-Identifier: GPL-2.0-only
/*
 * Does things to the running kernel's IOVA domains whose outcome it knows itself.
 * Its files are in /sys/module/known_domain/parameters:
 *
 *   echo N >take	N more pages of its own domain, one at a time, through the cache
 *   echo N >give	gives the last N back, the same way
 *   echo WHO >block	makes WHO wait for a lock that another CPU holds; see waiters[]
 *   cat blocked_ns	how long that took, by its own clock
 */

#include <linux/delay.h>
#include <linux/dma-mapping.h>
#include <linux/iommu.h>
#include <linux/iova.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/version.h>
#include <linux/workqueue.h>

#define MAX_TAKEN 8192
#define LIMIT_PFN (1UL << 30)
/* Too many for the cache, so that a free takes the domain's lock. */
#define UNCACHED_ORDER 6
#define UNCACHED_SIZE (PAGE_SIZE << UNCACHED_ORDER)
#define HOLD_MS 500

/* How dma-iommu.c's private struct iommu_dma_cookie starts. */
struct cookie_start {
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 15, 0)
	int type;
	struct iova_domain domain;
#else
	struct iova_domain domain;
	struct list_head msi_pages;
#endif
	spinlock_t __percpu *queue_locks; /* a flush queue starts with its lock */
};

static struct iova_domain domain;
static unsigned long taken[MAX_TAKEN], nr_taken;
static unsigned long blocked_ns;
module_param(blocked_ns, ulong, 0444);

static int set_take(const char *text, const struct kernel_param *param)
{
	unsigned long count;

	if (kstrtoul(text, 0, &count) || count > MAX_TAKEN - nr_taken)
		return -EINVAL;
	for (; count; count--, nr_taken++) {
		taken[nr_taken] = alloc_iova_fast(&domain, 1, LIMIT_PFN, true);
		if (!taken[nr_taken])
			return -ENOMEM;
	}
	return 0;
}

static int set_give(const char *text, const struct kernel_param *param)
{
	unsigned long count;

	if (kstrtoul(text, 0, &count) || count > nr_taken)
		return -EINVAL;
	while (count--)
		free_iova_fast(&domain, taken[--nr_taken], 1);
	return 0;
}

static spinlock_t *held_lock;
static bool holding;

static void hold_lock(struct work_struct *work)
{
	guard(spinlock_irqsave)(held_lock);
	WRITE_ONCE(holding, true);
	mdelay(HOLD_MS);
	WRITE_ONCE(holding, false);
}

static DECLARE_WORK(holder, hold_lock);

/* Returns once CPU 1 has the lock. The caller is on CPU 0. */
static u64 have_held(void *lock)
{
	held_lock = lock;
	schedule_work_on(1, &holder);
	while (!READ_ONCE(holding))
		cpu_relax();
	return ktime_get_ns();
}

static long block_free(void *unused)
{
	struct iova *range = alloc_iova(&domain, 1, LIMIT_PFN, true);
	u64 start;

	if (!range)
		return -ENOMEM;
	start = have_held(&domain);
	free_iova(&domain, range->pfn_lo);
	blocked_ns = ktime_get_ns() - start;
	return 0;
}

static long block_lookup(void *unused)
{
	u64 start = have_held(&domain);

	find_iova(&domain, 1);
	blocked_ns = ktime_get_ns() - start;
	return 0;
}

/* A timer that runs on this CPU shows as a leap of the clock. */
static u64 longest_interruption(void)
{
	u64 longest = 0, last = ktime_get_ns();
	bool more;

	do {
		u64 now;

		more = READ_ONCE(holding);
		cpu_relax();
		now = ktime_get_ns();
		longest = max(longest, now - last);
		last = now;
	} while (more);
	return longest;
}

/* Unmaps a buffer of the NVMe drive, which is in lazy mode. */
static long block_flush_queue(void *blocks_timer)
{
	struct pci_dev *pci = pci_get_class(PCI_CLASS_STORAGE_EXPRESS, NULL);
	struct iommu_domain *iommu = pci ? iommu_get_domain_for_dev(&pci->dev) :
					   NULL;
	struct page *pages = alloc_pages(GFP_KERNEL, UNCACHED_ORDER);
	dma_addr_t address = DMA_MAPPING_ERROR;

	if (pages && iommu && iommu->type == IOMMU_DOMAIN_DMA_FQ)
		address = dma_map_page(&pci->dev, pages, 0, UNCACHED_SIZE,
				       DMA_TO_DEVICE);
	if (address != DMA_MAPPING_ERROR) {
		struct cookie_start *cookie = (void *)iommu->iova_cookie;
		u64 start = have_held(
			blocks_timer ? (void *)&cookie->domain :
				       per_cpu_ptr(cookie->queue_locks, 0));

		dma_unmap_page(&pci->dev, address, UNCACHED_SIZE,
			       DMA_TO_DEVICE);
		blocked_ns = blocks_timer ? longest_interruption() :
					    ktime_get_ns() - start;
	}
	if (pages)
		__free_pages(pages, UNCACHED_ORDER);
	pci_dev_put(pci);
	return address == DMA_MAPPING_ERROR ? -ENODEV : 0;
}

static const struct {
	const char *name;
	long (*block)(void *argument);
	void *argument;
} waiters[] = {
	{ "free", block_free },
	{ "lookup", block_lookup },
	/* For the domain's lock, and for the queue's own. */
	{ "timer", block_flush_queue, (void *)true },
	{ "unmap", block_flush_queue, (void *)false },
};

static int set_block(const char *text, const struct kernel_param *param)
{
	for (int i = 0; i < ARRAY_SIZE(waiters) && cpu_online(1); i++) {
		int error;

		if (!sysfs_streq(text, waiters[i].name))
			continue;
		error = work_on_cpu(0, waiters[i].block, waiters[i].argument);
		flush_work(&holder);
		return error;
	}
	return -EINVAL;
}

module_param_call(take, set_take, NULL, NULL, 0200);
module_param_call(give, set_give, NULL, NULL, 0200);
module_param_call(block, set_block, NULL, NULL, 0200);

static int __init known_domain_init(void)
{
	int error = iova_cache_get();

	if (error)
		return error;
	init_iova_domain(&domain, PAGE_SIZE, 1);
	error = iova_domain_init_rcaches(&domain);
	if (error)
		iova_cache_put();
	return error;
}

static void __exit known_domain_exit(void)
{
	put_iova_domain(&domain);
	iova_cache_put();
}

module_init(known_domain_init);
module_exit(known_domain_exit);
MODULE_DESCRIPTION("IOVA domains whose state is known");
MODULE_LICENSE("GPL");
