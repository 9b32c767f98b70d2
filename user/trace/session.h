/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SESSION_H
#define TRACE_SESSION_H

#include "trace/object.h"
#include "trace/options.h"

/* Checks the kernel and makes the shared map. Close it even if this fails. */
int session_open(struct session *session, const struct trace_options *options,
		 struct error *err);
void session_close(struct session *session);

/* Attaches @follower, if the target is a process and its descendants. */
int session_follow(struct session *session, struct object *follower,
		   struct error *err);

#endif
