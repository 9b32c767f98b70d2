// SPDX-License-Identifier: GPL-2.0-only
/* What workloads and self-tests call while they run. */

#include <linux/atomic.h>
#include <linux/bug.h>
#include <linux/err.h>
#include <linux/export.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/kstrtox.h>
#include <linux/minmax.h>
#include <linux/panic.h>
#include <linux/sched/signal.h>
#include <linux/sprintf.h>
#include <linux/stdarg.h>
#include <linux/string.h>

#include "kmod/core/core.h"

int ms_fail(struct ms_job *job, const char *fmt, ...)
{
	va_list args;

	if (cmpxchg(&job->result->verdict, MS_PASSED, MS_FAILED) == MS_PASSED) {
		va_start(args, fmt);
		vsnprintf(job->result->message, sizeof(job->result->message),
			  fmt, args);
		va_end(args);
	}
	return MS_JOB_FAILED;
}
EXPORT_SYMBOL_GPL(ms_fail);

bool ms_arg_within(struct ms_job *job, enum ms_arg arg, const char *name,
		   u64 least, u64 most)
{
	if (job->args[arg] >= least && job->args[arg] <= most)
		return true;
	ms_fail(job, "--%s must be from %llu to %llu", name, least, most);
	return false;
}

void ms_figure(struct ms_job *job, const char *name, u64 value)
{
	struct ms_result *result = job->result;

	if (WARN_ON_ONCE(result->nr_figures == MS_MAX_FIGURES))
		return;
	strscpy(result->figures[result->nr_figures].name, name, MS_NAME_SIZE);
	result->figures[result->nr_figures++].value = value;
}
EXPORT_SYMBOL_GPL(ms_figure);

int ms_yield(void)
{
	cond_resched();
	return fatal_signal_pending(current) ? -EINTR : 0;
}
EXPORT_SYMBOL_GPL(ms_yield);

/* splitmix64 */
u64 ms_random(u64 *state, u64 bound)
{
	u64 mixed = *state += 0x9e3779b97f4a7c15ULL;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9ULL;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebULL;
	return (mixed ^ mixed >> 31) % bound;
}
EXPORT_SYMBOL_GPL(ms_random);

/* The count itself is not exported. Without the file, only the first warning shows. */
unsigned long ms_warn_count(void)
{
	struct file *file = filp_open("/sys/kernel/warn_count", O_RDONLY, 0);
	unsigned long count = test_taint(TAINT_WARN);
	char text[24] = "";
	loff_t position = 0;

	if (IS_ERR(file))
		return count;
	if (kernel_read(file, text, sizeof(text) - 1, &position) > 0)
		count = simple_strtoul(text, NULL, 10);
	fput(file);
	return count;
}
EXPORT_SYMBOL_GPL(ms_warn_count);

u64 ms_clock_cost(void)
{
	u64 least = U64_MAX;

	for (int i = 0; i < 64; i++) {
		u64 start = ms_now();

		least = min(least, ms_now() - start);
	}
	return least;
}
