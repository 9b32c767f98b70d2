// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/phrase.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "model/recording_file.h"
#include "view/text/report.h"

static const char help[] =
	"Usage: maplescope report FILE...\n"
	"\n"
	"Prints recordings that 'maplescope record -o' saved. It needs no privilege.\n"
	"\n"
	"Example:\n"
	"  maplescope report mmap.json\n";

int cmd_report(int argc, char **argv)
{
	int status =
		options_parse(argc, argv, NO_OPTIONS, OPTIONS_ANYWHERE, help);

	if (status >= 0)
		return status;
	if (optind == argc)
		return usage_error(argv[0], "the recording is missing");
	status = EXIT_SUCCESS;
	for (int i = optind; i < argc; i++) {
		struct error err;
		struct recording *rec = recording_load(argv[i], &err);

		if (!rec) {
			status = error_print(&err);
			continue;
		}
		if (i > optind)
			putchar('\n');
		if (argc - optind > 1)
			text_wrap(stdout, "file     ", "%s", argv[i]);
		report_print(stdout, rec);
		if (*recording_unknown_members(rec))
			notice("%s has members that this maplescope does not know (%s); a newer one may show them",
			       argv[i], recording_unknown_members(rec));
		recording_destroy(rec);
		phrases_free();
	}
	return status;
}
