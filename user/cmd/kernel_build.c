// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/file.h>

#include "base/phrase.h"
#include "cmd/kernel_build.h"
#include "process/script.h"

/* The lock is that of scripts/cache. */
static void hold_in_cache(const char *folder)
{
	int lock = open(phrase("%s.lock", folder), O_RDONLY | O_CLOEXEC);

	if (lock >= 0)
		flock(lock, LOCK_SH);
}

int kernel_build_run(const struct kernel_build *build, struct strlist *folders,
		     struct error *err)
{
	const struct script_option options[] = {
		{ "SOURCE", build->source },
		{ "ARCH", build->arch },
		{ "CC", build->compiler },
		{ "IOVA", build->allocator },
		{ "NAME", build->name },
		{ "UNPATCHED_TOO", SCRIPT_FLAG(build->unpatched_too) },
		{},
	};
	AUTO_FREE struct strlist args = {};
	const char *output;
	int status;

	for_each_in(patch, build->patches.items, build->patches.count)
		strlist_add(&args, "patch", *patch);
	for_each_in(fragment, build->fragments.items, build->fragments.count)
		strlist_add(&args, "config", *fragment);
	status = script_read("build", options, args.items, &output, err);
	if (status)
		return status;
	strlist_split(folders, output, "\n");
	for_each_in(folder, folders->items, folders->count)
		hold_in_cache(*folder);
	return 0;
}

void kernel_build_free(struct kernel_build *build)
{
	strlist_free(&build->patches);
	strlist_free(&build->fragments);
}
