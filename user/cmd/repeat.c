// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/phrase.h"
#include "cmd/batch.h"
#include "cmd/repeat.h"
#include "view/text/runs.h"

/* Such a run did less than the others, and would mislead a comparison. */
static int refuse_cut_short(const struct batch *batch, const struct run *run,
			    struct error *err)
{
	if (run->ending == ENDED_BY_TARGET)
		return fail(err, "give a process that outlasts all the runs",
			    "process %d has exited, so run %u is not kept",
			    batch->options->trace.target.pid, batch->next);
	if (run->status)
		return fail(
			err,
			"mend the command, or wrap it if that status is no failure",
			"the command ended with status %d, so run %u is not kept",
			run->status, batch->next);
	return 0;
}

/* Returns the exit status. */
static int make_runs(struct batch *batch, struct runs_summary *kept)
{
	const struct run *run;
	struct error err;

	while (kept->count < batch->count && !batch_is_interrupted(batch)) {
		if (batch_run(batch, &run, &err)) {
			error_print(&err);
			return run->status;
		}
		if (run->ending == ENDED_BY_SIGNAL)
			break;
		if (refuse_cut_short(batch, run, &err)) {
			error_print(&err);
			return run->ending == ENDED_BY_TARGET ? EXIT_FAILURE :
								run->status;
		}
		if (batch_save(batch, &err))
			return error_print(&err);
		recorder_print_interval(batch->recorder);
		run_line_print(stdout, kept, run->rec);
		/* The next run's command writes there too. */
		fflush(stdout);
	}
	if (kept->count < batch->count)
		notice("interrupted after %u of %u runs", kept->count,
		       batch->count);
	return EXIT_SUCCESS;
}

int record_repeatedly(const struct record_options *options)
{
	struct batch batch = { .options = options, .count = options->repeat };
	struct runs_summary kept = { .wanted = batch.count };
	struct error err;
	int status = batch_open(&batch, &err) ? error_print(&err) :
						make_runs(&batch, &kept);

	if (kept.count)
		runs_summary_print(stdout, &kept, options->output,
				   batch_file(&batch, 0));
	batch_close(&batch, kept.count == batch.count);
	return status;
}
