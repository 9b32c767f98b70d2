// SPDX-License-Identifier: GPL-2.0-only
#include "replay/sources.h"
#include "base/phrase.h"

#define LINES_OF_A_SIDE 3

static void add_pairs(struct strlist *args, const char *kind,
		      const struct strlist *values)
{
	for_each_in(value, values->items, values->count)
		strlist_add(args, kind, *value);
}

int sources_start(const struct source_request *request, struct child *script,
		  struct error *err)
{
	const struct script_option options[] = {
		{ "VALIDATE", SCRIPT_FLAG(request->validates) },
		{ "IOVA", SCRIPT_FLAG(request->of_allocators) },
		{},
	};
	AUTO_FREE struct strlist args = {};

	add_pairs(&args, "source", &request->trees);
	add_pairs(&args, "patch", &request->patches);
	add_pairs(&args, "include", &request->headers);
	return script_start("build-players", options, args.items, script, err);
}

int sources_finish(const struct source_request *request, struct child *script,
		   struct built_source **sources, size_t *count)
{
	AUTO_FREE struct strlist lines = {};
	const char *output;
	int status = script_finish(script, &output);

	if (status)
		return status;
	strlist_split(&lines, output, "\n");
	for (size_t i = 0; i + LINES_OF_A_SIDE <= lines.count;
	     i += LINES_OF_A_SIDE)
		*APPEND(*sources, *count) =
			(struct built_source){ phrase("%s", lines.items[i]),
					       phrase("%s", lines.items[i + 1]),
					       phrase("%s", lines.items[i + 2]),
					       request->validates };
	return 0;
}
