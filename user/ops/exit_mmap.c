// SPDX-License-Identifier: GPL-2.0-only
/* exit_mmap(): the teardown of an address space, at exit or exec. */
#include "ops/rows.h"
#include "trace/source/function.h"

#include "exit_mmap.skel.h"

FUNCTION_SOURCES(exit_mmap, "teardowns of address spaces");

static const struct op_tree trees[] = {
	{ "vma", "Teardowns of address spaces (vma)",
	  .is_address_space = true },
	{},
};

const struct operation exit_mmap_operation = {
	.name = "exit_mmap",
	.function = "exit_mmap",
	.trees = trees,
	.paths = outcome_paths,
	.on_request = true,
	.unknown_means_missed = true,
	.sources = &exit_mmap_sources,
	.describe_arguments = describe_address_space,
};
