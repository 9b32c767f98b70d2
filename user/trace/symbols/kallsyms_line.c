// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "trace/symbols/kallsyms_line.h"

bool kallsyms_parse(char *line, struct symbol *symbol)
{
	char *at;

	*symbol = (struct symbol){ .address = strtoull(line, &at, 16) };
	if (at == line || at[0] != ' ' || !at[1] || !strchr("tTwW", at[1]) ||
	    at[2] != ' ')
		return false;
	symbol->name = at += 3;
	at += strcspn(at, "\t\n");
	if (at[0] == '\t' && at[1] == '[') {
		symbol->module = at + 2;
		at[2 + strcspn(at + 2, "]\n")] = '\0';
	}
	*at = '\0';
	return *symbol->name;
}

const char *symbol_suffix(const char *name, const char *function)
{
	size_t length = strlen(function);

	return !strncmp(name, function, length) &&
			       (!name[length] || name[length] == '.') ?
		       name + length :
		       NULL;
}
