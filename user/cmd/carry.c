// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <string.h>

#include "base/phrase.h"
#include "cmd/arch_option.h"
#include "cmd/cmd.h"
#include "cmd/patch_option.h"
#include "process/script.h"

/* With the longest function's, it must fit a kprobe's name. */
#define MAX_NAME 20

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
	"  --arch arm64      that kernel is for arm64, and this machine is not\n"
	"  --all             build maplescope.ko and every engine\n"
	"\n"
	"Example:\n"
	"  maplescope carry --source latest --without middle-append --name plain\n";

static const char *const switches[] = { "middle-append", "two-pivots" };

struct request {
	const char *source, *name, *kernel, *arch;
	bool all, remove;
};

static bool is_good_name(const char *name)
{
	size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");

	return islower((unsigned char)*name) && !name[length] &&
	       length <= MAX_NAME && strcmp(name, "kernel") != 0 &&
	       strcmp(name, "all") != 0;
}

static bool asks_for_one_thing(const struct request *request)
{
	if (request->all)
		return !request->source && !request->name;
	if (request->remove)
		return !request->source;
	return request->source && request->name;
}

static const char *chosen_switches(const struct strlist *without)
{
	const char *names = "";

	for (size_t i = 0; i < ARRAY_SIZE(switches); i++)
		if (strlist_has(without, switches[i]))
			phrase_append(&names, " ", switches[i]);
	return names;
}

int cmd_carry(int argc, char **argv)
{
	AUTO_FREE struct strlist patches = {}, without = {};
	struct request request = {};
	const struct option_row rows[] = {
		{ "source", .text = &request.source },
		{ "patch", .list = &patches, .then = take_more_patches,
		  .context = argv },
		{ "name", .text = &request.name },
		{ "without", .list = &without, .choices = CHOICES(switches) },
		{ "kernel", .text = &request.kernel },
		{ "arch", .text = &request.arch,
		  .choices = CHOICES(arch_names) },
		{ "remove", .text = &request.name, .given = &request.remove },
		{ "all", .flag = &request.all },
		{},
	};
	int status = options_parse(argc, argv, rows, OPTIONS_FIRST, help);
	const struct script_option options[] = {
		{ "SOURCE", request.source },
		{ "NAME", request.name },
		{ "KERNEL", request.kernel },
		{ "ARCH", request.arch },
		{ "WITHOUT", chosen_switches(&without) },
		{ "REMOVE", SCRIPT_FLAG(request.remove) },
		{},
	};
	struct error err;

	if (status >= 0)
		return status;
	if (optind < argc)
		return usage_error(argv[0], "unexpected argument '%s'",
				   argv[optind]);
	if (!asks_for_one_thing(&request))
		return usage_error(
			argv[0],
			"give --source with --name, or --all, or --remove");
	if (request.name && !is_good_name(request.name))
		return usage_error(
			argv[0],
			"an engine cannot be named '%s': use up to %d lower-case letters, digits and _, from a letter, but not kernel or all",
			request.name, MAX_NAME);
	script_exec("carry", options, patches.items, &err);
	return error_print(&err);
}
