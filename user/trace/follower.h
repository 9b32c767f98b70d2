/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_FOLLOWER_H
#define TRACE_FOLLOWER_H

/*
 * The programs that keep track of a target that changes: a process and its
 * descendants, or a cgroup that may be removed and made again.
 */

#include "trace/probe/object.h"

/* Leaves @follower empty for any other target. Close it even if this fails. */
int follower_attach(struct object *follower, struct session *session,
		    struct error *err);

/* Whether the kernel has withheld an event that @follower needed. */
bool follower_lost_track(const struct object *follower);

#endif
