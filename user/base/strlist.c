// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/strlist.h"

void strlist_extend(struct strlist *list, char *const items[])
{
	for (; items && *items; items++) {
		list->items = xreallocarray(list->items, list->count + 2,
					    sizeof(char *));
		list->items[list->count++] = xstrdup(*items);
		list->items[list->count] = NULL;
	}
}

void strlist_split(struct strlist *list, const char *text,
		   const char *separators)
{
	char *copy = xstrdup(text), *rest = copy, *part;

	while ((part = strtok_r(rest, separators, &rest)))
		strlist_add(list, part);
	free(copy);
}

bool strlist_has(const struct strlist *list, const char *item)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i], item))
			return true;
	return false;
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void strlist_sort(struct strlist *list)
{
	SORT(list->items, list->count, by_text);
}

void strlist_free(struct strlist *list)
{
	while (list->count)
		free(list->items[--list->count]);
	free(list->items);
	list->items = NULL;
}
