// SPDX-License-Identifier: GPL-2.0-only
/* Stands in for the slab caches of an IOVA allocator's entries and magazines. */

#include <sys/mman.h>

#include "shim/iova/kernel.h"

/* Only what is used takes memory. */
#define ARENA_BYTES (16UL << 30)

struct kmem_cache {
	struct kmem_cache *next;
	size_t size;
	char *arena, *first_unused;
	void **first_free; /* each free object starts with the next one's address */
};

static struct kmem_cache *caches;

struct kmem_cache *slab_create(size_t size)
{
	struct kmem_cache *cache = calloc(1, sizeof(*cache));
	char *arena = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (!cache || arena == MAP_FAILED)
		shim_fault("a lack of memory on this machine", NULL, 0);
	*cache = (struct kmem_cache){ caches, ALIGN(size, sizeof(void *)),
				      arena, arena };
	caches = cache;
	return cache;
}

void *slab_alloc(struct kmem_cache *cache, bool zeroed)
{
	void *object = cache->first_free;

	if (likely(object)) {
		cache->first_free = *cache->first_free;
	} else {
		object = cache->first_unused;
		cache->first_unused += cache->size;
		if (cache->first_unused > cache->arena + ARENA_BYTES)
			shim_fault("allocating entries without end", NULL, 0);
	}
	return zeroed ? memset(object, 0, cache->size) : object;
}

void slab_free(struct kmem_cache *cache, void *object)
{
	if (unlikely((char *)object < cache->arena ||
		     (char *)object >= cache->first_unused))
		shim_fault("freeing what is not from that slab cache", NULL, 0);
	*(void **)object = cache->first_free;
	cache->first_free = object;
}

void slabs_reset(void)
{
	for (struct kmem_cache *cache = caches; cache; cache = cache->next) {
		cache->first_unused = cache->arena;
		cache->first_free = NULL;
	}
}
