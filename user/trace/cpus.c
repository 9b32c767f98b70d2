// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sched.h>
#include <string.h>

#include "base/phrase.h"
#include "files/infile.h"
#include "trace/cpus.h"

/* Adds the CPUs of a list such as "0-3,8". Other text, and NULL, add none. */
static void add_list(bool *cpus, int possible, const char *at)
{
	while (at && *at >= '0' && *at <= '9') {
		char *end;
		long first = strtol(at, &end, 10);
		long last = *end == '-' ? strtol(end + 1, &end, 10) : first;

		for (long cpu = first; cpu <= last && cpu < possible; cpu++)
			cpus[cpu] = true;
		at = end + (*end == ',');
	}
}

bool *cpus_online(int possible)
{
	bool *cpus = xcalloc(possible, sizeof(*cpus));

	add_list(cpus, possible, read_text("/sys/devices/system/cpu/online"));
	return cpus;
}

bool *cpus_isolated(int possible)
{
	static const char *const lists[] = {
		"/sys/devices/system/cpu/isolated",
		"/sys/devices/system/cpu/nohz_full",
		"/sys/fs/cgroup/cpuset.cpus.isolated",
	};
	bool *cpus = xcalloc(possible, sizeof(*cpus));

	for_each_in(path, lists, ARRAY_SIZE(lists))
		add_list(cpus, possible, read_text(*path));
	return cpus;
}

/* All that are online if there is no such task. 0 is this thread. */
static bool *affinity_of(pid_t task, int possible)
{
	cpu_set_t *set = must(CPU_ALLOC(possible));
	size_t size = CPU_ALLOC_SIZE(possible);
	bool *cpus = cpus_online(possible);

	if (!sched_getaffinity(task, size, set))
		for (int cpu = 0; cpu < possible; cpu++)
			cpus[cpu] = CPU_ISSET_S(cpu, size, set);
	CPU_FREE(set);
	return cpus;
}

/* A cgroup without the cpuset controller has the CPUs of its nearest ancestor with it. */
static bool *cpuset_of(int cgroup, int possible)
{
	const char *path = "cpuset.cpus.effective";

	for (int step = 0; step < MAX_CGROUP_STEPS; step++) {
		int fd = openat(cgroup, path, O_RDONLY | O_CLOEXEC);

		if (fd >= 0) {
			bool *cpus = xcalloc(possible, sizeof(*cpus));

			add_list(cpus, possible, read_text_and_close(fd));
			return cpus;
		}
		path = phrase("../%s", path);
	}
	return cpus_online(possible);
}

bool *cpus_of_target(const struct session *session)
{
	enum target_kind kind = session->target.kind;

	if (kind == TARGET_COMMAND || kind == TARGET_PID)
		return affinity_of(session->target.pid, session->nr_cpus);
	if (kind == TARGET_CGROUP)
		return cpuset_of(session->cgroup_fd, session->nr_cpus);
	return cpus_online(session->nr_cpus);
}

bool *cpus_for_housekeeping(int possible)
{
	bool *cpus = affinity_of(0, possible);
	bool *isolated = cpus_isolated(possible);
	bool any_left = false;

	for (int cpu = 0; cpu < possible; cpu++)
		any_left |= cpus[cpu] && !isolated[cpu];
	for (int cpu = 0; any_left && cpu < possible; cpu++)
		cpus[cpu] &= !isolated[cpu];
	free(isolated);
	return cpus;
}

const char *cpus_text(const bool *cpus, int possible)
{
	const char *text = "";

	for (int cpu = 0; cpu < possible; cpu++) {
		int first = cpu;

		if (!cpus[cpu])
			continue;
		while (cpu + 1 < possible && cpus[cpu + 1])
			cpu++;
		phrase_append(&text, ",",
			      first == cpu ? phrase("%d", cpu) :
					     phrase("%d-%d", first, cpu));
	}
	return text;
}

int cpus_confine(pthread_t thread, const bool *cpus, int possible)
{
	cpu_set_t *set = must(CPU_ALLOC(possible));
	size_t size = CPU_ALLOC_SIZE(possible);
	int error;

	CPU_ZERO_S(size, set);
	for (int cpu = 0; cpu < possible; cpu++)
		if (cpus[cpu])
			CPU_SET_S(cpu, size, set);
	error = pthread_setaffinity_np(thread, size, set);
	CPU_FREE(set);
	return error;
}

int cpu_confine(pthread_t thread, int cpu, int possible)
{
	bool *only = xcalloc(possible, sizeof(*only));
	int error;

	only[cpu] = true;
	error = cpus_confine(thread, only, possible);
	free(only);
	return error;
}

struct cpu_pin cpu_pin_here(int possible)
{
	bool *allowed = cpus_for_housekeeping(possible);
	int here = sched_getcpu();
	struct cpu_pin pin = { MAX(here, 0), possible,
			       affinity_of(0, possible) };

	for (int step = 0; step < possible && !allowed[pin.cpu]; step++)
		pin.cpu = (pin.cpu + 1) % possible;
	free(allowed);
	cpu_confine(pthread_self(), pin.cpu, possible);
	return pin;
}

void cpu_unpin(struct cpu_pin *pin)
{
	cpus_confine(pthread_self(), pin->before, pin->possible);
	free(pin->before);
}
