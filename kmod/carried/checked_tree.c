// SPDX-License-Identifier: GPL-2.0-only
/* A second copy of the tree, for its own test: validation would distort the first. */

#define MS_CHECKED
#include "kmod/carried/tree.c"

#include "kmod/carried/shape.h"

/* Here too, as further callers of its helpers could change how the first is inlined. */
void ms_this_engine_measure(void *maple_tree, struct ms_shape *shape)
{
	ms_measure_shape(maple_tree, shape);
}
