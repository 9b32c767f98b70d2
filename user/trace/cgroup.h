/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CGROUP_H
#define TRACE_CGROUP_H

/* A cgroup as a target. */

#include "base/error.h"
#include "bpf/shared.h"

/* @path is a cgroup v2 folder, or a cgroup as /proc/PID/cgroup names it. */
int cgroup_open(const char *path, struct error *err);

/* Notes the way down to an open cgroup, so that it is known if it is made again. */
void cgroup_trace_path(int fd, struct cgroup_path *path);

/* Whether nothing has the cgroup's name any more. */
bool cgroup_is_gone(const char *path);

#endif
