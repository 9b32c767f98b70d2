// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "cmd/cmd.h"
#include "model/merge.h"
#include "model/recording_file.h"
#include "model/runs.h"
#include "util/outfile.h"

static const char help[] =
	"Usage: maplescope merge -o OUT FILE...\n"
	"\n"
	"Adds up recordings, or folders of them, of one kernel, clock and timing source.\n"
	"The sum is one run to 'maplescope compare', so give that the folders instead.\n"
	"\n"
	"Example:\n"
	"  maplescope merge -o fleet.json host1.json host2.json\n";

struct job {
	struct recording *sum;
	const char *output, *operand;
};

static int add(void *context, struct recording *rec, const char *file,
	       struct error *err)
{
	struct job *job = context;
	int result;

	/* Named outright, it is a running total. */
	if (file != job->operand && is_same_file(file, job->output)) {
		result = fail(err, "put the sum outside that folder",
			      "%s would be both a run and the sum", file);
	} else if (job->sum) {
		result = recording_merge(job->sum, rec, file, err);
	} else {
		job->sum = rec;
		return 0;
	}
	recording_destroy(rec);
	return result;
}

int cmd_merge(int argc, char **argv)
{
	static const struct option longs[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct job job = {};
	struct outfile *file;
	struct error err;
	int option, result = 0;

	while ((option = next_option(argc, argv, ":o:h", longs)) != -1) {
		if (option != 'o')
			return help_or_usage(option, help);
		job.output = optarg;
	}
	if (!job.output || optind == argc)
		return usage_error(argv[0], "give -o and the recordings");
	for (int i = optind; i < argc && !result; i++) {
		job.operand = argv[i];
		result = runs_visit(argv[i], add, &job, &err);
	}
	file = result || recording_check(job.sum, &err) ?
		       NULL :
		       outfile_open(job.output, &err);
	if (file)
		recording_write(outfile_stream(file), job.sum);
	recording_destroy(job.sum);
	return !file || outfile_commit(file, &err) ? error_print(&err) :
						     EXIT_SUCCESS;
}
