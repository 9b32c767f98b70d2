/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_KERNEL_NEEDS_H
#define TRACE_KERNEL_NEEDS_H

/* Which kernel options maplescope needs for what. kernel/maplescope.config has them all. */

#include "trace/kconfig.h"

/* What a kernel loses with an option. */
enum kernel_use {
	USE_TRACING, /* all of it */
	USE_FEATURE, /* one source or one option of a command */
	USE_MODULE,
	USE_GUEST, /* booting under vm */
	USE_GUEST_IOMMU,
	USE_GUEST_DISK,
};

/* The texts are phrases. */
struct kernel_lack {
	enum kernel_use use;
	const char *options; /* "CONFIG_A=y, CONFIG_B=y (not m)" */
	const char *cost; /* a clause that says what does not work */
	bool has_missing_driver; /* an option is m, and its module is not at hand */
};

/*
 * Returns an array, which the caller frees. @drivers is the folder of the modules that
 * vm would load. If it is NULL, a driver that is a module is taken to be at hand.
 */
struct kernel_lack *kernel_lacks(const struct kconfig *config,
				 const char *drivers, size_t *count);

/* A phrase that says how to get the options. */
const char *kernel_lack_remedy(void);

#endif
