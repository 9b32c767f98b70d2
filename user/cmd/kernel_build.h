/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_KERNEL_BUILD_H
#define CMD_KERNEL_BUILD_H

/* Asks scripts/build for a kernel, for the commands "build" and "ab". */

#include "base/error.h"
#include "base/strlist.h"

struct kernel_build {
	const char *source;
	const char *compiler, *name, *arch; /* or NULL */
	const char *
		allocator; /* one of ours for its DMA, or NULL for the tree's own */
	struct strlist patches, fragments;
	bool unpatched_too; /* that kernel then comes first */
};

/*
 * Adds each kernel's folder to @folders. "maplescope cache" cannot remove them until
 * this process ends. Returns as script_read() does.
 */
int kernel_build_run(const struct kernel_build *build, struct strlist *folders,
		     struct error *err);

void kernel_build_free(struct kernel_build *build);

#endif
