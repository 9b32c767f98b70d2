// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "cmd/patch_option.h"

bool is_named_like_a_patch(const char *name)
{
	return !fnmatch("*.@(patch|diff|mbox|mbx|eml)", name, FNM_EXTMATCH);
}

static bool is_operand(const char *word)
{
	return word && (*word != '-' || !word[1]);
}

int take_more_patches(const struct option_row *row, const char *value,
		      struct error *err)
{
	char **argv = row->context;

	while (is_operand(argv[optind]))
		strlist_add(row->list, argv[optind++]);
	return 0;
}

int take_more_named_like_patches(const struct option_row *row,
				 const char *value, struct error *err)
{
	char **argv = row->context;

	while (is_operand(argv[optind]) && is_named_like_a_patch(argv[optind]))
		strlist_add(row->list, argv[optind++]);
	return 0;
}
