/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BASE_PHRASE_H
#define BASE_PHRASE_H

/*
 * Short-lived text, for cells and sentences. A phrase needs no buffer and no
 * free(): all of them last until phrases_free(), which a command calls after
 * each piece of output if it makes any number of those.
 */

#include <stdarg.h>

#include "base/base.h"

const char *phrase(const char *fmt, ...) PRINTF_LIKE(1, 2);
const char *vphrase(const char *fmt, va_list args) PRINTF_LIKE(1, 0);
void phrases_free(void);

/* Adds @item to *@list, which starts as "". The earlier text of the list is freed. */
void phrase_append(const char **list, const char *separator, const char *item);
/* The same, unless the list has that item already. */
void phrase_append_once(const char **list, const char *separator,
			const char *item);

/* With thousands separators: "12,345". */
const char *count_text(uint64_t count);
/* The same before a noun whose plural ends in s: "1 store", "12,345 stores". */
const char *counted_text(uint64_t count, const char *noun);
/* "16 KiB", or "100 bytes" if it is no whole number of those. */
const char *kib_text(uint64_t bytes);

#endif
