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

static bool is_source(const struct ab_sides *sides, size_t index)
{
	return !strcmp(sides->options.items[index], "source");
}

static bool is_last_source(const struct ab_sides *sides, size_t index)
{
	while (++index < sides->values.count)
		if (is_source(sides, index))
			return false;
	return true;
}

/* Adds its side, and if it gets the patches, that one after it. */
static int build_source(struct ab_sides *sides, size_t index, struct error *err)
{
	const char *source = sides->values.items[index];
	AUTO_FREE struct strlist folders = {};
	struct kernel_build build = sides->build;
	bool is_only_side = sides->values.count == 1;
	int status;

	build.source = source;
	build.unpatched_too = build.patches.count &&
			      is_last_source(sides, index);
	if (!build.unpatched_too)
		build.patches = (struct strlist){};
	status = kernel_build_run(&build, &folders, err);
	if (status)
		return status;
	add_side(sides, folders.items[0], source,
		 is_only_side ? "base" : source);
	if (build.unpatched_too)
		add_side(sides, folders.items[1],
			 phrase("%s with the patches", source), "patched");
	return 0;
}

int ab_sides_build(struct ab_sides *sides, struct error *err)
{
	int status = 0;

	for (size_t i = 0; !status && i < sides->values.count; i++) {
		const char *value = sides->values.items[i];

		if (is_source(sides, i))
			status = build_source(sides, i, err);
		else
			add_side(sides, value, value, value);
	}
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
