// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "trace/debugreg.h"

static int open_breakpoint(uint64_t address, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(attr),
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = address,
		.bp_len = sizeof(long),
		.sample_period = 1,
		.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = 1,
		.pinned = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attr,
			    cpu == THIS_THREAD ? 0 : -1, cpu, -1,
			    PERF_FLAG_FD_CLOEXEC);
}

bool debugregs_allowed(void)
{
	/* Any kernel address will do, as it is never enabled. */
	int fd = open_breakpoint(-(16ULL << 20), THIS_THREAD);

	return fd >= 0 && !close(fd);
}

int debugregs_add(struct debugregs *regs, uint64_t address, int cpu,
		  int program)
{
	int fd = open_breakpoint(address, cpu);

	if (fd < 0)
		return -1;
	if (ioctl(fd, PERF_EVENT_IOC_SET_BPF, program)) {
		int error = errno;

		close(fd);
		errno = error;
		return -1;
	}
	regs->fds = xreallocarray(regs->fds, regs->count + 1, sizeof(fd));
	regs->fds[regs->count++] = fd;
	return 0;
}

void debugregs_enable(const struct debugregs *regs, bool enable)
{
	for (size_t i = 0; i < regs->count; i++)
		ioctl(regs->fds[i],
		      enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
		      0);
}

struct reading {
	uint64_t hits, running_ns;
};

static struct reading read_event(int fd)
{
	struct reading reading;

	return read(fd, &reading, sizeof(reading)) == sizeof(reading) ?
		       reading :
		       (struct reading){};
}

uint64_t debugregs_hits(const struct debugregs *regs)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < regs->count; i++)
		sum += read_event(regs->fds[i]).hits;
	return sum;
}

bool debugregs_alive(const struct debugregs *regs)
{
	for (size_t i = 0; i < regs->count; i++) {
		uint64_t before = read_event(regs->fds[i]).running_ns;

		/* Its clock may be as coarse as the tick. */
		for (int ms = 0; read_event(regs->fds[i]).running_ns == before;
		     ms++) {
			if (ms == 20)
				return false;
			usleep(1000);
		}
	}
	return true;
}

void debugregs_trim(struct debugregs *regs, size_t keep)
{
	int error = errno;

	while (regs->count > keep)
		close(regs->fds[--regs->count]);
	if (!regs->count) {
		free(regs->fds);
		regs->fds = NULL;
	}
	errno = error;
}
