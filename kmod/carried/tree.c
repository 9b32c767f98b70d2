// SPDX-License-Identifier: GPL-2.0-only
/* The source's lib/maple_tree.c, with its store paths out of line. */

#include "kmod/carried/embed.h"
#include "kmod/carried/nodes.h"
#include "kmod/engine/hooks.h"

static __always_inline void free_node(void *node)
{
	if (node)
		this_cpu_inc(ms_nodes_freed);
	kfree(node);
}

static __always_inline void free_node_later(struct maple_node *node)
{
	this_cpu_inc(ms_nodes_freed);
	kfree_rcu(node, rcu);
}

static __always_inline void free_nodes(size_t count, void **nodes)
{
	this_cpu_add(ms_nodes_freed, count);
	kmem_cache_free_bulk(ms_node_cache, count, nodes);
}

/* The cache is made in nodes.c. This only lets maple_tree_init() compile. */
struct unused_cache_args {
	unsigned int align, sheaf_capacity;
};

#define kmem_cache_args unused_cache_args

#undef kfree_rcu
#undef kmem_cache_alloc
#undef kmem_cache_alloc_bulk
#undef kmem_cache_alloc_from_sheaf
#undef kmem_cache_create

#define kfree(node) free_node(node)
#define kfree_rcu(node, field) free_node_later(node)
#define kmem_cache_free(cache, node) free_node(node)
#define kmem_cache_free_bulk(cache, count, nodes) free_nodes(count, nodes)
#define kmem_cache_alloc(cache, gfp) ms_node_alloc(gfp)
#define kmem_cache_alloc_bulk(cache, gfp, count, nodes) \
	ms_node_alloc_bulk(gfp, count, nodes)
#define kmem_cache_create(...) ms_node_cache
#define kmem_cache_shrink(cache) kmem_cache_shrink(ms_node_cache)

#define kmem_cache_prefill_sheaf(cache, gfp, count) ms_sheaf_get(gfp, count)
#define kmem_cache_refill_sheaf(cache, gfp, sheaf, count) \
	ms_sheaf_refill(gfp, sheaf, count)
#define kmem_cache_alloc_from_sheaf(cache, gfp, sheaf) ms_sheaf_take(sheaf)
#define kmem_cache_sheaf_size(sheaf) ms_sheaf_size(sheaf)
#define kmem_cache_return_sheaf(cache, gfp, sheaf) ms_sheaf_put(sheaf)

/* carry.sh has renamed the source's own ms_dispatch(). This one, below, wraps it. */
static noinline notrace void mas_wr_store_entry(struct ma_wr_state *wr_mas);

#include "source/maple_tree.c"

/* The one path that has no function in the source. */
static MS_PROBED void MS_OWN(mas_wr_exact_fit)(struct ma_wr_state *wr_mas)
{
	if (wr_mas->mas->store_type == wr_exact_fit)
		ms_dispatch(wr_mas);
}

/*
 * Whether "carry --without" sends this store to the node store instead. Both kinds
 * happen only outside RCU mode, where a node store needs no new node.
 */
static __always_inline bool is_switched_off(const struct ma_wr_state *wr_mas)
{
	const struct ma_state *mas = wr_mas->mas;

	if (IS_ENABLED(MS_WITHOUT_MIDDLE_APPEND) &&
	    mas->store_type == wr_append)
		return mas->index != wr_mas->r_min &&
		       mas->last != wr_mas->r_max;
	if (IS_ENABLED(MS_WITHOUT_TWO_PIVOTS) &&
	    mas->store_type == wr_slot_store)
		return wr_mas->offset_end - mas->offset != 1;
	return false;
}

static __always_inline void take_path(struct ma_wr_state *wr_mas)
{
	if (wr_mas->mas->store_type == wr_exact_fit)
		MS_OWN(mas_wr_exact_fit)(wr_mas);
	else
		ms_dispatch(wr_mas);
}

static noinline notrace void ms_hook_store(struct ma_wr_state *wr_mas)
{
	enum path_kind path = ms_path_of(wr_mas->mas->store_type);

	MS_BETWEEN_HOOKS(store, path, (take_path(wr_mas), 0), wr_mas, 0, 0);
}

static noinline notrace void mas_wr_store_entry(struct ma_wr_state *wr_mas)
{
	if (is_switched_off(wr_mas))
		wr_mas->mas->store_type = wr_node_store;
	if (ms_is_hooked(store))
		ms_hook_store(wr_mas);
	else
		take_path(wr_mas);
}
