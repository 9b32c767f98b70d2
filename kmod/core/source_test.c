// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs a carried source's own lib/test_maple_tree.c. That cannot be interrupted,
 * so it runs on a workqueue, and its caller can still be killed.
 */

#include <linux/completion.h>
#include <linux/string.h>
#include <linux/workqueue.h>

#include "kmod/core/core.h"

static struct {
	const struct ms_engine *engine;
	unsigned int checks, passed;
	int error;
} source_run;

static DECLARE_COMPLETION(source_done);

static void run_source_test(struct work_struct *work)
{
	source_run.error = source_run.engine->source_test(&source_run.checks,
							  &source_run.passed);
	module_put(source_run.engine->owner);
	complete_all(&source_done);
}

static DECLARE_WORK(source_work, run_source_test);

int ms_source_test_wait(void)
{
	if (source_run.engine && wait_for_completion_killable(&source_done))
		return -EINTR;
	return 0;
}

void ms_source_test_exit(void)
{
	flush_work(&source_work);
}

int ms_source_test_run(struct ms_job *job)
{
	if (!job->engine->carried) {
		job->result->verdict = MS_SKIPPED;
		strscpy(job->result->message,
			"the running kernel's tree has no validation built in; carry its source");
		return 0;
	}
	reinit_completion(&source_done);
	source_run.engine = job->engine;
	__module_get(job->engine->owner);
	queue_work(system_long_wq, &source_work);
	if (wait_for_completion_killable(&source_done))
		return -EINTR;
	ms_figure(job, "checks", source_run.checks);
	if (source_run.error || !source_run.checks ||
	    source_run.passed != source_run.checks)
		return ms_fail(job,
			       "%u of %u checks passed; dmesg has the failures",
			       source_run.passed, source_run.checks);
	return 0;
}
