// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bug.h>
#include <linux/cpumask.h>
#include <linux/minmax.h>
#include <linux/overflow.h>
#include <linux/rcupdate.h>

#include "kmod/carried/nodes.h"
#include "kmod/engine/this_engine.h"
#include "kmod/faults.h"

#define SHEAF_CAPACITY 32U

/* Sheaves are not exported. Like the kernel's, a CPU's spare one stays filled. */
struct ms_sheaf {
	unsigned int size, capacity;
	void *nodes[];
};

struct kmem_cache *ms_node_cache;
DEFINE_PER_CPU(unsigned long, ms_nodes_freed);
static DEFINE_PER_CPU(unsigned long, nodes_taken);
static DEFINE_PER_CPU(struct ms_sheaf *, spare_sheaf);

static unsigned long sum_of(unsigned long __percpu *counter)
{
	unsigned long sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += *per_cpu_ptr(counter, cpu);
	return sum;
}

unsigned long ms_nodes_allocated(void)
{
	return sum_of(&nodes_taken);
}

long ms_live_nodes(void)
{
	/* A tree in RCU mode is freed by a callback. */
	rcu_barrier();
	return (long)(sum_of(&nodes_taken) - sum_of(&ms_nodes_freed));
}

void *ms_node_alloc(gfp_t gfp)
{
	void *node = ms_should_fail(gfp) ? NULL :
					   kmem_cache_alloc(ms_node_cache, gfp);

	if (node)
		this_cpu_inc(nodes_taken);
	return node;
}

int ms_node_alloc_bulk(gfp_t gfp, size_t count, void **nodes)
{
	if (ms_should_fail(gfp) ||
	    !kmem_cache_alloc_bulk(ms_node_cache, gfp, count, nodes))
		return 0;
	this_cpu_add(nodes_taken, count);
	return count;
}

static void sheaf_free(struct ms_sheaf *sheaf)
{
	if (sheaf && sheaf->size)
		kmem_cache_free_bulk(ms_node_cache, sheaf->size, sheaf->nodes);
	kfree(sheaf);
}

static struct ms_sheaf *sheaf_create(gfp_t gfp, unsigned int capacity)
{
	struct ms_sheaf *sheaf =
		kmalloc(struct_size(sheaf, nodes, capacity), gfp);

	if (sheaf)
		*sheaf = (struct ms_sheaf){ .capacity = capacity };
	return sheaf;
}

struct ms_sheaf *ms_sheaf_get(gfp_t gfp, unsigned int count)
{
	struct ms_sheaf *sheaf = NULL;

	if (ms_should_fail(gfp))
		return NULL;
	if (count <= SHEAF_CAPACITY)
		sheaf = this_cpu_xchg(spare_sheaf, NULL);
	if (!sheaf)
		sheaf = sheaf_create(gfp, max(count, SHEAF_CAPACITY));
	if (!sheaf || sheaf->size >= count)
		return sheaf;
	if (!kmem_cache_alloc_bulk(ms_node_cache, gfp,
				   sheaf->capacity - sheaf->size,
				   sheaf->nodes + sheaf->size)) {
		sheaf_free(sheaf);
		return NULL;
	}
	sheaf->size = sheaf->capacity;
	return sheaf;
}

int ms_sheaf_refill(gfp_t gfp, struct ms_sheaf **sheaf, unsigned int count)
{
	struct ms_sheaf *larger = ms_sheaf_get(gfp, count);

	if (!larger)
		return -ENOMEM;
	ms_sheaf_put(*sheaf);
	*sheaf = larger;
	return 0;
}

void *ms_sheaf_take(struct ms_sheaf *sheaf)
{
	if (WARN_ON_ONCE(!sheaf->size))
		return NULL;
	this_cpu_inc(nodes_taken);
	return sheaf->nodes[--sheaf->size];
}

unsigned int ms_sheaf_size(struct ms_sheaf *sheaf)
{
	return sheaf->size;
}

void ms_sheaf_put(struct ms_sheaf *sheaf)
{
	if (sheaf->capacity == SHEAF_CAPACITY)
		sheaf = this_cpu_xchg(spare_sheaf, sheaf);
	if (sheaf)
		sheaf_free(sheaf);
}

/* Unmerged, so that destroying it reports any leak. */
int ms_nodes_init(const char *name, size_t size)
{
	ms_node_cache =
		kmem_cache_create(name, size, size, SLAB_NO_MERGE, NULL);
	return ms_node_cache ? 0 : -ENOMEM;
}

void ms_nodes_exit(void)
{
	int cpu;

	rcu_barrier();
	for_each_possible_cpu(cpu)
		sheaf_free(per_cpu(spare_sheaf, cpu));
	kmem_cache_destroy(ms_node_cache);
}
