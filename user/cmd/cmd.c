// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cmd/cmd.h"

const struct option only_help[] = { { "help", no_argument, NULL, 'h' }, {} };

int next_option(int argc, char **argv, const char *shorts,
		const struct option *longs)
{
	int option = getopt_long(argc, argv, shorts, longs, NULL);
	const char *word = argv[optind - 1];

	if (option == ':')
		usage_error(argv[0], "%s needs a value", word);
	else if (option != '?')
		return option;
	else if (optopt && strncmp(word, "--", 2) != 0)
		usage_error(argv[0], "there is no option -%c", optopt);
	else
		usage_error(argv[0], "there is no option %s", word);
	return '?';
}

int help_or_usage(int option, const char *help)
{
	if (option != 'h')
		return EXIT_USAGE;
	fputs(help, stdout);
	return 0;
}
