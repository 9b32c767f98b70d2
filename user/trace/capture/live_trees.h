/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CAPTURE_LIVE_TREES_H
#define TRACE_CAPTURE_LIVE_TREES_H

/* The trees that a capture follows: found by kernel address, and written by number. */

#include <sys/queue.h>

#include "base/base.h"
#include "bpf/capture_record.h"
#include "capture/contents.h"

enum tree_fate {
	TREE_IS_WRITTEN,
	TREE_HAS_KERNEL_INDICES,
	TREE_IS_UNWANTED, /* of an engine that --engine leaves out */
};

struct live_tree {
	uint64_t address;
	uint32_t number;
	enum tree_fate fate;
	bool belongs_to_job, in_rcu;
	/* Its snapshot is of one VMA, and so has the only shape that there is. */
	bool has_one_vma;
	uint64_t bulk_left; /* the stores that fork may yet make in bulk */

	/* What the written stores leave in it, if the rules check the count of VMAs. */
	struct contents vmas;
	int64_t surplus_vmas; /* over the kernel's count, at the last check */

	/* A store that a later event may give another path; see history.c. */
	struct record held;
	bool is_holding;
	LIST_ENTRY(live_tree) holders;
	/* The last RECORD_ANNOUNCED, for the entry that a path's event may lack. */
	struct record announced;
};

/* It starts as zeros. */
struct live_trees {
	void *by_address; /* for tsearch() */
	uint32_t nr_numbers; /* that have ever been in use */
	uint32_t *free_numbers;
	size_t nr_free;
};

struct live_tree *live_trees_find(const struct live_trees *trees,
				  uint64_t address);
/* It gets the number that was last freed, since a file that repeats compresses well. */
struct live_tree *live_trees_add(struct live_trees *trees, uint64_t address);
void live_trees_remove(struct live_trees *trees, struct live_tree *tree);
void live_trees_free(struct live_trees *trees);

#endif
