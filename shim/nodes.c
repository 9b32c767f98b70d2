// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/mman.h>

#include "shim/nodes.h"

#ifdef CONFIG_DEBUG_MAPLE_TREE
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

struct slab_sheaf {
	struct slab_sheaf *next_free;
	unsigned int promised;
};

struct node_counts node_counts;

static char *arena, *first_unused, *arena_end;
static size_t node_bytes;
/* Outside the nodes, so that a stray write to a free one cannot derail us. */
static void **free_nodes;
static size_t nr_free;
static struct slab_sheaf *free_sheaves;
static struct rcu_head *waiting;

static void *map_memory(size_t bytes, bool prefault)
{
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS |
				    (prefault ? MAP_POPULATE : MAP_NORESERVE),
			    -1, 0);

	if (memory == MAP_FAILED)
		shim_fault("a lack of memory on this machine", NULL, 0);
	return memory;
}

void nodes_start(size_t node_size, size_t limit, bool prefault)
{
	node_bytes = node_size;
	arena = map_memory(limit * node_size, prefault);
	arena_end = arena + limit * node_size;
	free_nodes = map_memory(limit * sizeof(void *), prefault);
	nodes_reset();
}

void nodes_reset(void)
{
	first_unused = arena;
	nr_free = 0;
	node_counts = (struct node_counts){};
}

void *kmem_cache_alloc(struct kmem_cache *cache, gfp_t gfp)
{
	void *node;

	if (likely(nr_free)) {
		node = free_nodes[--nr_free];
	} else {
		if (first_unused == arena_end)
			shim_fault("allocating nodes without end", NULL, 0);
		node = first_unused;
		first_unused += node_bytes;
		node_counts.most_live++;
	}
	ASAN_UNPOISON_MEMORY_REGION(node, node_bytes);
	node_counts.allocated++;
	node_counts.live++;
	return gfp & __GFP_ZERO ? memset(node, 0, node_bytes) : node;
}

int kmem_cache_alloc_bulk(struct kmem_cache *cache, gfp_t gfp, size_t count,
			  void **nodes)
{
	for (size_t i = 0; i < count; i++)
		nodes[i] = kmem_cache_alloc(cache, gfp);
	return (int)count;
}

void kfree(const void *node)
{
	if (!node)
		return;
	if (unlikely((const char *)node < arena ||
		     (const char *)node >= first_unused || !node_counts.live))
		shim_fault("freeing what is not a live node", NULL, 0);
#ifdef CONFIG_DEBUG_MAPLE_TREE
	if (__asan_address_is_poisoned(node))
		shim_fault("freeing a node twice", NULL, 0);
#endif
	ASAN_POISON_MEMORY_REGION(node, node_bytes);
	node_counts.live--;
	free_nodes[nr_free++] = (void *)node;
}

void kmem_cache_free_bulk(struct kmem_cache *cache, size_t count, void **nodes)
{
	/* The array may lie in one of the nodes, which is then poisoned. */
	void *copies[count + 1];

	memcpy(copies, nodes, count * sizeof(*nodes));
	for (size_t i = 0; i < count; i++)
		kfree(copies[i]);
}

struct slab_sheaf *kmem_cache_prefill_sheaf(struct kmem_cache *cache, gfp_t gfp,
					    unsigned int count)
{
	struct slab_sheaf *sheaf = free_sheaves ?: calloc(1, sizeof(*sheaf));

	if (sheaf) {
		free_sheaves = sheaf->next_free;
		sheaf->promised = count;
	}
	return sheaf;
}

int kmem_cache_refill_sheaf(struct kmem_cache *cache, gfp_t gfp,
			    struct slab_sheaf **sheaf, unsigned int count)
{
	(*sheaf)->promised = max((*sheaf)->promised, count);
	return 0;
}

/* A real sheaf often has nodes to spare, which would hide a request for too few. */
void *kmem_cache_alloc_from_sheaf(struct kmem_cache *cache, gfp_t gfp,
				  struct slab_sheaf *sheaf)
{
	if (unlikely(!sheaf->promised))
		shim_fault("using more nodes than it preallocated", NULL, 0);
	sheaf->promised--;
	return kmem_cache_alloc(cache, gfp);
}

unsigned int kmem_cache_sheaf_size(struct slab_sheaf *sheaf)
{
	return sheaf->promised;
}

void kmem_cache_return_sheaf(struct kmem_cache *cache, gfp_t gfp,
			     struct slab_sheaf *sheaf)
{
	sheaf->next_free = free_sheaves;
	free_sheaves = sheaf;
}

void call_rcu(struct rcu_head *head, void (*callback)(struct rcu_head *head))
{
	head->func = callback;
	head->next = waiting;
	waiting = head;
}

/* Nodes are aligned to their size. */
void free_node_of_head(struct rcu_head *head)
{
	kfree((void *)((uintptr_t)head & -node_bytes));
}

void rcu_barrier(void)
{
	while (waiting) {
		struct rcu_head *head = waiting;

		waiting = head->next;
		head->func(head);
	}
}
