// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "process/arch/arch.h"
#include "process/exec_filter.h"

#define LOAD(field) \
	BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
/* Skips so many instructions if what was loaded is @value, and so many if not. */
#define SKIP(value, if_equal, if_not) \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, if_equal, if_not)
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)

#define RULE_LENGTH 6

/*
 * A rule reads no arguments, so the kernel works out beforehand which calls it
 * allows, and never runs the filter for those.
 */
static void write_rule(struct sock_filter *to, const struct syscall_abi *abi)
{
	const struct sock_filter rule[RULE_LENGTH] = {
		LOAD(arch),
		SKIP(abi->audit_arch, 0, 4),
		LOAD(nr),
		SKIP(abi->execve, 1, 0),
		SKIP(abi->execveat, 0, 1),
		RETURN(SECCOMP_RET_USER_NOTIF),
	};

	memcpy(to, rule, sizeof(rule));
}

static int install(const struct sock_fprog *filter)
{
	/* Without SPEC_ALLOW, a kernel may turn on mitigations that slow the command. */
	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
			    SECCOMP_FILTER_FLAG_NEW_LISTENER |
				    SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV |
				    SECCOMP_FILTER_FLAG_SPEC_ALLOW,
			    filter);
}

int exec_filter_install(void)
{
	struct sock_filter code[NR_SYSCALL_ABIS * RULE_LENGTH + 1] = {
		[NR_SYSCALL_ABIS * RULE_LENGTH] = RETURN(SECCOMP_RET_ALLOW)
	};
	const struct sock_fprog filter = { ARRAY_SIZE(code), code };
	int listener;

	for (size_t i = 0; i < NR_SYSCALL_ABIS; i++)
		write_rule(&code[i * RULE_LENGTH], &syscall_abis[i]);
	listener = install(&filter);
	if (listener >= 0 || errno != EACCES)
		return listener;
	/* Without CAP_SYS_ADMIN, a filter's price is that setuid programs gain nothing. */
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	return install(&filter);
}

int exec_filter_receive(int listener, struct held_exec *exec)
{
	struct seccomp_notif request = {};

	if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request))
		return -1;
	*exec = (struct held_exec){ request.id, (pid_t)request.pid };
	return 0;
}

int exec_filter_release(int listener, const struct held_exec *exec)
{
	struct seccomp_notif_resp response = {
		.id = exec->id,
		.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE,
	};

	return ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}
