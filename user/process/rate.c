// SPDX-License-Identifier: GPL-2.0-only
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

#include "base/phrase.h"
#include "process/rate.h"
#include "process/rate_number.h"

struct rate_search {
	const char *pattern;
	pcre2_code *code;
	pcre2_match_data *offsets;
	char *line; /* a copy of the last that matched, or NULL */
	struct rate_match match; /* the last in that line */
	int error; /* PCRE2's, if it gave up on a line */
};

static const char *error_text(int error)
{
	PCRE2_UCHAR text[128];

	pcre2_get_error_message(error, text, sizeof(text));
	return phrase("%s", (char *)text);
}

/* It matches bytes, not UTF-8, so that .* gets past anything that a line holds. */
static pcre2_code *compile(const char *pattern, struct error *err)
{
	uint32_t groups = 0;
	PCRE2_SIZE offset;
	int error;
	pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern,
					 PCRE2_ZERO_TERMINATED, 0, &error,
					 &offset, NULL);

	if (!code) {
		fail(err, "write it as for Perl or grep -P",
		     "--rate cannot be '%.200s' (%s, at offset %zu)", pattern,
		     error_text(error), offset);
		return NULL;
	}
	pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &groups);
	if (groups)
		return code;
	pcre2_code_free(code);
	fail(err,
	     "put plain parentheses around the number, as in 'average:(\\d+)'",
	     "--rate '%.200s' has no group", pattern);
	return NULL;
}

struct rate_search *rate_search_create(const char *pattern, struct error *err)
{
	pcre2_code *code = compile(pattern, err);
	struct rate_search *search;

	if (!code)
		return NULL;
	search = xcalloc(1, sizeof(*search));
	search->pattern = pattern;
	search->code = code;
	search->offsets =
		must(pcre2_match_data_create_from_pattern(code, NULL));
	return search;
}

void rate_search_destroy(struct rate_search *search)
{
	if (!search)
		return;
	pcre2_match_data_free(search->offsets);
	pcre2_code_free(search->code);
	free(search->line);
	free(search);
}

/* @offsets has the start and the end of the match, and then those of its group. */
static void keep_match(struct rate_search *search, const PCRE2_SIZE offsets[4])
{
	const char *line = search->line;
	bool has_group = offsets[2] != PCRE2_UNSET;

	search->match = (struct rate_match){
		.pattern = search->pattern,
		.line = line,
		.start = line + offsets[0],
		.end = line + offsets[1],
		.group = line + offsets[has_group ? 2 : 0],
		.group_end = line + offsets[has_group ? 3 : 0],
	};
}

void rate_search_line(struct rate_search *search, const char *line,
		      size_t length)
{
	const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(search->offsets);
	size_t from = 0;
	int result;

	if (search->error)
		return;
	while ((result = pcre2_match(search->code, (PCRE2_SPTR)line, length,
				     from, PCRE2_NOTEMPTY, search->offsets,
				     NULL)) > 0) {
		if (!from) {
			search->line =
				xreallocarray(search->line, length + 1, 1);
			memcpy(search->line, line, length + 1);
		}
		keep_match(search, offsets);
		from = offsets[1];
	}
	if (result != PCRE2_ERROR_NOMATCH)
		search->error = result;
}

static int read_last_match(const struct rate_search *search, double *rate,
			   struct error *err)
{
	if (search->error)
		return fail(err, "simplify the pattern",
			    "--rate '%.200s' cannot be matched (%s)",
			    search->pattern, error_text(search->error));
	if (!search->line)
		return fail(
			err, "fit the pattern to one of the lines it prints",
			"--rate '%.200s' matches no line of the command's output",
			search->pattern);
	return rate_number_read(&search->match, rate, err);
}

int rate_search_finish(struct rate_search *search, double *rate,
		       struct error *err)
{
	int result = read_last_match(search, rate, err);

	free(search->line);
	search->line = NULL;
	search->error = 0;
	return result;
}
