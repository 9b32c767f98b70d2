/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SHIM_NODES_H
#define SHIM_NODES_H

/* Stands in for the slab allocator and for RCU's callbacks. It never fails. */

#include "shim/kernel.h"

typedef unsigned int gfp_t;
#define __GFP_DIRECT_RECLAIM 1U
#define __GFP_ZERO 2U
#define __GFP_NOWARN 4U
#define __GFP_NOFAIL 8U
#define __GFP_ACCOUNT 16U
#define __GFP_HIGH 32U
#define GFP_KERNEL __GFP_DIRECT_RECLAIM
#define GFP_NOWAIT __GFP_NOWARN
#define GFP_ATOMIC __GFP_HIGH
#define gfpflags_allow_blocking(gfp) (!!((gfp)&__GFP_DIRECT_RECLAIM))
#define SLAB_PANIC 0

struct kmem_cache;
struct slab_sheaf;

struct kmem_cache_args {
	unsigned int align, sheaf_capacity;
};

/* There is one cache, which nodes_start() makes. */
#define kmem_cache_create(...) NULL
#define kmem_cache_shrink(cache) ((void)0)

void *kmem_cache_alloc(struct kmem_cache *cache, gfp_t gfp);
#define kmem_cache_zalloc(cache, gfp) \
	kmem_cache_alloc(cache, (gfp) | __GFP_ZERO)
/* Returns @count, which also suits the sources that expect a truth value. */
int kmem_cache_alloc_bulk(struct kmem_cache *cache, gfp_t gfp, size_t count,
			  void **nodes);
void kfree(const void *node);
#define kmem_cache_free(cache, node) kfree(node)
void kmem_cache_free_bulk(struct kmem_cache *cache, size_t count, void **nodes);

/* A sheaf is only a promise of so many nodes, which costs as little as a real one. */
struct slab_sheaf *kmem_cache_prefill_sheaf(struct kmem_cache *cache, gfp_t gfp,
					    unsigned int count);
int kmem_cache_refill_sheaf(struct kmem_cache *cache, gfp_t gfp,
			    struct slab_sheaf **sheaf, unsigned int count);
void *kmem_cache_alloc_from_sheaf(struct kmem_cache *cache, gfp_t gfp,
				  struct slab_sheaf *sheaf);
unsigned int kmem_cache_sheaf_size(struct slab_sheaf *sheaf);
void kmem_cache_return_sheaf(struct kmem_cache *cache, gfp_t gfp,
			     struct slab_sheaf *sheaf);

void call_rcu(struct rcu_head *head, void (*callback)(struct rcu_head *head));
void free_node_of_head(struct rcu_head *head);
#define kfree_rcu(node, member) call_rcu(&(node)->member, free_node_of_head)
/* Runs the callbacks, as if a grace period had passed. */
void rcu_barrier(void);

struct node_counts {
	uint64_t allocated, live;
	uint64_t most_live;
};

extern struct node_counts node_counts;

/* Makes room for @limit nodes. With @prefault, no page fault is left to be timed. */
void nodes_start(size_t node_size, size_t limit, bool prefault);
/* Forgets every node, so that the next are handed out as the first were. */
void nodes_reset(void);

#endif
