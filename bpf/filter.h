/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_FILTER_H
#define BPF_FILTER_H

/* Whether the current task is one that the user asked about. */

#include "bpf/base.h"

/* MAX_PID_NS_LEVEL */
#define MAX_PID_LEVELS 32

struct {
	__uint(type, BPF_MAP_TYPE_CGROUP_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} cgroup SEC(".maps");

static __always_inline __u64 *followed_word(__u64 tgid)
{
	__u64 *words;

	/* clang would add the array's offset in a further instruction. */
	asm("%0 = shared + %1 ll"
	    : "=r"(words)
	    : "i"(__builtin_offsetof(struct shared, followed)));
	opaque(tgid);
	return &words[tgid / 64 % (MAX_PIDS / 64)];
}

/* 1 or 0. This and its callers return a whole word, which clang need not narrow. */
static __always_inline __u64 is_followed(__u32 tgid)
{
	__u64 word = *followed_word(tgid);

	/* BPF itself takes the count modulo 64. */
	asm("%0 >>= %1" : "+r"(word) : "r"((__u64)tgid));
	return word & 1;
}

static __always_inline void set_followed(__u32 tgid, bool followed)
{
	if (followed)
		__sync_fetch_and_or(followed_word(tgid), 1ULL << (tgid % 64));
	else
		__sync_fetch_and_and(followed_word(tgid),
				     ~(1ULL << (tgid % 64)));
}

/* The loader knows the first process only by its number in the loader's own PID namespace. */
static __always_inline bool current_is_sought(void)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct pid *pid = BPF_CORE_READ(task, group_leader, thread_pid);
	__u32 deepest = BPF_CORE_READ(pid, level);
	char *numbers =
		(char *)pid + bpf_core_field_offset(struct pid, numbers);

	for (__u64 level = 0; level <= MAX_PID_LEVELS && level <= deepest;
	     level++) {
		struct upid *upid =
			(void *)(numbers +
				 level * bpf_core_type_size(struct upid));

		if (BPF_CORE_READ(upid, nr) == shared.sought_pid &&
		    BPF_CORE_READ(upid, ns, ns.inum) == config.pid_ns)
			return true;
	}
	return false;
}

/*
 * Follows the current process if it is the first one. Global, so that it is
 * verified once rather than once for each path that leads here.
 */
__noinline int seek_first_process(void)
{
	if (current_is_sought()) {
		set_followed(bpf_get_current_pid_tgid() >> 32, true);
		shared.sought_pid = 0;
	}
	return 0;
}

static __always_inline __u64 task_is_followed(struct task_struct *current,
					      enum target_kind target)
{
	if (target == TARGET_PID && unlikely(shared.sought_pid)) {
		seek_first_process();
		/* Cheaper for the usual case than a register that outlives the call. */
		current = bpf_get_current_task_btf();
	}
	return is_followed(current->tgid);
}

static __always_inline bool current_has_comm(void)
{
	__u64 comm[COMM_SIZE / 8] = {};

	bpf_get_current_comm(comm, sizeof(comm));
	return comm[0] == config.comm[0] && comm[1] == config.comm[1];
}

static __always_inline bool current_is_in_cgroup(void)
{
	if (shared.cgroup.remade_id)
		return bpf_get_current_ancestor_cgroup_id(
			       shared.cgroup.remade_level) ==
		       shared.cgroup.remade_id;
	return bpf_current_task_under_cgroup(&cgroup, 0) == 1;
}

static __always_inline __u64 task_is_target(struct task_struct *current)
{
	enum target_kind target = config.target;

	if (likely(target == TARGET_COMMAND))
		return task_is_followed(current, TARGET_COMMAND);
	barrier_var(target);
	if (target == TARGET_ALL)
		return true;
	if (target == TARGET_COMM)
		return current_has_comm();
	if (target == TARGET_CGROUP)
		return current_is_in_cgroup();
	return task_is_followed(current, target);
}

static __always_inline __u64 task_is_wanted(struct task_struct *current)
{
	if (likely(task_is_target(current)))
		return true;
	keep_branch();
	return shared.rehearsing;
}

static __always_inline bool current_is_wanted(void)
{
	return task_is_wanted(bpf_get_current_task_btf());
}

#endif
