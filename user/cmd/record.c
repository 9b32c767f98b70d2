// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "cmd/cmd.h"
#include "cmd/record_capture.h"
#include "cmd/recorder.h"
#include "cmd/repeat.h"
#include "cmd/stage.h"
#include "files/outfile.h"
#include "model/recording_file.h"
#include "view/text/report.h"

/* Saves first, and prints the report even if that failed. It frees @output. */
static int save_and_report(const struct record_options *options,
			   struct recorder *recorder, const struct run *run,
			   struct outfile *output, struct capture_file *capture)
{
	int status = run->status;
	struct error err;

	if (output) {
		recording_write(outfile_stream(output), run->rec);
		if (outfile_commit(output, &err))
			status = error_print(&err);
	}
	if (capture && capture_file_commit(capture, &err)) {
		status = error_print(&err);
		capture = NULL;
	}
	if (run->ending == ENDED_BY_TARGET)
		notice("process %d has exited; the recording ends here",
		       options->trace.target.pid);
	recorder_print_interval(recorder);
	if (options->command || options->interval_ns)
		putchar('\n');
	report_print(stdout, MARKUP_TEXT,
		     options->reports_in_full ? VERBOSITY_FULL :
						VERBOSITY_BRIEF,
		     run->rec);
	if (capture) {
		fflush(stdout);
		capture_file_describe(capture);
	}
	return status;
}

static int make_run(const struct record_options *options,
		    struct recorder *recorder, struct run *run,
		    struct error *err)
{
	if (options->untraced) {
		stage_begin(STAGE_UNTRACED);
		if (recorder_run_untraced(recorder, run, err))
			return -1;
	}
	stage_begin(STAGE_TRACED);
	if (recorder_run(recorder, run, err))
		return -1;
	stage_begin(STAGE_FINISHING);
	return 0;
}

static int record_once(struct record_options *options)
{
	struct run run = { .layout = options->layout, .is_last = true };
	struct recorder *recorder = NULL;
	struct capture_file *capture = NULL;
	struct outfile *output = NULL;
	struct error err;
	int status;

	if ((options->output &&
	     !(output = outfile_open(options->output, &err))) ||
	    (options->capture &&
	     !(capture = capture_file_open(options, &err))) ||
	    (options->textfile && outfile_check(options->textfile, &err)) ||
	    !(recorder = recorder_create(options, &err)) ||
	    make_run(options, recorder, &run, &err)) {
		error_print(&err);
		status = run.status ?: EXIT_FAILURE;
		if (output)
			outfile_discard(output);
	} else {
		status = save_and_report(options, recorder, &run, output,
					 capture);
	}
	recorder_destroy(recorder);
	capture_file_close(capture);
	recording_destroy(run.rec);
	return status;
}

int cmd_record(int argc, char **argv)
{
	struct record_options options;
	int status = record_options_parse(argc, argv, NULL, &options);

	if (status >= 0)
		return status;
	return options.repeat ? record_repeatedly(&options) :
				record_once(&options);
}
