/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_DOMAIN_LAYOUT_H
#define TRACE_PROBE_DOMAIN_LAYOUT_H

/* Learns from BTF how an IOVA allocator's domains are laid out. */

#include "bpf/domain_state.h"
#include "trace/types/kernel_types.h"

/*
 * @alloc_function is the name of its alloc_iova(). The tree or the cache is left
 * unknown if it lacks a member that the programs need, as after some patches.
 */
struct domain_layout domain_layout_of(struct kernel_types *types,
				      const char *alloc_function);

#endif
