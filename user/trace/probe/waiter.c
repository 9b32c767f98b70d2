// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "trace/cpus.h"
#include "trace/probe/waiter.h"

#define STACK_SIZE (128UL << 10)

int waiter_create(struct waiter *waiter, void *(*run)(void *), void *argument)
{
	struct sched_param highest = { sched_get_priority_max(SCHED_FIFO) };
	pthread_attr_t attributes;
	sigset_t all;
	int error;

	waiter->ending = eventfd(0, EFD_CLOEXEC);
	if (waiter->ending < 0)
		return -1;
	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_attr_setsigmask_np(&attributes, &all);
	error = pthread_create(&waiter->thread, &attributes, run, argument);
	pthread_attr_destroy(&attributes);
	if (error) {
		close(waiter->ending);
		errno = error;
		return -1;
	}
	/* Where this is refused, the thread may have to wait for a time slice to end. */
	pthread_setschedparam(waiter->thread, SCHED_FIFO, &highest);
	waiter->exists = true;
	return 0;
}

void waiter_end(struct waiter *waiter)
{
	if (!waiter->exists)
		return;
	/* On a CPU of its own, a real-time task could keep it from ever ending. */
	cpu_confine(waiter->thread, sched_getcpu(), libbpf_num_possible_cpus());
	eventfd_write(waiter->ending, 1);
	pthread_join(waiter->thread, NULL);
	close(waiter->ending);
	waiter->exists = false;
}

enum wakening waiter_wait(const struct waiter *waiter, int fd, int timeout_ms)
{
	struct pollfd fds[] = { { waiter->ending, POLLIN, 0 },
				{ fd, POLLIN, 0 } };
	int ready;

	do
		ready = poll(fds, ARRAY_SIZE(fds), timeout_ms);
	while (ready < 0 && errno == EINTR);
	if (ready < 0 || fds[0].revents || fds[1].revents & ~POLLIN)
		return WOKEN_TO_END;
	return ready ? WOKEN_BY_DESCRIPTOR : WOKEN_BY_TIMEOUT;
}
