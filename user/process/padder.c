// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/phrase.h"
#include "process/exec_filter.h"
#include "process/padder.h"
#include "process/pids.h"
#include "process/tracee.h"

/* The files that /etc/shells names */
static struct stat *shells;
static size_t nr_shells;

static void add_warning(struct padder *padder, const struct error *warning)
{
	unsigned int count = padder->nr_warnings;

	for_each_in(earlier, padder->warnings, count)
		if (!strcmp(earlier->cause, warning->cause))
			return;
	if (count == MAX_PADDING_WARNINGS)
		return;
	padder->warnings[count] = *warning;
	__atomic_store_n(&padder->nr_warnings, count + 1, __ATOMIC_RELEASE);
}

static const char *program_of(pid_t pid)
{
	char path[PATH_MAX] = "";

	if (readlink(phrase("/proc/%d/exe", pid), path, sizeof(path) - 1) < 0)
		return "a program";
	return phrase("'%s'", path);
}

int padder_cannot_trace(pid_t thread, const char *what, struct error *err)
{
	const char *reason = strerror(errno);

	if (tracee_tracer(thread))
		return fail(err, "run it without the debugger or strace",
			    "cannot pad %s, as it is already being traced",
			    what);
	return fail(
		err,
		"run as root or with CAP_SYS_PTRACE, and check kernel.yama.ptrace_scope",
		"cannot pad %s, as ptrace is refused (%s)", what, reason);
}

/* Neighbours differ in their protection, so that they cannot merge. */
static int add_vma(const struct tracee *tracee, uint64_t index)
{
	uint64_t page = getpagesize();
	const uint64_t args[NR_SYSCALL_ARGS] = {
		PADDING_START + index * page, page,
		index % 2 ? PROT_NONE : PROT_READ,
		MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1
	};

	return tracee_syscall(tracee, SYS_mmap, args) < 0 ? -1 : 0;
}

/*
 * Randomisation leaves a gap between a program's data and its heap. Without that the
 * two would be one VMA, and no layout would be the one that the program really has.
 */
static void leave_gap_below_heap(const struct tracee *tracee)
{
	uint64_t page = getpagesize(), args[NR_SYSCALL_ARGS] = {};
	long old_break = tracee_syscall(tracee, SYS_brk, args);
	uint64_t gap = roundup((uint64_t)old_break, page);

	args[0] = gap + page;
	if (old_break < 0 ||
	    (uint64_t)tracee_syscall(tracee, SYS_brk, args) != gap + page)
		return;
	args[0] = gap;
	args[1] = page;
	tracee_syscall(tracee, SYS_munmap, args);
}

/* Fails for errno, unless the program was killed. It has had @added VMAs. */
static int cannot_pad(pid_t pid, uint64_t added, struct error *err)
{
	int error = errno;

	if (error == ESRCH)
		return 0;
	if (error == ENOEXEC)
		return fail(
			err, "if it is the benchmark, build it for 64 bits",
			"%s is not padded, as it is a 32-bit program or has no vDSO",
			program_of(pid));
	if (error == EEXIST)
		return fail(
			err,
			"use fewer layouts, or build it as a position-independent program",
			"%s has room for only %" PRIu64
			" padding VMAs below its text",
			program_of(pid), added);
	return fail(
		err,
		"check vm.max_map_count, vm.mmap_min_addr and ulimit -v, or run as root",
		"%s got only %" PRIu64 " padding VMAs (%s)", program_of(pid),
		added, strerror(error));
}

static int pad(struct padder *padder, pid_t pid, struct error *err)
{
	struct tracee tracee;
	uint64_t start_ns = cpu_ns_of(pid), added = 0;
	int result;

	if (tracee_borrow(&tracee, pid))
		return cannot_pad(pid, 0, err);
	leave_gap_below_heap(&tracee);
	while (added < padder->vmas_each && !add_vma(&tracee, added))
		added++;
	result = added < padder->vmas_each ? cannot_pad(pid, added, err) : 0;
	tracee_restore(&tracee);
	padder->totals.vmas += added;
	padder->totals.cpu_ns += MAX(cpu_ns_of(pid), start_ns) - start_ns;
	return result;
}

