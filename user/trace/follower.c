// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "trace/follower.h"

#include "cgroup.skel.h"
#include "follow.skel.h"

static int follow_cgroup(struct object *follower, struct session *session,
			 struct error *err)
{
	struct cgroup_bpf *skel = OBJECT_OPEN(follower, cgroup, session, err);

	if (!skel)
		return -1;
	program_enable(skel->progs.on_mkdir);
	if (object_load(follower) ||
	    object_attach(follower, skel->progs.on_mkdir))
		return fail(
			err, "choose tasks with --comm, -p or -a; " SEE_DEBUG,
			"the kernel refuses a program on its cgroup tracepoint (%s)",
			strerror(errno));
	return 0;
}

static int follow_processes(struct object *follower, struct session *session,
			    struct error *err)
{
	struct follow_bpf *skel = OBJECT_OPEN(follower, follow, session, err);
	bool from_exec = session->config.target == TARGET_COMMAND;

	if (!skel)
		return -1;
	program_enable(skel->progs.on_new_task);
	if (from_exec)
		program_enable(skel->progs.on_exec);
	if (object_load(follower) ||
	    object_attach(follower, skel->progs.on_new_task) ||
	    (from_exec && object_attach(follower, skel->progs.on_exec)))
		return fail(
			err,
			"choose tasks with --comm, --cgroup or -a; " SEE_DEBUG,
			"the kernel refuses programs on its fork and exec tracepoints (%s)",
			strerror(errno));
	return 0;
}

int follower_attach(struct object *follower, struct session *session,
		    struct error *err)
{
	enum target_kind target = session->config.target;
	int result = 0;

	if (target == TARGET_CGROUP)
		result = follow_cgroup(follower, session, err);
	else if (target == TARGET_COMMAND || target == TARGET_PID)
		result = follow_processes(follower, session, err);
	if (result)
		blame_shortage(session, "task-following", err);
	return result;
}

bool follower_lost_track(const struct object *follower)
{
	/* Once the first process is found, a missed exec is somebody else's. */
	if (follower->config.target == TARGET_COMMAND &&
	    !follower->session->shared->sought_pid) {
		const struct follow_bpf *skel = follower->skeleton;

		return program_misses(skel->progs.on_new_task);
	}
	return object_misses(follower);
}
