// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "kmod/uapi.h"
#include "ops/allocators.h"

const struct allocator allocators[] = {
	{ .name = "rbtree",
	  .title = "rbtree",
	  .module_number = MS_RBTREE,
	  .searches_linearly = true },
	{ .name = "maple", .title = "maple tree", .module_number = MS_MAPLE },
	{},
};

const struct allocator *const kernel_allocator = &allocators[0];
const struct allocator *const candidate_allocator = &allocators[1];

const struct allocator *allocator_named(const char *name)
{
	const struct allocator *allocator = allocators;

	while (allocator->name && strcmp(allocator->name, name) != 0)
		allocator++;
	return allocator;
}
