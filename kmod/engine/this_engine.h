/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_ENGINE_THIS_ENGINE_H
#define KMOD_ENGINE_THIS_ENGINE_H

/*
 * The maple tree and IOVA declarations of the engine that is being built. The
 * folders engine/ and iova/ are compiled once for each engine: into maplescope.ko
 * against the running kernel, and into each carried engine against its own source.
 */

#include <linux/slab.h>
#include <linux/xarray.h>

#include "kmod/job.h"

#ifdef MS_CARRIED
#include "kmod/carried/carried.h"
#else
#include <linux/maple_tree.h>

#define MS_ENGINE_NAME "kernel"
/* Probes find functions by name, so each engine's have their own. */
#define MS_OWN(name) kernel__##name
#endif

#include "kmod/store_paths.h"

int ms_this_engine_init(void);
void ms_this_engine_exit(void);

/*
 * Takes a struct maple_tree whose lock is held. It is in core/kernel_shape.c or in
 * carried/checked_tree.c, where that type has another name.
 */
void ms_this_engine_measure(void *maple_tree, struct ms_shape *shape);

extern const struct ms_tree_ops ms_tree_ops;
void ms_tree_measure(struct ms_tree *tree, struct ms_shape *shape);
extern const struct ms_job_type ms_rcu_tests[];

#endif
