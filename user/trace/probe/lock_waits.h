/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_LOCK_WAITS_H
#define TRACE_PROBE_LOCK_WAITS_H

/* Times the waits for IOVA domains' locks, and the flush queues' timer. */

#include "trace/probe/probe.h"

/* @iova is any engine's IOVA probe. What it cannot attach is only left out. */
struct lock_waits *lock_waits_attach(const struct probe *iova, bool by_kprobe);
void lock_waits_close(struct lock_waits *waits);

bool lock_waits_are_measured(const struct lock_waits *waits);
/* Says what was not measured. */
void lock_waits_add_notes(const struct lock_waits *waits,
			  struct recording *rec);

#endif
