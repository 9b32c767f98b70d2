/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_AB_SIDES_H
#define CMD_AB_SIDES_H

/*
 * The kernels that "ab" compares. Each --kernel and each --source is a side, in
 * the order given, and the patches make one more from the last source.
 */

#include "cmd/kernel_build.h"
#include "cmd/options.h"

struct ab_sides {
	/* What was typed for each, and the name of its option */
	struct strlist values, options;
	struct kernel_build build;

	/* From ab_sides_build(): for "vm --kernel", for messages, and for folders */
	struct strlist kernels, titles, labels;
};

/* The "then" of the rows of --kernel and --source, whose context is the sides. */
int ab_sides_add(const struct option_row *row, const char *value,
		 struct error *err);

size_t ab_sides_count(const struct ab_sides *sides);

/* Whether there are options for a build, but nothing to build. */
bool ab_sides_lack_a_source(const struct ab_sides *sides);

/* Builds those that are sources. Returns as script_read() does. */
int ab_sides_build(struct ab_sides *sides, struct error *err);

void ab_sides_free(struct ab_sides *sides);

#endif
