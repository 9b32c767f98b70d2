// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/phrase.h"
#include "cmd/cmd.h"
#include "process/script.h"

static const char help[] =
	"Usage: maplescope cache\n"
	"       maplescope cache --prune [--older-than TIME]\n"
	"       maplescope cache --remove NAME...\n"
	"\n"
	"Lists what maplescope has downloaded and built, with its size and last use.\n"
	"MAPLESCOPE_CACHE says where that is kept.\n"
	"\n"
	"  --prune             remove all that is made again when it is needed: all but\n"
	"                      named kernels, carried engines and what is in use\n"
	"  --older-than TIME   only what was not used for this long, such as 30d\n"
	"  --remove NAME...    a named kernel, or a row of the list\n"
	"\n"
	"Example:\n"
	"  maplescope cache --prune --older-than 30d\n";

int cmd_cache(int argc, char **argv)
{
	bool prunes = false, removes = false, has_age = false;
	uint64_t age_ns = 0;
	const struct option_row rows[] = {
		{ "prune", .flag = &prunes },
		{ "older-than", .duration = &age_ns, .given = &has_age },
		{ "remove", .flag = &removes },
		{},
	};
	int status = options_parse(argc, argv, rows, OPTIONS_ANYWHERE, help);
	const struct script_option options[] = {
		{ "PRUNE", SCRIPT_FLAG(prunes) },
		{ "UNUSED_SECONDS",
		  phrase("%" PRIu64, (uint64_t)(age_ns / NSEC_PER_SEC)) },
		{},
	};
	struct error err;

	if (status >= 0)
		return status;
	if (!removes && optind < argc)
		return usage_error(argv[0], "unexpected argument '%s'",
				   argv[optind]);
	if (removes && (prunes || optind == argc))
		return usage_error(argv[0],
				   "give --prune, or --remove with a name");
	if (has_age && !prunes)
		return usage_error(argv[0], "--older-than goes with --prune");
	script_exec("cache", options, argv + optind, &err);
	return error_print(&err);
}
