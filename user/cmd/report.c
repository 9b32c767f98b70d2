// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/phrase.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "model/recording_file.h"
#include "view/text/report.h"

static const char help[] =
	"Usage: maplescope report [OPTIONS] FILE...\n"
	"\n"
	"Prints recordings that 'maplescope record -o' saved: the finding, and the\n"
	"figures that bear on it. It needs no privilege.\n"
	"\n"
	"  --full                print every row, histogram, stack and caveat\n"
	"  -f, --format FORMAT   text, or markdown for a bug tracker\n"
	"\n"
	"Example:\n"
	"  maplescope report mmap.json\n";

static const struct format {
	const char *name;
	enum markup markup;
} formats[] = {
	{ "text", MARKUP_TEXT },
	{ "markdown", MARKUP_MARKDOWN },
};

static void print_file_name(enum markup markup, const char *path)
{
	if (markup == MARKUP_TEXT)
		text_wrap(stdout, "file     ", "%s", path);
	else
		print_title(stdout, markup, "File: %s", path);
}

int cmd_report(int argc, char **argv)
{
	bool is_full = false;
	int format = 0;
	const struct option_row rows[] = {
		{ "full", .flag = &is_full },
		{ "format", 'f', .choices = CHOICES(formats),
		  .choice = &format },
		{},
	};
	int status = options_parse(argc, argv, rows, OPTIONS_ANYWHERE, help);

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
			print_file_name(formats[format].markup, argv[i]);
		report_print(stdout, formats[format].markup,
			     is_full ? VERBOSITY_FULL : VERBOSITY_BRIEF, rec);
		if (*recording_unknown_members(rec))
			notice("%s has members that this maplescope does not know (%s); a newer one may show them",
			       argv[i], recording_unknown_members(rec));
		recording_destroy(rec);
		phrases_free();
	}
	return status;
}
