/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_TREE_STEPS_H
#define KMOD_TREE_STEPS_H

/* Tells a capture what a workload does with its trees; see hook_keys.h. */

#include <linux/tracepoint-defs.h>

#include "kmod/hook_keys.h"

DECLARE_TRACEPOINT(maplescope_job_tree);

void ms_fire_tree_step(enum ms_tree_step step, const void *tree,
		       unsigned int flags, unsigned long first,
		       unsigned long last, unsigned int path);

/* @mt points to any engine's struct maple_tree. With no capture, this is one no-op. */
#define ms_report_step(step, mt, first, last, path)                        \
	do {                                                               \
		if (tracepoint_enabled(maplescope_job_tree))               \
			ms_fire_tree_step(step, mt, (mt)->ma_flags, first, \
					  last, path);                     \
	} while (0)

#endif
