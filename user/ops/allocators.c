// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "kmod/uapi.h"
#include "ops/allocators.h"

const struct allocator allocators[] = {
	{
		.name = "rbtree",
		.title = "rbtree",
		.module_number = MS_RBTREE,
		.searches_linearly = true,
		.function_prefix = "",
	},
	{
		.name = "maple",
		.title = "maple tree",
		.module_number = MS_MAPLE,
		.function_prefix = "maple_",
		.kernel_type = "maple_iova_ranges",
		.free_can_be_deferred = true,
		.stores_to_maple_tree = true,
	},
	{
		.name = "augmented",
		.title = "augmented rbtree",
		.module_number = MS_AUGMENTED,
		.function_prefix = "augmented_",
		.kernel_type = "augmented_ranges",
	},
	{},
};

const struct allocator *const kernel_allocator = &allocators[0];
const struct allocator *const candidate_allocator = &allocators[1];

struct choices allocator_choices(void)
{
	return (struct choices){ allocators, ARRAY_SIZE(allocators) - 1,
				 sizeof(*allocators) };
}

const struct allocator *allocator_named(const char *name)
{
	const struct allocator *allocator = allocators;

	while (allocator->name && strcmp(allocator->name, name) != 0)
		allocator++;
	return allocator;
}
