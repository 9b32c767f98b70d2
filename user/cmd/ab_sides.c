// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "base/phrase.h"
#include "cmd/ab_folder.h"
#include "cmd/ab_sides.h"

int ab_sides_add(const struct option_row *row, const char *value,
		 struct error *err)
{
	struct ab_sides *sides = row->context;

	strlist_add(&sides->values, value);
	strlist_add(&sides->options, row->name);
	if (!strcmp(row->name, "source"))
		sides->build.source = value;
	return 0;
}

size_t ab_sides_count(const struct ab_sides *sides)
{
	return sides->values.count + !!sides->build.patches.count;
}

bool ab_sides_lack_a_source(const struct ab_sides *sides)
{
	const struct kernel_build *build = &sides->build;

	return !build->source && (build->patches.count || build->compiler ||
				  build->fragments.count);
}

static void add_side(struct ab_sides *sides, const char *kernel,
		     const char *title, const char *label)
{
	strlist_add(&sides->kernels, kernel);
	strlist_add(&sides->titles, title);
	ab_folder_add_label(&sides->labels, label);
}

static int add_unpatched(struct ab_sides *sides, size_t index,
			 struct error *err)
{
	const char *value = sides->values.items[index], *kernel = value;
	struct kernel_build build = sides->build;
	bool is_source = !strcmp(sides->options.items[index], "source");
	int status = 0;

	build.source = value;
	build.patches = (struct strlist){};
	if (is_source)
		status = kernel_build_run(&build, &kernel, err);
	if (!status)
		add_side(sides, kernel, value,
			 is_source && ab_sides_count(sides) == 2 &&
					 sides->build.patches.count ?
				 "base" :
				 value);
	return status;
}

int ab_sides_build(struct ab_sides *sides, struct error *err)
{
	const char *patched = NULL;
	int status = 0;

	/* This comes first, so that a patch that does not apply wastes no build. */
	if (sides->build.patches.count)
		status = kernel_build_run(&sides->build, &patched, err);
	for (size_t i = 0; !status && i < sides->values.count; i++)
		status = add_unpatched(sides, i, err);
	if (!status && patched)
		add_side(sides, patched,
			 phrase("%s with the patches", sides->build.source),
			 "patched");
	return status;
}

void ab_sides_free(struct ab_sides *sides)
{
	strlist_free(&sides->values);
	strlist_free(&sides->options);
	kernel_build_free(&sides->build);
	strlist_free(&sides->kernels);
	strlist_free(&sides->titles);
	strlist_free(&sides->labels);
}
