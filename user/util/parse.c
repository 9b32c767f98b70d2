// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/parse.h"

struct unit {
	const char *name;
	double scale;
};

static const struct unit time_units[] = {
	{ "", 1e9 },	 { "ns", 1 },	   { "us", 1e3 }, { "µs", 1e3 },
	{ "ms", 1e6 },	 { "s", 1e9 },	   { "m", 60e9 }, { "min", 60e9 },
	{ "h", 3600e9 }, { "d", 86400e9 }, { NULL, 0 },
};

static const struct unit size_units[] = {
	{ "", 1 },	    { "b", 1 },		{ "k", 1 << 10 },
	{ "kib", 1 << 10 }, { "m", 1 << 20 },	{ "mib", 1 << 20 },
	{ "g", 1 << 30 },   { "gib", 1 << 30 }, { NULL, 0 },
};

static bool scaled(const char *text, const struct unit *unit, uint64_t *value)
{
	size_t digits = strspn(text, "0123456789.");
	const char *suffix = text + digits + (text[digits] == ' ');
	double number;
	char *end;

	number = strtod(text, &end);
	if (!digits || end != text + digits)
		return false;
	while (unit->name && strcasecmp(unit->name, suffix) != 0)
		unit++;
	number *= unit->scale;
	if (number < 1 || number >= 0x1p62)
		return false;
	*value = (uint64_t)llround(number);
	return true;
}

int parse_number(const char *what, const char *text, uint64_t min, uint64_t max,
		 uint64_t *value, struct error *err)
{
	char remedy[80], *end;

	errno = 0;
	*value = strtoull(text, &end, 10);
	if (isdigit((unsigned char)*text) && !*end && !errno && *value >= min &&
	    *value <= max)
		return 0;
	snprintf(remedy, sizeof(remedy),
		 "give a whole number from %" PRIu64 " to %" PRIu64, min, max);
	return fail(err, remedy, "%s cannot be '%s'", what, text);
}

int parse_duration(const char *what, const char *text, uint64_t *ns,
		   struct error *err)
{
	if (scaled(text, time_units, ns))
		return 0;
	return fail(err, "give a duration above zero, such as 500ms, 10s or 2m",
		    "%s cannot be '%s'", what, text);
}

int parse_size(const char *what, const char *text, uint64_t *bytes,
	       struct error *err)
{
	if (scaled(text, size_units, bytes))
		return 0;
	return fail(err, "give a size above zero, such as 4096, 132K or 1M",
		    "%s cannot be '%s'", what, text);
}

int parse_percent(const char *what, const char *text, double *percent,
		  struct error *err)
{
	size_t digits = strspn(text, "0123456789.");
	char *end;

	*percent = strtod(text, &end);
	if (digits && end == text + digits && (!*end || !strcmp(end, "%")))
		return 0;
	return fail(err, "give a percentage, such as 5% or 0.5%",
		    "%s cannot be '%s'", what, text);
}

int parse_choice(const char *what, const char *text, const void *table,
		 size_t count, size_t row_size, struct error *err)
{
	char remedy[sizeof(err->remedy)] = "choose one of";
	const char *separator = " ";

	for (size_t i = 0; i < count; i++) {
		const char *name = *(const char *const *)(table + i * row_size);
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
