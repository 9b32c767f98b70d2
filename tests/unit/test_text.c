// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "unit.h"

#include "util/parse.h"
#include "util/text.h"
#include "view/words.h"

static void escaping_leaves_only_printable_utf8(void **state)
{
	static const char *const cases[][2] = {
		{ "caf\xc3\xa9 \xf0\x9f\x8d\x81",
		  "caf\xc3\xa9 \xf0\x9f\x8d\x81" },
		{ "a\n\x1b[2J\x7f", "a\\x0a\\x1b[2J\\x7f" },
		{ "\xc2\x9b", "\\xc2\\x9b" }, /* the one-character CSI */
		{ "\xc0\xaf\xff", "\\xc0\\xaf\\xff" },
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },
		{ "\xe2\x82", "\\xe2\\x82" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *text = text_escape(cases[i][0]);

		assert_string_equal(text, cases[i][1]);
		text_replace(&text, text);
		assert_string_equal(text, cases[i][1]);
		free(text);
	}
}

static void rounding_never_misleads(void **state)
{
	assert_string_equal(word_duration(CLOCK_KIND_NATIVE, 999).text,
			    "999ns");
	assert_string_equal(word_duration(CLOCK_KIND_NATIVE, 9996).text,
			    "10.0us");
	assert_string_equal(word_duration(CLOCK_KIND_NATIVE, 999600).text,
			    "1.00ms");
	assert_string_equal(
		word_duration(CLOCK_KIND_INSTRUCTIONS, 2345678).text, "2.35M");
	assert_string_equal(word_share(1, 100000).text, "<0.1%");
	assert_string_equal(word_share(99999, 100000).text, ">99.9%");
	assert_string_equal(word_count(1234567, 9).text, "1,234,567");
	assert_string_equal(word_count(1234567, 8).text, "1.23M");
}

static void durations_need_a_known_unit(void **state)
{
	static const char *const bad[] = { "",	  "0",	 "-1s",
					   "1x",  "s",	 "1..2s",
					   "1e3", "nan", "99999999999h" };
	struct error err;
	uint64_t ns;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(parse_duration("-d", bad[i], &ns, &err), -1);
	assert_int_equal(parse_duration("-d", "1.5m", &ns, &err), 0);
	assert_int_equal(ns, 90 * NSEC_PER_SEC);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(escaping_leaves_only_printable_utf8),
		cmocka_unit_test(rounding_never_misleads),
		cmocka_unit_test(durations_need_a_known_unit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
