// SPDX-License-Identifier: GPL-2.0-only
/* The number that --rate takes from a line is right, or else refused with its cause. */
#include <math.h>
#include <string.h>

#include "unit.h"

#include "base/phrase.h"
#include "process/rate.h"

#define ANY "=(.*)"
#define DIGITS "=(\\d+)"
#define BEFORE_OPS "(\\d+) ops"

static const struct example {
	const char *pattern, *line;
	double rate;
	const char *cause;
} examples[] = {
	{ ANY, "=1234", .rate = 1234 },
	{ ANY, "=  +12.5 ", .rate = 12.5 },
	{ ANY, "=.5", .rate = 0.5 },
	{ ANY, "=1.2e6", .rate = 1.2e6 },
	{ ANY, "=1.2E+06", .rate = 1.2e6 },
	{ ANY, "=1,234,567.5", .rate = 1234567.5 },
	{ ANY, "=1 234 567", .rate = 1234567 },
	{ ANY, "=1\u202f234", .rate = 1234 },
	{ ANY, "=1'234_567", .rate = 1234567 },
	{ ANY, "=12.3k,", .rate = 12300 },
	{ ANY, "=1.5 Mops/s", .rate = 1.5e6 },
	{ ANY, "=2GiB/s", .rate = 0x1p31 },
	{ ANY, "=1,234 ops/sec.", .rate = 1234 },

	/* The group stops short. */
	{ DIGITS, "=12.5", .rate = 12.5 },
	{ DIGITS, "=1e+06", .rate = 1e6 },
	{ DIGITS, "=12.3k, BW", .rate = 12300 },
	{ DIGITS, "=12 MB/s", .rate = 12e6 },
	{ DIGITS, "=12 keys/s", .rate = 12 },
	{ DIGITS, "=12 345", .rate = 12 },
	{ DIGITS, "=12, 345", .rate = 12 },
	{ DIGITS, "=1,234", .cause = "may go on" },
	{ DIGITS ".*ops", "=1,234 ops", .cause = "may go on" },
	{ DIGITS ",", "=1,234", .rate = 1 },
	{ DIGITS, "=12keys/s", .cause = "multiplier" },
	{ DIGITS, "=990 kTPS", .rate = 990e3 },
	{ DIGITS, "=1.5 Mlookups/s", .cause = "multiplier" },
	{ DIGITS, "=1.5mops", .cause = "milli" },
	{ "(\\d+) Transactions", "=12 Transactions/s", .rate = 12 },
	{ DIGITS "keys", "=12keys/s", .rate = 12 },
	{ "=(\\d+k)", "=12kfaults/s", .rate = 12000 },

	/* The group starts late. */
	{ BEFORE_OPS, "1,234 ops", .cause = "end of a number" },
	{ BEFORE_OPS, "1\u00a0234 ops", .cause = "end of a number" },
	{ BEFORE_OPS, "1.5 ops", .cause = "end of a number" },
	{ BEFORE_OPS, ".5 ops", .cause = "end of a number" },
	{ BEFORE_OPS, "1e+06 ops", .cause = "end of a number" },
	{ BEFORE_OPS, "got -5 ops", .cause = "end of a number" },
	{ ".*" BEFORE_OPS, "123 ops", .cause = "end of a number" },
	{ BEFORE_OPS, "brk....500 ops", .rate = 500 },
	{ BEFORE_OPS, "brk-500 ops", .rate = 500 },
	{ ",(\\d+)$", "brk,1,234", .rate = 234 },

	{ ANY, "=12,5", .cause = "decimal comma" },
	{ ANY, "=0,125", .cause = "decimal comma" },
	{ ANY, "=1234,567", .cause = "decimal comma" },
	{ ANY, "=1.234,56", .cause = "decimal comma" },
	{ ANY, "=1.234.567", .cause = "decimal comma" },
	{ ANY, "=12m", .cause = "milli" },
	{ ANY, "=0", .cause = "no number above 0" },
	{ ANY, "=-5", .cause = "no number above 0" },
	{ ANY, "=inf", .cause = "no number above 0" },
	{ ANY, "=1e999", .cause = "no number above 0" },
	{ ANY, "=0x1f", .cause = "no number above 0" },
	{ ANY, "=12:30", .cause = "no number above 0" },
	{ ANY, "=5ms", .cause = "no number above 0" },
	{ ANY, "=", .cause = "no number above 0" },
	{ "a(\\d)|\\d", "5", .cause = "no number above 0" },

	{ DIGITS, "=1 =2 =3", .rate = 3 },
	{ "(\\d*)", "7 ops", .rate = 7 },
	{ "(?i)^(?:avg|average):\\s*(\\d+)$", "AVG: 7", .rate = 7 },
	{ "^.*" DIGITS, "\xff\xc3 =7", .rate = 7 },
	{ DIGITS, "none", .cause = "matches no line" },
	{ "(*LIMIT_MATCH=9)(a+)+$", "aaaaaaaaaaaab", .cause = "limit" },
};

static void check(const struct example *example)
{
	struct error err = {};
	struct rate_search *search = rate_search_create(example->pattern, &err);
	double rate = 0;
	bool is_right;

	assert_non_null(search);
	rate_search_line(search, example->line, strlen(example->line));
	rate_search_finish(search, &rate, &err);
	rate_search_destroy(search);
	is_right = fabs(rate - example->rate) <= 1e-12 * example->rate &&
		   strstr(err.cause, example->cause ?: "");
	if (!is_right)
		print_error("'%s' in '%s' gives %g: %s\n", example->pattern,
			    example->line, rate, err.cause);
	assert_true(is_right);
}

static void a_rate_is_right_or_refused(void **state)
{
	for_each_in(example, examples, ARRAY_SIZE(examples))
		check(example);
	phrases_free();
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		a_rate_is_right_or_refused) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
