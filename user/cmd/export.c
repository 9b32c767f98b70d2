// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "cmd/cmd.h"
#include "model/recording_file.h"
#include "util/outfile.h"
#include "util/parse.h"
#include "view/csv.h"

static const struct format {
	const char *name, *summary;
	void (*write)(FILE *out, const struct recording *rec);
} formats[] = {
	{ "csv", "a row for each series", csv_export },
	{ "json", "the recording itself, checked and rewritten",
	  recording_write },
};

static int print_help(void)
{
	puts("Usage: maplescope export --format FORMAT [-o OUT] FILE\n\n"
	     "Converts a recording, to standard output unless -o names a file.\n");
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		printf("  %-11s %s\n", formats[i].name, formats[i].summary);
	puts("\nExample:\n  maplescope export --format csv mmap.json");
	return EXIT_SUCCESS;
}

static int export(const struct format *format, const char *input,
		  const char *output)
{
	struct error err;
	struct recording *rec = recording_load(input, &err);
	struct outfile *file = rec ? outfile_open(output, &err) : NULL;

	if (file)
		format->write(outfile_stream(file), rec);
	recording_destroy(rec);
	return !file || outfile_commit(file, &err) ? error_print(&err) :
						     EXIT_SUCCESS;
}

int cmd_export(int argc, char **argv)
{
	static const struct option longs[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "output", required_argument, NULL, 'o' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	const char *output = NULL;
	int option, format = -1;
	struct error err;

	while ((option = next_option(argc, argv, ":f:o:h", longs)) != -1) {
		if (option == '?' || option == 'h')
			return option == 'h' ? print_help() : EXIT_USAGE;
		if (option == 'o')
			output = optarg;
		else if ((format = parse_row("--format", optarg, formats,
					     &err)) < 0)
			return bad_value(&err);
	}
	if (format < 0)
		return usage_error(argv[0], "--format is missing");
	if (argc - optind != 1)
		return usage_error(argv[0], "give exactly one recording");
	if (output && is_same_file(output, argv[optind]) &&
	    formats[format].write != recording_write)
		return usage_error(argv[0], "-o would overwrite the recording");
	return export(&formats[format], argv[optind], output);
}
