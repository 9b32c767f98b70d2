/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_ARCH_ARCH_H
#define BPF_ARCH_ARCH_H

/* The loader's way to its architecture's file, which sizes some of what it shares with BPF. */

#ifdef __x86_64__
#include "bpf/arch/x86_64.h"
#elif defined(__aarch64__)
#include "bpf/arch/aarch64.h"
#endif

#endif
