/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_ARCH_ARCH_H
#define KMOD_ARCH_ARCH_H

/* What depends on the CPU. Each architecture's file defines the same functions. */

#ifdef CONFIG_X86_64
#include "kmod/arch/x86_64.h"
#elif defined(CONFIG_ARM64)
#include "kmod/arch/aarch64.h"
#else
#error "maplescope.ko has no file in kmod/arch/ for this architecture"
#endif

#endif
