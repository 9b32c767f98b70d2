// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows the target cgroup by its path. Restarting a service removes its cgroup
 * and makes another of the same name, and so may any of its ancestors be.
 */

#include "bpf/base.h"

static __always_inline bool is_step_named(__u32 step, const char *name)
{
	__u64 differences = 0;

	for (int i = 0; i < CGROUP_NAME_SIZE / 8; i++)
		differences |= ((const __u64 *)name)[i] ^
			       ((const __u64 *)shared.cgroup.names[step])[i];
	return !differences;
}

/* It fires with interrupts off, before any task can join the cgroup. */
SEC("tp_btf/cgroup_mkdir")
int BPF_PROG(on_mkdir, struct cgroup *made)
{
	struct cgroup_path *path = &shared.cgroup;
	char name[CGROUP_NAME_SIZE] __attribute__((aligned(8))) = {};
	__u64 parent = BPF_CORE_READ(made, self.parent, cgroup, kn, id);

	/* Version 1 hierarchies have ids of their own. */
	if (made->root->hierarchy_id)
		return 0;
	bpf_probe_read_kernel_str(name, sizeof(name),
				  BPF_CORE_READ(made, kn, name));
	for (__u32 step = 1; step < MAX_CGROUP_STEPS && step < path->steps;
	     step++) {
		if (path->ids[step - 1] != parent || !is_step_named(step, name))
			continue;
		path->ids[step] = made->kn->id;
		if (step == path->steps - 1) {
			path->remade_level = made->level;
			path->remade_id = made->kn->id;
		}
		break;
	}
	return 0;
}
