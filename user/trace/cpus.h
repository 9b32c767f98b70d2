/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CPUS_H
#define TRACE_CPUS_H

/* Sets of CPUs. Each is a flag for every possible CPU, and the caller frees it. */

#include <pthread.h>

#include "trace/session.h"

bool *cpus_online(int possible);
/* Those of isolcpus=, nohz_full= and isolated cpuset partitions. */
bool *cpus_isolated(int possible);
/* Those that the target may use at present: its affinity, or its cgroup's cpuset. */
bool *cpus_of_target(const struct session *session);
/* Those for our own threads: our affinity, less the isolated ones unless that is all. */
bool *cpus_for_housekeeping(int possible);

/* A phrase such as "0-3,8". */
const char *cpus_text(const bool *cpus, int possible);

/* These two return an error number, as the pthread functions do. */
int cpus_confine(pthread_t thread, const bool *cpus, int possible);
int cpu_confine(pthread_t thread, int cpu, int possible);

struct cpu_pin {
	int cpu, possible;
	bool *before;
};

/* Keeps this thread on one CPU for housekeeping, the present one if it can. */
struct cpu_pin cpu_pin_here(int possible);
void cpu_unpin(struct cpu_pin *pin);

#endif
