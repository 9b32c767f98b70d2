// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <string.h>

#include "base/parse.h"
#include "base/phrase.h"
#include "base/strlist.h"
#include "cmd/cmd.h"
#include "process/script.h"

/* With the longest function's, it must fit a kprobe's name. */
#define MAX_NAME 20

/* What getopt returns for a word that is no option, if asked to with "-" */
#define PLAIN_WORD 1

static const char help[] =
	"Usage: maplescope carry --source TREE [--patch PATCH...] --name NAME [OPTIONS]\n"
	"       maplescope carry --all [--kernel KERNEL]\n"
	"       maplescope carry --remove NAME\n"
	"\n"
	"Compiles a source tree's lib/maple_tree.c and drivers/iommu/iova.c into an\n"
	"engine, which 'maplescope vm --module' then loads. The tree is not changed.\n"
	"It prints the modules to load, in order.\n"
	"\n"
	"  --source TREE     a folder, or Debian's: 6.12, 6.12.107, a release, or latest\n"
	"  --patch PATCH...  diffs, mails, an mbox, a glob or a git format-patch folder;\n"
	"                    files that are not carried are named and left out\n"
	"  --name NAME       lower-case letters, digits and _\n"
	"  --without PATH    middle-append or two-pivots: use a node store in its place\n"
	"  --kernel KERNEL   build for this one now: as for vm, or running. The default\n"
	"                    is running if its headers are installed, else latest\n"
	"  --all             build maplescope.ko and every engine\n"
	"\n"
	"Example:\n"
	"  maplescope carry --source latest --without middle-append --name plain\n";

static const struct option longs[] = {
	{ "source", required_argument, NULL, 's' },
	{ "patch", required_argument, NULL, 'p' },
	{ "name", required_argument, NULL, 'n' },
	{ "without", required_argument, NULL, 'w' },
	{ "kernel", required_argument, NULL, 'k' },
	{ "remove", required_argument, NULL, 'r' },
	{ "all", no_argument, NULL, 'a' },
	{ "help", no_argument, NULL, 'h' },
	{},
};

static const char *const switches[] = { "middle-append", "two-pivots" };

struct request {
	const char *source, *name, *kernel;
	bool all, remove, without[ARRAY_SIZE(switches)];
	struct strlist patches;
};

static bool is_good_name(const char *name)
{
	size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");

	return islower((unsigned char)*name) && !name[length] &&
	       length <= MAX_NAME && strcmp(name, "kernel") != 0 &&
	       strcmp(name, "all") != 0;
}

static int unexpected(const char *command, const char *word)
{
	return usage_error(command, "unexpected argument '%s'", word);
}

static int set_option(struct request *request, int option, const char *value,
		      struct error *err)
{
	if (option == 'w') {
		int choice = parse_row("--without", value, switches, err);

		if (choice < 0)
			return -1;
		request->without[choice] = true;
	}
	request->all |= option == 'a';
	request->remove |= option == 'r';
	if (option == 'n' || option == 'r')
		request->name = value;
	else if (option == 's')
		request->source = value;
	else if (option == 'k')
		request->kernel = value;
	else if (option == 'p' || option == PLAIN_WORD)
		strlist_add(&request->patches, value);
	return 0;
}

static bool asks_for_one_thing(const struct request *request)
{
	if (request->all)
		return !request->source && !request->name;
	if (request->remove)
		return !request->source;
	return request->source && request->name;
}

/* Returns -1 to go on, else the exit status. */
static int parse(int argc, char **argv, struct request *request)
{
	struct error err;
	bool after_patch = false;
	int option;

	while ((option = next_option(argc, argv, "-:h", longs)) != -1) {
		/* The shell makes several words of --patch *.patch. */
		if (option == PLAIN_WORD && !after_patch)
			return unexpected(argv[0], optarg);
		after_patch = option == 'p' || option == PLAIN_WORD;
		if (option == '?' || option == 'h')
			return help_or_usage(option, help);
		if (set_option(request, option, optarg, &err) < 0)
			return bad_value(&err);
	}
	if (optind < argc)
		return unexpected(argv[0], argv[optind]);
	if (!asks_for_one_thing(request))
		return usage_error(
			argv[0],
			"give --source with --name, or --all, or --remove");
	if (request->name && !is_good_name(request->name))
		return usage_error(
			argv[0],
			"an engine cannot be named '%s': use up to %d lower-case letters, digits and _, from a letter, but not kernel or all",
			request->name, MAX_NAME);
	return -1;
}

static const char *chosen_switches(const struct request *request)
{
	const char *names = "";

	for (size_t i = 0; i < ARRAY_SIZE(switches); i++)
		if (request->without[i])
			phrase_append(&names, " ", switches[i]);
	return names;
}

int cmd_carry(int argc, char **argv)
{
	struct request request = {};
	int status = parse(argc, argv, &request);
	const struct script_option options[] = {
		{ "SOURCE", request.source },
		{ "NAME", request.name },
		{ "KERNEL", request.kernel },
		{ "WITHOUT", chosen_switches(&request) },
		{ "REMOVE", SCRIPT_FLAG(request.remove) },
		{},
	};
	struct error err;

	if (status < 0) {
		script_exec("carry", options, request.patches.items, &err);
		status = error_print(&err);
	}
	strlist_free(&request.patches);
	return status;
}
