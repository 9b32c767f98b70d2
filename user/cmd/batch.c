// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <unistd.h>

#include "base/phrase.h"
#include "cmd/batch.h"
#include "cmd/stage.h"
#include "files/folder.h"
#include "files/outfile.h"
#include "model/recording_file.h"
#include "model/runs.h"
#include "process/child.h"
#include "process/orphans.h"
#include "trace/kernel.h"
#include "trace/types/kernel_types.h"

const char *batch_file(const struct batch *batch, unsigned int index)
{
	const char *folder = batch->options->output;

	return batch->is_sweep ? phrase("%s/layout-%04u.json", folder, index) :
				 phrase("%s/run-%04u.json", folder, index + 1);
}

static int make_folder(const struct batch *batch, struct error *err)
{
	const char *folder = batch->options->output;

	if (folder_make(folder, err))
		return -1;
	if (runs_exist(folder))
		return fail(err, "choose another with -o, or empty it",
			    "%s already holds recordings", folder);
	return outfile_check(batch_file(batch, 0), err);
}

/* They would compete with the next run, and its machine-wide series would count them. */
static int end_orphans(struct error *err)
{
	if (!orphans_exist())
		return 0;
	notice("the command left processes running, which are ended before its next run");
	if (orphans_end(CHILD_GRACE_NS))
		return 0;
	return fail(err, "make the command wait for them",
		    "the processes that the command left cannot be ended");
}

/* So that a missing sudo is not found only after all the untraced runs. */
static int check_kernel(struct error *err)
{
	struct kernel_features features;
	struct kernel_types *types = kernel_inspect(&features, err);

	if (!types)
		return -1;
	kernel_types_close(types);
	return 0;
}

/* The runs before one that fails are still worth tracing, so its failure waits. */
static void run_all_untraced(struct batch *batch)
{
	struct error *err = &batch->untraced_failure;

	for_each_in(run, batch->runs, batch->count) {
		stage_begin(STAGE_UNTRACED);
		if (isatty(STDERR_FILENO))
			notice("untraced run %u of %u", batch->nr_untraced + 1,
			       batch->count);
		if ((batch->nr_untraced && end_orphans(err)) ||
		    recorder_run_untraced(batch->recorder, run, err))
			return;
		batch->nr_untraced++;
		phrases_free();
	}
}

int batch_open(struct batch *batch, struct error *err)
{
	const struct record_options *options = batch->options;

	if (make_folder(batch, err) || (options->untraced && check_kernel(err)))
		return -1;
	batch->recorder = recorder_create(options, err);
	if (!batch->recorder)
		return -1;
	batch->runs = xcalloc(batch->count, sizeof(*batch->runs));
	for (unsigned int i = 0; i < batch->count; i++)
		batch->runs[i].layout = batch->is_sweep ? i : options->layout;
	batch->runs[batch->count - 1].is_last = true;
	if (options->untraced)
		run_all_untraced(batch);
	return 0;
}

static void forget_last_recording(struct batch *batch)
{
	if (batch->next)
		recording_destroy(batch->runs[batch->next - 1].rec);
	phrases_free();
}

int batch_run(struct batch *batch, const struct run **made, struct error *err)
{
	const struct record_options *options = batch->options;
	bool follows_a_run = batch->next || options->untraced;
	unsigned int index = batch->next;
	struct run *run = &batch->runs[index];

	forget_last_recording(batch);
	stage_begin(STAGE_TRACED);
	batch->next++;
	*made = run;
	if (options->untraced && index == batch->nr_untraced)
		*err = batch->untraced_failure;
	else if (!options->command || !follows_a_run || !end_orphans(err))
		return recorder_run(batch->recorder, run, err);
	run->status = EXIT_FAILURE;
	return -1;
}

int batch_save(const struct batch *batch, struct error *err)
{
	unsigned int index = batch->next - 1;

	return recording_save(batch_file(batch, index), recording_write,
			      batch->runs[index].rec, err);
}

bool batch_is_interrupted(const struct batch *batch)
{
	return recorder_stop_signal(batch->recorder);
}

void batch_close(struct batch *batch, bool is_complete)
{
	int signal = batch->recorder && !is_complete ?
			     recorder_stop_signal(batch->recorder) :
			     0;

	stage_begin(STAGE_FINISHING);
	recorder_destroy(batch->recorder);
	forget_last_recording(batch);
	free(batch->runs);
	if (signal) {
		fflush(stdout);
		die_of(signal);
	}
}