/* The kernel ignores the setuid and setgid bits if we lack privilege ourselves. */
static int check_privilege(pid_t pid, struct error *err)
{
	struct stat file, process;

	if (stat(phrase("/proc/%d/exe", pid), &file) ||
	    stat(phrase("/proc/%d", pid), &process))
		return 0;
	if ((file.st_mode & S_ISUID && file.st_uid != process.st_uid) ||
	    (file.st_mode & S_ISGID && file.st_gid != process.st_gid))
		return fail(err, "run maplescope with sudo and --as-user",
			    "%s ran without its setuid or setgid privilege",
			    program_of(pid));
	return 0;
}

static void list_shells(void)
{
	struct stat file;

	for (const char *path; (path = getusershell());)
		if (!stat(path, &file))
			*APPEND(shells, nr_shells) = file;
	endusershell();
}

static bool is_shell(pid_t pid)
{
	struct stat program;

	if (stat(phrase("/proc/%d/exe", pid), &program))
		return false;
	for_each_in(shell, shells, nr_shells)
		if (shell->st_dev == program.st_dev &&
		    shell->st_ino == program.st_ino)
			return true;
	return false;
}

/*
 * We stay attached to shells. A shell may exec just as one of its jobs ends, and
 * only a tracer can keep that SIGCHLD from making the exec fail.
 */
static void let_go_on(pid_t pid, int status)
{
	if (is_shell(pid))
		tracee_resume(pid, status);
	else
		tracee_detach(pid, status);
}

/* A thread whose exec has failed stays attached until its next stop. */
static void handle_stops(struct padder *padder, int signals)
{
	struct signalfd_siginfo info;
	struct error warning;
	int status;
	pid_t pid;

	(void)!read(signals, &info, sizeof(info));
	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (!WIFSTOPPED(status))
			continue;
		if (tracee_made_exec(status) &&
		    (pad(padder, pid, &warning) ||
		     check_privilege(pid, &warning)))
			add_warning(padder, &warning);
		let_go_on(pid, status);
	}
}

static int attach_for_exec(pid_t thread, struct error *err)
{
	const char *what;
	int error;

	if (!tracee_attach(thread))
		return 0;
	error = errno;
	if (error == ESRCH || tracee_tracer(thread) == getpid())
		return 0;
	what = phrase("what %s runs", program_of(thread));
	errno = error;
	return padder_cannot_trace(thread, what, err);
}

static void handle_exec(struct padder *padder, int listener)
{
	struct held_exec exec;
	struct error warning;

	if (exec_filter_receive(listener, &exec))
		return;
	if (attach_for_exec(exec.thread, &warning))
		add_warning(padder, &warning);
	exec_filter_release(listener, &exec);
}

static void serve(struct padder *padder, int listener)
{
	struct pollfd execs_and_stops[2] = { { listener, POLLIN, 0 } };
	struct pollfd *execs = execs_and_stops, *stops = execs + 1;
	sigset_t sigchld;

	sigemptyset(&sigchld);
	sigaddset(&sigchld, SIGCHLD);
	*stops = (struct pollfd){ signalfd(-1, &sigchld, 0), POLLIN, 0 };
	while (!(execs->revents & POLLHUP)) {
		if (poll(execs_and_stops, 2, -1) < 0)
			continue;
		if (execs->revents & POLLIN)
			handle_exec(padder, listener);
		if (stops->revents & POLLIN)
			handle_stops(padder, stops->fd);
		phrases_free();
	}
}

/* A process that is cleaning up after Ctrl-C or SIGTERM must still be able to exec. */
static void leave_signals_behind(void)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	signal(SIGCHLD, SIG_DFL);
	setsid();
}

void padder_run(struct padder *padder, pid_t command, int listener)
{
	struct error err;

	leave_signals_behind();
	prctl(PR_SET_NAME, "maplescope-pad");
	if (tracee_attach(command)) {
		padder_cannot_trace(command, "the command", &err);
		add_warning(padder, &err);
		_exit(1);
	}
	list_shells();
	padder->pid = getpid();
	/* It may outlive us, and must not keep a pipe open or a probe attached. */
	listener = dup2(listener, 0);
	syscall(SYS_close_range, listener + 1, ~0U, 0);
	serve(padder, listener);
	_exit(0);
}
