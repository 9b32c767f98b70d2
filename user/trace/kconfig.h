/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_KCONFIG_H
#define TRACE_KCONFIG_H

/* A kernel's whole configuration, as its build writes it to .config. */

#include "base/error.h"
#include "base/strlist.h"

#define LINUX(major, minor) ((major)*1000U + (minor))

struct kconfig {
	struct strlist lines;
	unsigned int version; /* as LINUX() makes it; 0 if the heading is gone */
};

/*
 * The file may be compressed, and "-" is standard input. It refuses a fragment or a
 * defconfig, where an option that is left out may well be on, and the configuration
 * of a kernel that maplescope does not support. Free @config even if this fails.
 */
int kconfig_read(struct kconfig *config, const char *path, struct error *err);
void kconfig_free(struct kconfig *config);

/* "y", "m", a number, or "" if the option is off. @name has no "CONFIG_". */
const char *kconfig_value(const struct kconfig *config, const char *name);

#endif
