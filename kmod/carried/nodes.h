/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_CARRIED_NODES_H
#define KMOD_CARRIED_NODES_H

/* Stands between a carried maple tree and the slab allocator. */

#include <linux/percpu.h>
#include <linux/slab.h>

struct ms_sheaf;

extern struct kmem_cache *ms_node_cache;
DECLARE_PER_CPU(unsigned long, ms_nodes_freed);

int ms_nodes_init(const char *name, size_t size);
void ms_nodes_exit(void);

void *ms_node_alloc(gfp_t gfp);
/* All or none, and returns how many, whatever the running kernel's does. */
int ms_node_alloc_bulk(gfp_t gfp, size_t count, void **nodes);

struct ms_sheaf *ms_sheaf_get(gfp_t gfp, unsigned int count);
int ms_sheaf_refill(gfp_t gfp, struct ms_sheaf **sheaf, unsigned int count);
void *ms_sheaf_take(struct ms_sheaf *sheaf);
unsigned int ms_sheaf_size(struct ms_sheaf *sheaf);
void ms_sheaf_put(struct ms_sheaf *sheaf);

#endif
