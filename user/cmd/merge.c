// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "cmd/cmd.h"
#include "model/merge.h"
#include "model/recording_file.h"
#include "model/runs.h"

static const char help[] =
	"Usage: maplescope merge -o OUT FILE...\n"
	"\n"
	"Adds up recordings, or folders of them, of one kernel, clock and timing source.\n"
	"The sum is one run to 'maplescope compare', so give that the folders instead.\n"
	"\n"
	"Example:\n"
	"  maplescope merge -o fleet.json host1.json host2.json\n";

static int add(void *context, struct recording *rec, const char *file,
	       struct error *err)
{
	struct recording **sum = context;
	int result;

	if (!*sum) {
		*sum = rec;
		return 0;
	}
	result = recording_merge(*sum, rec, file, err);
	recording_destroy(rec);
	return result;
}

static int merge(const char *const paths[], size_t count, const char *output,
		 struct error *err)
{
	struct recording *sum = NULL;
	int result;

	/* The output may be an input that is named as a file: that keeps a running total. */
	for (size_t i = 0; i < count; i++)
		if (runs_include(paths[i], output))
			return fail(err, "put the sum outside that folder",
				    "%s would be both a run and the sum",
				    output);
	result = runs_visit_all(paths, count, add, &sum, err);
	if (!result) {
		recording_finish_sum(sum);
		result = recording_check(sum, err) ?:
				 recording_save(output, recording_write, sum,
						err);
	}
	recording_destroy(sum);
	return result;
}

int cmd_merge(int argc, char **argv)
{
	const char *output = NULL;
	const struct option_row rows[] = { { "output", 'o', .text = &output },
					   {} };
	int status = options_parse(argc, argv, rows, OPTIONS_ANYWHERE, help);
	struct error err;

	if (status >= 0)
		return status;
	if (!output || optind == argc)
		return usage_error(argv[0], "give -o and the recordings");
	if (merge((const char *const *)argv + optind, argc - optind, output,
		  &err))
		return error_print(&err);
	return EXIT_SUCCESS;
}
