/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_KERNEL_H
#define BPF_KERNEL_H

/* The kernel types that we read. CO-RE finds each field's real offset. */

#include <linux/types.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), \
			     apply_to = record)

struct list_head {
	struct list_head *next, *prev;
};

struct maple_tree {
	unsigned int ma_flags;
	void *ma_root;
};

/* Since 6.12 a store's path is chosen before it starts, and kept here. */
enum store_type {
	wr_invalid,
	wr_new_root,
	wr_store_root,
	wr_exact_fit,
	wr_spanning_store,
	wr_split_store,
	wr_rebalance,
	wr_append,
	wr_node_store,
	wr_slot_store,
};

struct ma_state {
	struct maple_tree *tree;
	unsigned long index, last;
	enum store_type store_type;
};

struct ma_wr_state {
	struct ma_state *mas;
};

struct mm_struct {
	struct maple_tree mm_mt;
	struct list_head mmlist;
};

struct ns_common {
	unsigned int inum;
};

struct pid_namespace {
	struct ns_common ns;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct task_struct {
	int pid, tgid;
	struct mm_struct *mm;
	struct task_struct *group_leader;
	struct pid *thread_pid;
};

struct iova_domain {
	unsigned long granule;
};

struct iommu_dma_cookie {
	struct iova_domain iovad;
};

struct iommu_domain {
	struct iommu_dma_cookie *iova_cookie;
};

struct iommu_group {
	struct iommu_domain *default_domain;
};

struct kobject {
	const char *name;
};

struct device_driver {
	const char *name;
};

struct device {
	struct kobject kobj;
	struct device_driver *driver;
	struct iommu_group *iommu_group;
};

#pragma clang attribute pop

/* Macros are not in BTF. These have not changed since the tree was merged. */
#define MT_FLAGS_ALLOC_RANGE 0x01
#define MT_FLAGS_LOCK_EXTERN 0x300
#define MT_HEIGHT(flags) ((flags) >> 2 & 0x1f)

/* The per-CPU IOVA cache serves 1 to 32 pages. */
#define IOVA_CACHE_MAX_PAGES 32

#endif
