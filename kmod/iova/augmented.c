// SPDX-License-Identifier: GPL-2.0-only
/* The allocator in augmented/, as a row of an engine's table. */

#define MS_ALLOCATOR augmented
#define MS_ALLOCATOR_NUMBER MS_AUGMENTED
#define MS_ALLOCATOR_RANGES "kmod/iova/augmented/ranges.h"

#include "kmod/iova/row.h"

const struct ms_iova_allocator ms_augmented_allocator = {
	MS_ROW_OPERATIONS,
	.takes_highest_fit = true,
};
