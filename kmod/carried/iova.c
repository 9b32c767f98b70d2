// SPDX-License-Identifier: GPL-2.0-only
/* The source's drivers/iommu/iova.c. */

#include "kmod/carried/embed.h"
#include "kmod/iova/rbtree_hooks.h"
#include "kmod/lock_time.h"

MS_PROBED typeof(alloc_iova) alloc_iova;
MS_PROBED typeof(alloc_iova_fast) alloc_iova_fast;
MS_PROBED typeof(free_iova) free_iova;

/* The kernel's own iova.c has CPUHP_IOMMU_IOVA_DEAD, so this copy takes a dynamic state. */
static enum cpuhp_state dead_state;

static int setup_dead_state(int (*teardown)(unsigned int cpu,
					    struct hlist_node *node))
{
	int state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN,
					    "maplescope/" MS_ENGINE_NAME
					    ":dead",
					    NULL, teardown);

	dead_state = state;
	return min(state, 0);
}

static struct kmem_cache *create_cache(const char *name, unsigned int size,
				       unsigned int align, slab_flags_t flags)
{
	return kmem_cache_create(name, size, align, flags | SLAB_NO_MERGE,
				 NULL);
}

#undef kmem_cache_create
#define kmem_cache_create(name, size, align, flags, ctor) \
	create_cache(MS_ENGINE_NAME "_" name, size, align, flags)
#define cpuhp_setup_state_multi(state, name, startup, teardown) \
	setup_dead_state(teardown)
#define CPUHP_IOMMU_IOVA_DEAD dead_state
#define kmemleak_transient_leak(object) ((void)0)

/* modules.sh has made its calls to those three go through rbtree_hooks.h. */
#include "source/iova.c"
