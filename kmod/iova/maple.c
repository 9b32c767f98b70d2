// SPDX-License-Identifier: GPL-2.0-only
/* The allocator in maple/, as a row of an engine's table. */

#define MS_ALLOCATOR maple
#define MS_ALLOCATOR_NUMBER MS_MAPLE
#define MS_ALLOCATOR_RANGES "kmod/iova/maple/ranges.h"

#include "kmod/iova/row.h"

const struct ms_iova_allocator ms_maple_allocator = {
	MS_ROW_OPERATIONS,
	.uses_maple_nodes = true,
	.may_refuse_in_interrupts = MAPLE_IOVA_NO_NODES_IN_INTERRUPTS,
	.tests = maple_iova_contract_tests,
};
