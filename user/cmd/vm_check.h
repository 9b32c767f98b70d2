/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_VM_CHECK_H
#define CMD_VM_CHECK_H

#include "base/base.h"

/*
 * Before a boot: says what the kernel lacks for it, and returns 0 to go on, or else vm's
 * exit status. @folder is the kernel's in the cache; see scripts/lib/kernel.sh.
 */
int vm_check_kernel(const char *folder, bool with_iommu, bool with_module);

#endif
