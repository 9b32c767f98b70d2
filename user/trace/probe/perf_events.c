// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "trace/arch/arch.h"
#include "trace/probe/perf_events.h"

#define NO_LEADER (-1)
#define CYCLE_COUNTING_NS 1000000

static struct perf_event_attr breakpoint_on(uint64_t address)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(struct perf_event_attr),
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = address,
		.bp_len = arch.breakpoint_length,
		.sample_period = 1,
		.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
}

static int open_breakpoint(uint64_t address, int cpu, int leader)
{
	struct perf_event_attr attr = breakpoint_on(address);

	attr.disabled = attr.pinned = leader == NO_LEADER;
	return (int)syscall(SYS_perf_event_open, &attr, -1, cpu, leader,
			    PERF_FLAG_FD_CLOEXEC);
}

/*
 * Asking for a CPU's breakpoint waits for an RCU grace period, and getting a
 * thread's interrupts every CPU. So this asks for a thread's with an option that no
 * breakpoint has, which the kernel looks at only once it has accepted the rest.
 * Where a thread cannot have one in the kernel, it must be a CPU's after all.
 */
bool breakpoints_allowed(void)
{
	struct perf_event_attr attr = breakpoint_on(arch.some_kernel_address);
	bool per_thread = arch.has_kernel_breakpoints_per_thread;
	int fd;

	attr.disabled = attr.aux_output = 1;
	fd = (int)syscall(SYS_perf_event_open, &attr, per_thread ? 0 : -1,
			  per_thread ? -1 : sched_getcpu(), NO_LEADER,
			  PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? errno == EOPNOTSUPP : !close(fd);
}

static int add_event(struct perf_events *events, int fd, int program)
{
	if (fd < 0)
		return -1;
	if (ioctl(fd, PERF_EVENT_IOC_SET_BPF, program)) {
		int error = errno;

		close(fd);
		errno = error;
		return -1;
	}
	*APPEND(events->fds, events->count) = fd;
	return 0;
}

int perf_events_add_breakpoint(struct perf_events *group, uint64_t address,
			       int cpu, int program)
{
	int leader = group->count ? group->fds[0] : NO_LEADER;

	return add_event(group, open_breakpoint(address, cpu, leader), program);
}

static struct perf_event_attr counter_of(enum sample_unit unit)
{
	bool cycles = unit == SAMPLE_BY_CYCLES;

	return (struct perf_event_attr){
		.type = cycles ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
		.size = sizeof(struct perf_event_attr),
		.config = cycles ? PERF_COUNT_HW_CPU_CYCLES :
				   PERF_COUNT_SW_CPU_CLOCK,
		.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
		/* Or it would take turns with other users of the counters. */
		.pinned = cycles,
	};
}

int perf_events_add_sampler(struct perf_events *events, enum sample_unit unit,
			    uint64_t period, int cpu, int program)
{
	struct perf_event_attr attr = counter_of(unit);

	attr.sample_period = period;
	attr.disabled = 1;
	return add_event(events,
			 (int)syscall(SYS_perf_event_open, &attr, -1, cpu,
				      NO_LEADER, PERF_FLAG_FD_CLOEXEC),
			 program);
}

void perf_events_enable(const struct perf_events *events, bool enable)
{
	for (size_t i = 0; i < events->count; i++)
		ioctl(events->fds[i],
		      enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
		      0);
}

struct perf_events perf_events_leader(const struct perf_events *group)
{
	return (struct perf_events){ group->fds, MIN(group->count, 1) };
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

double cycles_per_ns(void)
{
	struct perf_event_attr attr = counter_of(SAMPLE_BY_CYCLES);
	/* A thread's own event would have the kernel patch its scheduler. */
	int fd = (int)syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(),
			      NO_LEADER, PERF_FLAG_FD_CLOEXEC);
	uint64_t start = now_ns();
	struct reading reading;

	if (fd < 0)
		return 0;
	while (now_ns() - start < CYCLE_COUNTING_NS)
		;
	reading = read_event(fd);
	close(fd);
	return (double)reading.hits / (double)MAX(reading.running_ns, 1);
}

uint64_t perf_events_hits(const struct perf_events *events)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < events->count; i++)
		sum += read_event(events->fds[i]).hits;
	return sum;
}

bool perf_events_alive(const struct perf_events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		uint64_t before = read_event(events->fds[i]).running_ns;

		/* Its clock may be as coarse as the tick. */
		for (int ms = 0;
		     read_event(events->fds[i]).running_ns == before; ms++) {
			if (ms == 20)
				return false;
			usleep(1000);
		}
	}
	return true;
}

void perf_events_trim(struct perf_events *events, size_t keep)
{
	int error = errno;

	while (events->count > keep)
		close(events->fds[--events->count]);
	if (!events->count) {
		free(events->fds);
		events->fds = NULL;
	}
	errno = error;
}
