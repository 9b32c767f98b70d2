// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bpf/bpf.h>

#include "trace/probe/doorbell.h"

/* The control page, and one of records. */
#define BUFFER_SIZE (2 * (size_t)getpagesize())

int doorbell_open(struct doorbell *bell, int map, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_BPF_OUTPUT,
		.sample_type = PERF_SAMPLE_RAW,
		.sample_period = 1,
		.wakeup_events = 1,
	};
	int error;

	bell->fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1,
				PERF_FLAG_FD_CLOEXEC);
	if (bell->fd < 0)
		return -1;
	/* The kernel overwrites a buffer that is mapped read-only, so nobody need empty it. */
	bell->buffer =
		mmap(NULL, BUFFER_SIZE, PROT_READ, MAP_SHARED, bell->fd, 0);
	if (bell->buffer != MAP_FAILED &&
	    !bpf_map_update_elem(map, &cpu, &bell->fd, BPF_ANY))
		return 0;
	error = errno;
	doorbell_close(bell);
	errno = error;
	return -1;
}

void doorbell_close(struct doorbell *bell)
{
	if (!bell->buffer)
		return;
	if (bell->buffer != MAP_FAILED)
		munmap(bell->buffer, BUFFER_SIZE);
	close(bell->fd);
	bell->buffer = NULL;
}
