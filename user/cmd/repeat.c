// SPDX-License-Identifier: GPL-2.0-only
#include "base/parse.h"
#include "cmd/repeat.h"

int repeat_set_option(struct repeat *repeat, int option, const char *value,
		      struct error *err)
{
	if (option == REPEAT_LAYOUTS)
		return parse_number("--layouts", value, 1, MAX_REPEATS,
				    &repeat->layouts, err);
	if (option == REPEAT_OUTPUT)
		repeat->folder = value;
	else if (option == REPEAT_TIMING)
		strlist_add(&repeat->record_options, "--timing", value);
	else if (option == REPEAT_AS_USER)
		strlist_add(&repeat->record_options, "--as-user");
	return 0;
}

void repeat_add_arguments(const struct repeat *repeat, const char *output,
			  struct strlist *argv)
{
	strlist_add(argv, "-o", output);
	strlist_extend(argv, repeat->record_options.items);
	strlist_add(argv, "--");
	strlist_extend(argv, repeat->command);
}
