/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_ENGINE_H
#define KMOD_ENGINE_H

/* One maple tree and its IOVA allocators, behind tables of operations. */

#include <linux/list.h>
#include <linux/module.h>

#include "kmod/allocator.h"
#include "kmod/keys.h"
#include "kmod/shape.h"
#include "kmod/uapi.h"

/*
 * Out of line, with the arguments that it declares, so that it can be probed.
 * Clang has no noipa, and its callers leave out any argument that the function
 * does not use. So a probe may read only what the function itself reads.
 */
#if __has_attribute(__noipa__)
#define MS_PROBED __attribute__((__noipa__))
#else
#define MS_PROBED noinline __used
#endif

struct ms_tree;
struct ms_job;

#define MS_TREE_RCU 0x1
/* Locked from outside, as an IOVA domain's is. */
#define MS_TREE_EXTERNAL 0x2

/* Entries are numbers above 0; 0 is no entry. These may sleep. */
struct ms_tree_ops {
	struct ms_tree *(*create)(unsigned int flags);
	/* Copies the nodes, and so makes no store. */
	struct ms_tree *(*clone)(struct ms_tree *tree);
	void (*destroy)(struct ms_tree *tree);
	/* Returns the enum path_kind that it took, or an errno. */
	int (*store)(struct ms_tree *tree, unsigned long first,
		     unsigned long last, unsigned long entry);
	unsigned long (*load)(struct ms_tree *tree, unsigned long index,
			      struct ms_range *range);
	/* Stores each range in order, and counts the paths. */
	int (*copy)(struct ms_tree *to, struct ms_tree *from,
		    u64 paths[NR_STORE_PATHS]);
	unsigned int (*height)(struct ms_tree *tree);
};

/* A workload or a self-test. Tables of these end with an empty row. */
struct ms_job_type {
	const char *name;
	int (*run)(struct ms_job *job);
	/* Where rows share a @run, the function that it calls for this one. */
	void *body;
	/* It starts at once, even beside a job that should run alone. */
	bool never_waits;
};

struct ms_engine {
	struct ms_engine_info info;
	struct module *owner;
	const struct ms_tree_ops *tree;
	/* By their enum ms_allocator. Read it with ms_engine_allocator(). */
	const struct ms_iova_allocator *const *allocators;
	/* Self-tests that need the engine's own types. */
	const struct ms_job_type *tests;
	/* Built from a source tree. Only such an engine has the next three. */
	bool carried;
	int (*source_test)(unsigned int *checks, unsigned int *passed);
	long (*live_nodes)(void);
	void (*hook_nothing)(void);
	struct list_head list;
};

/* NULL if the engine does not have it, as one from an older release may not. */
static inline const struct ms_iova_allocator *
ms_engine_allocator(const struct ms_engine *engine, u64 number)
{
	return number < MS_NR_ALLOCATORS &&
			       MS_ENGINE_HAS_ALLOCATOR(engine->info.flags,
						       number) ?
		       engine->allocators[number] :
		       NULL;
}

struct ms_memory_ops {
	void (*measure)(struct ms_tree *tree, struct ms_shape *shape);
	size_t node_size;
	/* By all its trees, since it was loaded. Only a carried engine has this. */
	unsigned long (*nodes_allocated)(void);
};

/*
 * What an engine with MS_ENGINE_MEASURES_MEMORY is a part of. struct ms_engine is as
 * it was, so that an engine and a maplescope.ko of different ages work together.
 */
struct ms_measuring_engine {
	struct ms_engine engine;
	struct ms_memory_ops memory;
};

int ms_engine_register(struct ms_engine *engine);
void ms_engine_unregister(struct ms_engine *engine);

#endif
