/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_CARRIED_CARRIED_H
#define KMOD_CARRIED_CARRIED_H

/*
 * Swaps the kernel's maple tree and IOVA declarations for the source's. Every
 * kernel header comes first, while those names still mean the kernel's own.
 * The files in source/ are made by scripts/lib/carry.sh.
 */

#include <linux/cpuhotplug.h>
#include <linux/dma-mapping.h>
#include <linux/maple_tree.h>
#include <linux/mm.h>
#include <linux/once_lite.h>
#include <linux/tracepoint.h>

#include "source/engine.h"

#ifdef MS_CHECKED
#define MS_OWN(name) __PASTE(MS_PREFIX, checked_##name)
#define CONFIG_DEBUG_MAPLE_TREE 1
#else
#define MS_OWN(name) __PASTE(MS_PREFIX, name)
#undef CONFIG_DEBUG_MAPLE_TREE
#endif

#undef CONFIG_IOMMU_IOVA
#define CONFIG_IOMMU_IOVA 1

#define slab_sheaf ms_sheaf

#include "source/rename.h"
#include "source/maple_tree.h"
#include "source/iova.h"

int ms_source_test(unsigned int *checks, unsigned int *passed);
long ms_live_nodes(void);
unsigned long ms_nodes_allocated(void);

#endif
