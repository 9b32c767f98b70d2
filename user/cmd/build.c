// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/arch_option.h"
#include "cmd/cmd.h"
#include "cmd/kernel_build.h"
#include "cmd/patch_option.h"
#include "ops/allocators.h"
#include "process/child.h"
#include "process/supervisor.h"

#define MAX_NAME 64

static const char help[] =
	"Usage: maplescope build --source TREE [--patch PATCH...] --name NAME [OPTIONS]\n"
	"\n"
	"Builds a small kernel that has all that maplescope uses, for --kernel NAME, and\n"
	"prints its folder. The tree is not changed. The first build takes 15 CPU-minutes\n"
	"or more, and later ones remake only what changed. After an interruption, the\n"
	"same command line carries on.\n"
	"\n"
	"  --source TREE       a folder, or Debian's: 6.1, 6.12, 6.12.107 or latest\n"
	"  --patch PATCH...    diffs, mails, an mbox, a glob or a git format-patch folder\n"
	"  --name NAME         letters, digits and ._-; an earlier kernel loses the name\n"
	"  --arch arm64        cross-compile it, for 'maplescope vm --arch arm64'\n"
	"  --cc COMPILER       default gcc; a clang, such as clang-19, means all of LLVM\n"
	"  --config FRAGMENT   more options, such as CONFIG_KASAN=y, or a whole .config\n"
	"                      to start from; may be repeated\n"
	"  --iova ALLOCATOR    what DMA goes through: rbtree, the tree's own and the\n"
	"                      default; or maplescope's maple or augmented\n"
	"\n"
	"Example:\n"
	"  maplescope build --source ~/linux --patch my.patch --name mine\n"
	"  maplescope vm --kernel mine -- maplescope doctor\n";

static bool is_good_name(const char *name)
{
	return !fnmatch("[[:alnum:]]*([[:alnum:]._-])", name, FNM_EXTMATCH) &&
	       strlen(name) <= MAX_NAME && strcmp(name, "running") != 0;
}

/* Returns -1 to go on, else the exit status. */
static int parse(int argc, char **argv, struct kernel_build *build)
{
	int allocator = (int)(kernel_allocator - allocators);
	const struct option_row rows[] = {
		{ "source", .text = &build->source },
		{ "patch", .list = &build->patches, .then = take_more_patches,
		  .context = argv },
		{ "name", .text = &build->name },
		{ "arch", .text = &build->arch,
		  .choices = CHOICES(arch_names) },
		{ "cc", .text = &build->compiler },
		{ "config", .list = &build->fragments },
		{ "iova", .choices = allocator_choices(),
		  .choice = &allocator },
		{},
	};
	int status = options_parse(argc, argv, rows, OPTIONS_FIRST, help);

	if (status >= 0)
		return status;
	if (optind < argc)
		return usage_error(argv[0], "unexpected argument '%s'",
				   argv[optind]);
	if (!build->source || !build->name)
		return usage_error(argv[0], "give --source and --name");
	if (&allocators[allocator] != kernel_allocator)
		build->allocator = allocators[allocator].name;
	if (!is_good_name(build->name))
		return usage_error(
			argv[0],
			"a kernel cannot be named '%s': use up to %d letters, digits and ._-, from a letter or digit, but not running",
			build->name, MAX_NAME);
	return -1;
}

static int run(const struct kernel_build *build)
{
	AUTO_FREE struct strlist folders = {};
	struct error err;
	int status = supervisor_start(NULL) ?
			     cannot_start("build", &err) :
			     kernel_build_run(build, &folders, &err);

	if (status)
		return status < 0 ? error_print(&err) : status;
	for_each_in(folder, folders.items, folders.count)
		puts(*folder);
	return EXIT_SUCCESS;
}

int cmd_build(int argc, char **argv)
{
	struct kernel_build build = {};
	int status = parse(argc, argv, &build);

	if (status < 0)
		status = run(&build);
	kernel_build_free(&build);
	return status;
}
