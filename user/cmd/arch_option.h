/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_ARCH_OPTION_H
#define CMD_ARCH_OPTION_H

/* The values of --arch. scripts/lib/arch.sh acts on them. */

/* Debian's, the kernel's and the compiler's names for each of the two. */
static const char *const arch_names[] = { "arm64", "aarch64", "x86-64",
					  "x86_64", "amd64" };

#endif
