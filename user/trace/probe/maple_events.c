// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/phrase.h"
#include "files/infile.h"
#include "trace/probe/maple_events.h"

/* Its number in tracefs, or -1. */
static long event_id(const char *event)
{
	const char *id = read_text(
		phrase("/sys/kernel/tracing/events/maple_tree/%s/id", event));

	return id && *id ? strtol(id, NULL, 10) : -1;
}

static int open_disabled(unsigned int type, uint64_t config)
{
	struct perf_event_attr attr = { .type = type,
					.size = sizeof(attr),
					.config = config,
					.disabled = 1 };

	return (int)syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1,
			    PERF_FLAG_FD_CLOEXEC);
}

/* Closing a tracepoint's event waits for RCU, so a dummy event is tried instead. */
bool maple_events_allowed(void)
{
	int fd;

	if (event_id("ma_write") < 0)
		return false;
	fd = open_disabled(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	return fd >= 0 && !close(fd);
}

/* The program runs on every CPU, even while the event that carries it is disabled. */
struct bpf_link *maple_event_attach(struct bpf_program *program,
				    const char *event)
{
	int fd = open_disabled(PERF_TYPE_TRACEPOINT, event_id(event));
	struct bpf_link *link;

	if (fd < 0)
		return NULL;
	link = bpf_program__attach_perf_event(program, fd);
	if (link)
		ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	else
		close(fd);
	return link;
}
