/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_KERNEL_H
#define BPF_KERNEL_H

/* The kernel types that we read. CO-RE finds each field's real offset. */

#include <linux/types.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), \
			     apply_to = record)

struct maple_tree {
	unsigned int ma_flags;
	void *ma_root;
};

enum maple_type {
	maple_dense,
	maple_leaf_64,
	maple_range_64,
	maple_arange_64,
};

struct maple_range_64 {
	void *slot[16];
};

struct maple_arange_64 {
	void *slot[10];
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
	void *entry, *content;
};

struct mm_struct {
	struct maple_tree mm_mt;
	void *pgd;
	int map_count;
};

struct vm_unmapped_area_info {
	unsigned long length, low_limit, high_limit, align_mask;
};

struct vm_area_struct {
	unsigned long vm_start, vm_end;
	struct mm_struct *vm_mm;
};

/* What classic programs are given. */
struct trace_event_raw_ma_op {
	const char *fn;
	unsigned long index, last;
	void *node;
};

struct trace_event_raw_ma_write {
	const char *fn;
	unsigned long index, last;
	void *val, *node;
};

/* Until 6.13 mmap_lock's tracepoints had the path of a cgroup as their second argument. */
struct trace_event_raw_mmap_lock_acquire_returned {
	__u32 __data_loc_memcg_path;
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

struct sched_info {
	unsigned long long run_delay;
};

struct task_struct {
	int pid, tgid;
	void *stack;
	unsigned short migration_disabled; /* with CONFIG_SMP */
	struct sched_info sched_info; /* with CONFIG_SCHED_INFO */
	struct mm_struct *mm;
	struct task_struct *group_leader;
	struct pid *thread_pid;
};

struct kernfs_node {
	const char *name;
	__u64 id;
};

struct cgroup_root {
	int hierarchy_id;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
};

struct cgroup {
	struct cgroup_subsys_state self;
	int level;
	struct kernfs_node *kn;
	struct cgroup_root *root;
};

struct iova_domain {
	unsigned long granule;
};

struct timer_list {
	unsigned long expires;
};

struct spinlock {
	int unread;
};

struct iova_fq {
	struct spinlock lock;
};

enum iommu_dma_queue_type {
	IOMMU_DMA_OPTS_PER_CPU_QUEUE,
	IOMMU_DMA_OPTS_SINGLE_QUEUE,
};

struct iommu_dma_options {
	enum iommu_dma_queue_type qt;
};

struct iommu_dma_cookie {
	struct iova_domain iovad;
	struct iova_fq *single_fq; /* in a union with the per-CPU pointer */
	struct timer_list fq_timer;
	struct iommu_domain *fq_domain; /* NULL in strict mode */
	struct iommu_dma_options options;
};

/* Until 6.7 every lazy domain had a flush queue for each CPU. */
struct iommu_dma_cookie___per_cpu {
	struct iova_fq *fq;
};

struct bpf_array {
	void *pptrs[1];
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
#define MT_FLAGS_USE_RCU 0x02
#define MT_FLAGS_LOCK_EXTERN 0x300
#define MAPLE_HEIGHT_MAX 31
/* Nodes are 256 bytes and as aligned; a pointer to one has its type in the low bits. */
#define MAPLE_NODE_MASK 0xffULL
#define MAPLE_NODE_TYPE(pointer) ((pointer) >> 3 & 0xf)
/* In a node's first word: the node is the root, and the rest points to its tree. */
#define MA_ROOT_PARENT 1ULL

/* IS_ERR_VALUE() */
#define IS_ERROR(value) ((__u64)(value) >= (__u64)-4095)

/* The per-CPU IOVA cache serves 1 to 32 pages. */
#define IOVA_CACHE_MAX_PAGES 32

#endif
