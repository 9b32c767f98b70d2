/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BASE_PARSE_H
#define BASE_PARSE_H

#include "base/error.h"

/*
 * Values that users type. @what names the option in the error. Any number may
 * have its thousands separated, so pass on the value and never the text.
 */

/* A whole number from @min to @max: 1000, 1,000, 1k, 1e3, 0x3e8. */
int parse_number(const char *what, const char *text, uint64_t min, uint64_t max,
		 uint64_t *value, struct error *err);

/* Above zero: 10s, 10sec, 1.5m, 100us, 1h30m. A bare number is seconds. */
int parse_duration(const char *what, const char *text, uint64_t *ns,
		   struct error *err);

/* Above zero: 4096, 132k, 132KB, 132KiB, 1M. Multiples are binary. */
int parse_size(const char *what, const char *text, uint64_t *bytes,
	       struct error *err);

/* 5% or 5; zero or more. */
int parse_percent(const char *what, const char *text, double *percent,
		  struct error *err);

/* An array of names, or of structures that start with one. NULL names are skipped. */
struct choices {
	const void *table;
	size_t count, row_size;
};

#define CHOICES(table) \
	((struct choices){ table, ARRAY_SIZE(table), sizeof((table)[0]) })

/* The index of the choice that @text names, or -1. */
int parse_choice(const char *what, const char *text, struct choices choices,
		 struct error *err);

#endif
