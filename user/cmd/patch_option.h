/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_PATCH_OPTION_H
#define CMD_PATCH_OPTION_H

/* The shell makes several words of --patch *.patch. */

#include "cmd/options.h"

bool is_named_like_a_patch(const char *name);

/*
 * Each is the "then" of a row whose context is argv, and adds the words that follow
 * to its list. The second is for where an operand may follow too.
 */
int take_more_patches(const struct option_row *row, const char *value,
		      struct error *err);
int take_more_named_like_patches(const struct option_row *row,
				 const char *value, struct error *err);

#endif
