// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "base/phrase.h"
#include "cmd/kernel_build.h"
#include "process/script.h"

int kernel_build_run(const struct kernel_build *build, const char **folder,
		     struct error *err)
{
	const struct script_option options[] = {
		{ "SOURCE", build->source },
		{ "CC", build->compiler },
		{ "NAME", build->name },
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
	if (!status)
		*folder = phrase("%.*s", (int)strcspn(output, "\n"), output);
	return status;
}

void kernel_build_free(struct kernel_build *build)
{
	strlist_free(&build->patches);
	strlist_free(&build->fragments);
}
