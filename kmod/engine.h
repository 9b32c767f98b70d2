/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_ENGINE_H
#define KMOD_ENGINE_H

/* One maple tree and its IOVA allocators, behind tables of operations. */

#include <linux/jump_label.h>
#include <linux/list.h>
#include <linux/module.h>
#include <linux/spinlock.h>

#include "kmod/keys.h"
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
struct ms_domain;
struct ms_job;

#define MS_TREE_RCU 0x1
/* Locked from outside, as an IOVA domain's is. */
#define MS_TREE_EXTERNAL 0x2

struct ms_range {
	unsigned long first, last;
};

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

/* Page frames start at 1, and 0 is failure. Only create and destroy may sleep. */
struct ms_iova_ops {
	struct ms_domain *(*create)(void);
	void (*destroy)(struct ms_domain *domain);
	unsigned long (*alloc)(struct ms_domain *domain, unsigned long pages,
			       unsigned long limit, bool aligned);
	/* Returns whether it was deferred. */
	bool (*free)(struct ms_domain *domain, unsigned long pfn);
	unsigned long (*alloc_fast)(struct ms_domain *domain,
				    unsigned long pages, unsigned long limit,
				    bool flush);
	void (*free_fast)(struct ms_domain *domain, unsigned long pfn,
			  unsigned long pages);
	bool (*find)(struct ms_domain *domain, unsigned long pfn,
		     struct ms_range *range);
	spinlock_t *(*lock)(struct ms_domain *domain);
	bool (*reserve)(struct ms_domain *domain, unsigned long first,
			unsigned long last);
};

/* A workload or a self-test. Tables of these end with an empty row. */
struct ms_task {
	const char *name;
	int (*run)(struct ms_job *job);
};

struct ms_engine {
	struct ms_engine_info info;
	struct module *owner;
	const struct ms_tree_ops *tree;
	const struct ms_iova_ops *allocators[MS_NR_ALLOCATORS];
	/* Self-tests that need the engine's own types. */
	const struct ms_task *tests;
	/* These two are NULL for the running kernel. */
	int (*source_test)(unsigned int *checks, unsigned int *passed);
	long (*live_nodes)(void);
	struct list_head list;
};

int ms_engine_register(struct ms_engine *engine);
void ms_engine_unregister(struct ms_engine *engine);

#endif
