// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"

#define DIGITS "0123456789"
#define SPACES " \t"
#define MAX_DIGITS 64

/* Tables of these end with an empty one. */
struct unit {
	const char *spellings; /* a pattern for fnmatch(), in either case */
	long double scale;
};

static const struct unit time_units[] = {
	{ "@(ns|nsec?(s)|nanosecond?(s))", 1 },
	/* The micro sign, and the Greek letter that looks the same. */
	{ "@(@(u|\u00b5|\u03bc)s?(ec?(s))|microsecond?(s))", 1e3 },
	{ "@(ms|msec?(s)|millisecond?(s))", 1e6 },
	{ "?(s|sec?(s)|second?(s))", 1e9 },
	{ "@(m|min?(s)|minute?(s))", 60e9 },
	{ "@(h|hr?(s)|hour?(s))", 3600e9 },
	{ "@(d|day?(s))", 86400e9 },
	{},
};

static const struct unit size_units[] = {
	{ "?(b|byte?(s))", 1 },	 { "k?(i)?(b)", 0x1p10 },
	{ "m?(i)?(b)", 0x1p20 }, { "g?(i)?(b)", 0x1p30 },
	{ "t?(i)?(b)", 0x1p40 }, {},
};

/* As reports abbreviate counts. */
static const struct unit count_units[] = {
	{ "", 1 }, { "k", 1e3 }, { "m", 1e6 }, { "g", 1e9 }, {},
};

static const struct unit percent_units[] = { { "?(%)", 1 }, {} };

/* A number and its unit, such as the "30m" of "1h30m". */
struct term {
	/* A long double holds every 64-bit number exactly. */
	long double value, scale;
	bool has_unit, has_point;
};

static const char *skip_spaces(const char *at)
{
	return at + strspn(at, SPACES);
}

static bool starts_thousands(const char *at)
{
	return *at && strchr(",_' ", *at) && strspn(at + 1, DIGITS) == 3;
}

/* Reads 12, 1.5 or 1,000. Returns what follows, or NULL. */
static const char *read_number(const char *at, struct term *term)
{
	size_t leading = strspn(at, DIGITS), length = 0;
	bool may_group = leading >= 1 && leading <= 3 && *at != '0';
	char plain[MAX_DIGITS + 1] = "", *end;

	for (; length < MAX_DIGITS; at++) {
		if (isdigit((unsigned char)*at) || *at == '.')
			plain[length++] = *at;
		else if (!may_group || term->has_point || !starts_thousands(at))
			break;
		term->has_point |= *at == '.';
	}
	term->value = strtold(plain, &end);
	return length && length < MAX_DIGITS && !*end ? at : NULL;
}

/* Returns what follows the term and the spaces after it, or NULL. */
static const char *read_term(const char *at, const struct unit *unit,
			     struct term *term)
{
	char name[16];
	size_t length;

	*term = (struct term){};
	at = read_number(at, term);
	if (!at)
		return NULL;
	at = skip_spaces(at);
	length = strcspn(at, DIGITS SPACES);
	if (length >= sizeof(name))
		return NULL;
	snprintf(name, sizeof(name), "%.*s", (int)length, at);
	while (unit->spellings &&
	       fnmatch(unit->spellings, name, FNM_EXTMATCH | FNM_CASEFOLD))
		unit++;
	term->has_unit = length;
	term->scale = unit->scale;
	term->value *= unit->scale;
	return unit->spellings ? skip_spaces(at + length) : NULL;
}

static const char *skip_sign(const char *text)
{
	text = skip_spaces(text);
	return text + (*text == '+');
}

static bool read_only_term(const char *text, const struct unit *units,
			   struct term *term)
{
	const char *rest = read_term(skip_sign(text), units, term);

	return rest && !*rest;
}

static int ambiguous(const char *what, const char *text, const char *why,
		     const char *remedy, struct error *err)
{
	return fail(err, remedy, "%s cannot be '%s', as %s", what, text, why);
}

static int refuse(const char *what, const char *text, const char *remedy,
		  struct error *err)
{
	const char *comma = strchr(text, ',');

