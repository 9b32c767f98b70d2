// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cleanup.h>
#include <linux/export.h>
#include <linux/preempt.h>

#include "kmod/core/events.h"
#include "kmod/tree_steps.h"

void ms_fire_tree_step(enum ms_tree_step step, const void *tree,
		       unsigned int flags, unsigned long first,
		       unsigned long last, unsigned int path)
{
	/* The kernel would skip the program while another task was preempted in it. */
	guard(preempt)();
	trace_maplescope_job_tree(step, tree, flags, first, last, path);
}
EXPORT_SYMBOL_GPL(ms_fire_tree_step);
