/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_THREAD_H
#define PROCESS_THREAD_H

#include <pthread.h>

/* Returns an errno. The thread gets no signal, as those are the main thread's. */
int thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
