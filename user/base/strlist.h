/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BASE_STRLIST_H
#define BASE_STRLIST_H

#include "base/base.h"

/* A list that owns copies of its strings. A zeroed one is empty. */
struct strlist {
	char **items; /* ended by NULL, as argv is, once anything is added */
	size_t count;
};

/* For a local list: it is freed when it goes out of scope. */
#define AUTO_FREE __attribute__((cleanup(strlist_free)))

/* Adds one or more strings. */
#define strlist_add(list, ...) \
	strlist_extend(list, (char **)(const char *[]){ __VA_ARGS__, NULL })
/* Adds an array that is ended by NULL, or is itself NULL. */
void strlist_extend(struct strlist *list, char *const items[]);
/* Adds the parts of @text that lie between any of the @separators. */
void strlist_split(struct strlist *list, const char *text,
		   const char *separators);

bool strlist_has(const struct strlist *list, const char *item);
void strlist_sort(struct strlist *list);
/* Leaves it empty. */
void strlist_free(struct strlist *list);

#endif
