// SPDX-License-Identifier: GPL-2.0-only
/* The wait for an address space's mmap_lock, from asking for it to having it. */
#include "bpf/vma_ops.h"
#include "ops/rows.h"
#include "trace/source/source.h"

static const struct op_sources sources = {
	.title = "waits for mmap_lock",
	.in_kernel = SOURCES(&lock_events_source),
};

static const struct op_tree trees[] = {
	{ "vma", "Waits for mmap_lock (vma)", .is_address_space = true },
	{},
};

static const struct op_path paths[] = {
	[LOCK_READ] = { "read", .function = "mmap_read_lock" },
	[LOCK_WRITE] = { "write", .function = "mmap_write_lock" },
	{},
};

/* It is in no total: a wait is the time of whatever holds the lock, over again. */
const struct operation mmap_lock_operation = {
	.name = "mmap_lock",
	.function = "mmap_lock",
	.trees = trees,
	.paths = paths,
	.on_request = true,
	.sources = &sources,
	.describe_arguments = describe_address_space,
};
