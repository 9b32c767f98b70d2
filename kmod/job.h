/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_JOB_H
#define KMOD_JOB_H

/* One run of a workload or a self-test. */

#include <linux/timekeeping.h>

#include "kmod/engine.h"

struct ms_job {
	const struct ms_engine *engine;
	const struct ms_job_type *type;
	const u64 *args;
	struct ms_result *result;
	u64 random;
};

/* Ends a job whose verdict is MS_FAILED. To user space, the ioctl has succeeded. */
#define MS_JOB_FAILED (-EBADMSG)

/* Only the first failure's message is kept. Returns MS_JOB_FAILED. */
__printf(2, 3) int ms_fail(struct ms_job *job, const char *fmt, ...);

/* Whether an argument is in range. If not, the message says so. */
bool ms_arg_within(struct ms_job *job, enum ms_arg arg, const char *name,
		   u64 least, u64 most);

/* Adds a named number to the result. */
void ms_figure(struct ms_job *job, const char *name, u64 value);

/* Call it in every loop. It reschedules, and returns -EINTR if the task is being killed. */
int ms_yield(void);

/* Below @bound. The same seed gives the same sequence. */
u64 ms_random(u64 *state, u64 bound);

/* How often the kernel has warned since it booted. */
unsigned long ms_warn_count(void);

/* A clock that may be read in any context. */
#define ms_now() ktime_get_mono_fast_ns()
/* What two readings in a row differ by. */
u64 ms_clock_cost(void);

#endif
