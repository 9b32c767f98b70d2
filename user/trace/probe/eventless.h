/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_EVENTLESS_H
#define TRACE_PROBE_EVENTLESS_H

/*
 * Before 6.12 there is no store_type, so nothing says which path a store took if that
 * has no tracepoint event. Appends have none on 6.1, and have one on 6.8. BTF does not
 * show which kind a kernel is: only the coming of such an event does.
 */

#include "bpf/shared.h"
#include "model/series.h"

/* Has munmap append to its side tree, as address spaces never append in RCU mode. */
void eventless_make_append(void);

/* Returns false, and leaves @series alone, if its path is known to have an event. */
bool eventless_set_limit(struct series *series, enum store_tree tree,
			 enum path_kind path, bool appends_have_event);

#endif
