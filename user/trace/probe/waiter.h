/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_WAITER_H
#define TRACE_PROBE_WAITER_H

/* A small thread that spends its life waiting, and can be ended while it does. */

#include <pthread.h>

#include "base/base.h"

#define NO_DESCRIPTOR (-1)
#define NO_TIMEOUT (-1)

struct waiter {
	bool exists;
	pthread_t thread;
	int ending; /* an eventfd */
};

enum wakening {
	WOKEN_BY_DESCRIPTOR,
	WOKEN_BY_TIMEOUT,
	WOKEN_TO_END,
};

/* The thread takes no signals, and preempts others when it wakes. Else -1 and errno. */
int waiter_create(struct waiter *waiter, void *(*run)(void *), void *argument);
/* Returns once the thread has, if there is one. */
void waiter_end(struct waiter *waiter);

/* For the thread. A descriptor that has gone dead ends it too. */
enum wakening waiter_wait(const struct waiter *waiter, int fd, int timeout_ms);

#endif
