/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SHIM_IOVA_KERNEL_H
#define SHIM_IOVA_KERNEL_H

/* What the IOVA allocators and lib/rbtree.c need of the kernel, beyond shim/kernel.h. */

#include <stdlib.h>

#include "shim/nodes.h"

typedef uint64_t dma_addr_t;

/* The largest that any machine has, so that every captured granule is allowed. */
#define PAGE_SIZE 65536UL
#define HZ 1000
#define U32_MAX UINT32_MAX
#define U64_MAX UINT64_MAX
#define IS_REACHABLE(option) 1
#define KERNEL_VERSION(major, minor, patch) 1
#define LINUX_VERSION_CODE 0

/* Annotations */
#define __percpu
#define ____cacheline_aligned_in_smp
#define MODULE_AUTHOR(text)
#define MODULE_DESCRIPTION(text)
#define MODULE_LICENSE(text)
#define kmemleak_transient_leak(object) ((void)0)

/* Small helpers */
#define ALIGN(number, to) (((number) + (to)-1) & -(to))
#define ALIGN_DOWN(number, to) ((number) & -(to))
#define __ffs(word) ((unsigned long)__builtin_ctzl(word))
#define __fls(word) (63UL - __builtin_clzl(word))
#define is_power_of_2(number) (__builtin_popcountl(number) == 1)
#define check_add_overflow __builtin_add_overflow
#define check_sub_overflow __builtin_sub_overflow
#define max3(a, b, c) max(max(a, b), c)
#define min3(a, b, c) min(min(a, b), c)
#define ERR_PTR(error) ((void *)(long)(error))

static inline size_t size_add(size_t a, size_t b)
{
	return a + b < a ? SIZE_MAX : a + b;
}

static inline unsigned int fls_long(unsigned long word)
{
	return word ? __fls(word) + 1 : 0;
}

static inline unsigned int order_base_2(unsigned long number)
{
	return number > 1 ? fls_long(number - 1) : 0;
}

#define roundup_pow_of_two(number) (1UL << order_base_2(number))
#define rounddown_pow_of_two(number) (1UL << __fls(number))

/* Locks do nothing. */
#define DEFINE_MUTEX(name) int name
#define mutex_lock(lock) ((void)(lock))
#define mutex_unlock(lock) ((void)(lock))
#define assert_spin_locked(lock) ((void)0)
#define guard(kind) (void)
#define in_task() true

/* One thread plays every CPU's calls, and says whose turn it is. */
extern unsigned int shim_nr_cpus, shim_cpu;
#define num_online_cpus() shim_nr_cpus
#define for_each_possible_cpu(cpu) \
	for ((cpu) = 0; (cpu) < shim_nr_cpus; (cpu)++)
#define for_each_online_cpu for_each_possible_cpu
#define cache_line_size() 64
#define __alloc_percpu(size, align) calloc(shim_nr_cpus, size)
#define alloc_percpu(type) __alloc_percpu(sizeof(type), 0)
#define free_percpu free
#define per_cpu_ptr(pointer, cpu) ((pointer) + (cpu))
#define raw_cpu_ptr(pointer) per_cpu_ptr(pointer, shim_cpu)
#define this_cpu_ptr raw_cpu_ptr

/* No CPU goes offline. */
struct hlist_node {
	struct hlist_node *next, **pprev;
};
#define hlist_entry_safe container_of
#define cpuhp_setup_state_multi(state, name, startup, teardown) \
	((void)(teardown), 0)
#define cpuhp_remove_multi_state(state) ((void)0)
#define cpuhp_state_add_instance_nocalls(state, node) 0
#define cpuhp_state_remove_instance_nocalls(state, node) ((void)0)

/* A capture has no times, so delayed work never becomes due. */
struct work_struct {
	int unused;
};
struct delayed_work {
	struct work_struct work;
};
#define INIT_DELAYED_WORK(work, function) ((void)(function))
#define schedule_delayed_work(work, delay) ((void)0)
#define cancel_delayed_work_sync(work) ((void)0)

/* The names in shim/nodes.h stay with lib/maple_tree.c, which is compiled apart. */
#undef kmem_cache_create
#undef kmem_cache_free
#undef kmem_cache_zalloc
#define SLAB_HWCACHE_ALIGN 1
#define kmem_cache_create(name, size, align, flags, constructor) \
	slab_create((flags)&SLAB_HWCACHE_ALIGN ?                 \
			    ALIGN(size, cache_line_size()) :     \
			    (size))
#define kmem_cache_destroy(cache) ((void)0)
#define kmem_cache_alloc(cache, gfp) slab_alloc(cache, false)
#define kmem_cache_zalloc(cache, gfp) slab_alloc(cache, true)
#define kmem_cache_free slab_free
#define kmalloc(size, gfp) malloc(size)
#define kzalloc(size, gfp) calloc(1, size)
#define kcalloc(count, size, gfp) calloc(count, size)
#define kzalloc_obj(object, ...) calloc(1, sizeof(object))
#define kzalloc_objs(object, count, ...) calloc(count, sizeof(object))
#define kfree free

struct kmem_cache *slab_create(size_t size);
void *slab_alloc(struct kmem_cache *cache, bool zeroed);
void slab_free(struct kmem_cache *cache, void *object);
/* Forgets every object, so that the next are handed out as the first were. */
void slabs_reset(void);

#endif
