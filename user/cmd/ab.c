// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>

#include "base/parse.h"
#include "cmd/cmd.h"
#include "files/folder.h"
#include "process/script.h"

static const char help[] =
	"Usage: maplescope ab --kernel A --kernel B... [OPTIONS] -- COMMAND...\n"
	"\n"
	"Records a command on each kernel in turn, a fresh guest for each run, and\n"
	"compares the later kernels with the first. Each run is also made once untraced.\n"
	"After an interruption, the same command line carries on, unless the workload's\n"
	"files, a kernel, an engine or maplescope has changed.\n"
	"\n"
	"  --kernel KERNEL       as for 'maplescope vm'\n"
	"  --runs N              default 8; 3 with --icount; 1 with --layouts\n"
	"  --layouts N           each run is a sweep of 0 to N-1 padding VMAs\n"
	"  -o, --output FOLDER   keeps each kernel's recordings; default ab-1\n"
	"  --icount, --iommu MODE, --module, --timeout TIME      as for vm\n"
	"  --timing SOURCE                                       as for record\n"
	"  --format FORMAT, --fail-above PERCENT                 as for compare\n"
	"\n"
	"Example:\n"
	"  maplescope ab --kernel 7.0 --kernel 7.1 --icount -- maplescope bench brk\n";

static const struct option longs[] = {
	{ "kernel", required_argument, NULL, 'k' },
	{ "runs", required_argument, NULL, 'n' },
	{ "layouts", required_argument, NULL, 'l' },
	{ "output", required_argument, NULL, 'o' },
	{ "icount", no_argument, NULL, 'p' },
	{ "iommu", required_argument, NULL, 'u' },
	{ "module", no_argument, NULL, 'M' },
	{ "timeout", required_argument, NULL, 't' },
	{ "timing", required_argument, NULL, 's' },
	{ "format", required_argument, NULL, 'f' },
	{ "fail-above", required_argument, NULL, 'F' },
	{ "help", no_argument, NULL, 'h' },
	{},
};

/* The script takes plain digits, however the count was typed. */
static int rewrite_count(const char *name, char **value, struct error *err)
{
	uint64_t count;

	if (parse_number(name, *value, 1, 10000, &count, err))
		return -1;
	free(*value);
	*value = xasprintf("%u", (unsigned int)count);
	return 0;
}

/* What would otherwise be found wrong only after many boots. */
static int check(int option, const char *name, char **value, struct error *err)
{
	static const char *const formats[] = { "text", "csv", "markdown",
					       "html" };

	if (option == 'n' || option == 'l')
		return rewrite_count(name, value, err);
	if (option == 'f')
		return MIN(parse_row(name, *value, formats, err), 0);
	return option == 'F' ?
		       parse_percent(name, *value, &(double){ 0 }, err) :
		       0;
}

/* The script gets each option as two words, its long name and its value. */
static int translate(int argc, char **argv, char **words, size_t *count)
{
	struct error err;
	const char *folder = NULL;
	int option, kernels = 0;

	while ((option = next_option(argc, argv, "+:o:h", longs)) != -1) {
		const struct option *known = longs;

		if (option == '?' || option == 'h')
			return help_or_usage(option, help);
		while (known->val != option)
			known++;
		words[(*count)++] = xasprintf("--%s", known->name);
		words[(*count)++] = xstrdup(known->has_arg ? optarg : "");
		if (check(option, words[*count - 2], &words[*count - 1], &err))
			return bad_value(&err);
		kernels += option == 'k';
		folder = option == 'o' ? optarg : folder;
	}
	if (kernels < 2 || optind == argc)
		return usage_error(
			argv[0], "give --kernel at least twice, and a command");
	if (folder && folder_make(folder, &err))
		return bad_value(&err);
	words[(*count)++] = xstrdup("--");
	while (optind < argc)
		words[(*count)++] = xstrdup(argv[optind++]);
	return -1;
}

int cmd_ab(int argc, char **argv)
{
	char **words = xcalloc(2 * (size_t)argc + 1, sizeof(*words));
	size_t count = 0;
	int status = translate(argc, argv, words, &count);
	struct error err;

	if (status < 0) {
		script_exec("ab", words, &err);
		status = error_print(&err);
	}
	while (count)
		free(words[--count]);
	free(words);
	return status;
}