	if (comma && isdigit((unsigned char)comma[1]) &&
	    (!starts_thousands(comma) || *text == '0'))
		return ambiguous(what, text,
				 "its comma does not separate thousands",
				 "write a fraction with a point, as in 1.5",
				 err);
	return fail(err, remedy, "%s cannot be '%s'", what, text);
}

/* 1e6 and 0xff, which strtold() reads as they stand. */
static bool read_c_notation(const char *text, struct term *term)
{
	if (fnmatch("@(0x+([0-9a-f])|+([0-9])?(.+([0-9]))e?(+)+([0-9]))", text,
		    FNM_EXTMATCH | FNM_CASEFOLD))
		return false;
	*term = (struct term){ .value = strtold(text, NULL) };
	return true;
}

int parse_number(const char *what, const char *text, uint64_t min, uint64_t max,
		 uint64_t *value, struct error *err)
{
	struct term term;
	long double whole;
	char remedy[80];

	snprintf(remedy, sizeof(remedy),
		 "give a whole number from %" PRIu64 " to %" PRIu64, min, max);
	if (!read_c_notation(text, &term) &&
	    !read_only_term(text, count_units, &term))
		return refuse(what, text, remedy, err);
	if (term.has_point && !term.has_unit)
		return ambiguous(what, text,
				 "its point could mark a fraction or thousands",
				 remedy, err);
	whole = roundl(term.value);
	/* 1.1k is whole, but for the rounding of 1.1. */
	if (whole < min || whole > max || fabsl(term.value - whole) > 1e-6)
		return refuse(what, text, remedy, err);
	*value = (uint64_t)whole;
	return 0;
}

static bool round_amount(long double amount, uint64_t *value)
{
	if (amount < 1 || amount >= 0x1p62)
		return false;
	*value = llroundl(amount);
	return true;
}

int parse_duration(const char *what, const char *text, uint64_t *ns,
		   struct error *err)
{
	const char *remedy =
		"give a duration above zero, such as 500ms, 10s or 1h30m";
	long double total = 0, previous_scale = INFINITY;
	const char *at = skip_sign(text);
	struct term term;

	if (strchr(text, ':'))
		return ambiguous(what, text,
				 "a colon could follow hours or minutes",
				 "give units, as in 1h30m or 1m30s", err);
	do {
		bool is_first = isinf(previous_scale);

		at = read_term(at, time_units, &term);
		if (at && !term.has_unit && !is_first)
			return ambiguous(what, text,
					 "its last number has no unit",
					 "give each a unit, as in 1h30m", err);
		if (!at || term.scale >= previous_scale)
			return refuse(what, text, remedy, err);
		previous_scale = term.scale;
		total += term.value;
	} while (*at);
	return round_amount(total, ns) ? 0 : refuse(what, text, remedy, err);
}

int parse_size(const char *what, const char *text, uint64_t *bytes,
	       struct error *err)
{
	struct term term;

	if (read_only_term(text, size_units, &term) &&
	    round_amount(term.value, bytes))
		return 0;
	return refuse(what, text,
		      "give a size above zero, such as 4096, 132K or 1M", err);
}

int parse_percent(const char *what, const char *text, double *percent,
		  struct error *err)
{
	struct term term;

	if (!read_only_term(text, percent_units, &term))
		return refuse(what, text,
			      "give a percentage, such as 5% or 0.5%", err);
	*percent = (double)term.value;
	return 0;
}

int parse_choice(const char *what, const char *text, struct choices choices,
		 struct error *err)
{
	char remedy[sizeof(err->remedy)] = "choose one of";
	const char *separator = " ";

	for (size_t i = 0; i < choices.count; i++) {
		const void *row = choices.table + i * choices.row_size;
		const char *name = *(const char *const *)row;
		size_t used = strlen(remedy);

		if (!name)
			continue;
		if (!strcmp(name, text))
			return (int)i;
		snprintf(remedy + used, sizeof(remedy) - used, "%s%s",
			 separator, name);
		separator = ", ";
	}
	return fail(err, remedy, "%s cannot be '%s'", what, text);
}
