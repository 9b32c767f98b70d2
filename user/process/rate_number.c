// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "base/phrase.h"
#include "process/rate_number.h"

#define DIGITS "0123456789"
#define SHOWN_CONTEXT 30

/* For fnmatch(): what may follow a multiplier, as in kB or Mops */
#define UNITS \
	"@(b|byte?(s)|bit?(s)|[bpqrt]ps|op?(s)|iops|flop?(s)|req?(s)|msg?(s)|hz)"
/* What a group may hold after the number and its multiplier */
#define HARMLESS_REST "*( )?(" UNITS ")?(/s?(ec))*([ \t,.;:)\"])"

#define WIDEN_GROUP "take the whole number, as with ([\\d,.]+)"

/* Between thousands. The last are a typographer's apostrophe and no-break spaces. */
static const char *const separators[] = { ",",	    "_",      "'",
					  "\u2019", "\u00a0", "\u202f" };

static bool is_digit(char byte)
{
	return isdigit((unsigned char)byte);
}

static size_t letters_at(const char *text)
{
	size_t length = 0;

	while (isalpha((unsigned char)text[length]))
		length++;
	return length;
}

static bool fits(const char *pattern, const char *text, size_t length)
{
	return !memchr(text, '\0', length) &&
	       !fnmatch(pattern, phrase("%.*s", (int)length, text),
			FNM_EXTMATCH | FNM_CASEFOLD);
}

/* Whether the pattern itself spells out the byte at @at, as for a comma of CSV. */
static bool is_spelled_out(const struct rate_match *match, const char *at)
{
	return at >= match->start && at < match->end &&
	       strchr(match->pattern, *at);
}

/* Of a separator at @at that a digit follows; else 0. */
static size_t separator_length(const char *at)
{
	for_each_in(separator, separators, ARRAY_SIZE(separators)) {
		size_t length = strlen(*separator);

		if (!strncmp(at, *separator, length) && is_digit(at[length]))
			return length;
	}
	return 0;
}

static int refuse(const struct rate_match *match, const char *why,
		  const char *remedy, struct error *err)
{
	int before = (int)MIN(match->group - match->line, SHOWN_CONTEXT);
	int length = (int)MIN(match->group_end - match->group, SHOWN_CONTEXT);

	return fail(err, remedy,
		    "the group of --rate took '%.*s' from '%.*s', %s", length,
		    match->group, before + length + SHOWN_CONTEXT,
		    match->group - before, why);
}

/* As (\d+) does in "1,234 ops/s", "1.5 ops/s" and "1e+06 ops/s", if ops/s follows it. */
static bool starts_inside_number(const struct rate_match *match,
				 const char *start)
{
	size_t before = MIN(start - match->line, 4);

	for (const char *at = start - before; at < start; at++) {
		if (is_digit(*at) && at + 1 + separator_length(at + 1) == start)
			return at + 1 == start ||
			       !is_spelled_out(match, at + 1);
		if (fits("@([0-9]e?([-+])|[!a-z.].|[ =:(]-)", at, start - at))
			return true;
	}
	return start == match->line + 1 && fits("[-.]", match->line, 1);
}

/* Returns the end of the digits at @start, with any thousands inside the group. */
static const char *skip_whole_part(const struct rate_match *match,
				   const char *start)
{
	const char *at = start + strspn(start, DIGITS);

	if (at == start || at - start > 3 || *start == '0')
		return at;
	while (at < match->group_end) {
		size_t length = *at == ' ' ? 1 : separator_length(at);

		if (!length || strspn(at + length, DIGITS) != 3 ||
		    at + length >= match->group_end)
			break;
		at += length + 3;
	}
	return at;
}

/* Decimals and an exponent belong to the number, even if the group stops short. */
static const char *skip_number(const struct rate_match *match,
			       const char *start)
{
	const char *at = skip_whole_part(match, start);

	if (*at == '.' && is_digit(at[1]))
		at += 1 + strspn(at + 1, DIGITS);
	if (at > start && (*at == 'e' || *at == 'E')) {
		const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');

		if (is_digit(*exponent))
			at = exponent + strspn(exponent, DIGITS);
	}
	return at;
}

static double value_of(const char *start, const char *end)
{
	char *plain = xcalloc(end - start + 1, 1), *to = plain;
	double value;

	for (const char *at = start; at < end; at++)
		if (strchr(DIGITS ".eE+-", *at))
			*to++ = *at;
	value = strtod(plain, NULL);
	free(plain);
	return value;
}

/* Fails if more digits follow the number that ends at @end. */
static int check_end(const struct rate_match *match, const char *end,
		     struct error *err)
{
	if ((*end == '.' && is_digit(end[1])) ||
	    (separator_length(end) && end + 1 < match->group_end))
		return refuse(
			match,
			"which has a decimal comma, or is several numbers",
			"run the command with LC_ALL=C, or narrow the group",
			err);
	if (separator_length(end) && !is_spelled_out(match, end))
		return refuse(match, "where the number may go on",
			      WIDEN_GROUP
			      ", or put what ends it after the group",
			      err);
	return 0;
}

/*
 * Applies a k, M, G or T at *@end, and moves past it. It counts outside the group
 * too, as fio prints 9999 in one run and 10.0k in the next.
 */
static int apply_multiplier(const struct rate_match *match, const char **end,
			    double *value, struct error *err)
{
	static const char multipliers[] = "KMGT";
	const char *word = *end + (**end == ' ');
	size_t length = letters_at(word);
	const char *found = strchr(multipliers, *word == 'k' ? 'K' : *word);
	bool is_binary;

	if (*word == 'm' &&
	    (length == 1 || (fits(UNITS, word + 1, length - 1) &&
			     !is_spelled_out(match, word))))
		return refuse(match, "where m may mean milli or million",
			      "have the command print the plain number", err);
	if (!length || !found)
		return 0;
	is_binary = fits("i?(b|bit)", word + 1, length - 1);
	if (is_binary || fits("?(" UNITS ")", word + 1, length - 1) ||
	    word + 1 == match->group_end) {
		*value *= pow(is_binary ? 1024 : 1000,
			      (double)(found - multipliers + 1));
		*end = word + 1 + is_binary;
	} else if (!is_spelled_out(match, word) &&
		   (word == *end || !fits("key?(s)", word, length))) {
		return refuse(
			match, phrase("where %c may be a multiplier", *word),
			"end the group with that letter if it is one, or else put it after the group",
			err);
	}
	return 0;
}

int rate_number_read(const struct rate_match *match, double *rate,
		     struct error *err)
{
	const char *start = match->group + strspn(match->group, " \t+");
	const char *end = skip_number(match, start);
	double value = value_of(start, end);

	if (start < match->group_end && end > start) {
		if (starts_inside_number(match, start))
			return refuse(match,
				      "which is only the end of a number",
				      WIDEN_GROUP
				      ", and have no .* just before it",
				      err);
		if (check_end(match, end, err) ||
		    apply_multiplier(match, &end, &value, err))
			return -1;
		if (isnormal(value) &&
		    (end >= match->group_end ||
		     fits(HARMLESS_REST, end, match->group_end - end))) {
			*rate = value;
			return 0;
		}
	}
	return refuse(match, "which is no number above 0",
		      "put the first group around the operations a second",
		      err);
}
