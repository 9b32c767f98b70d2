// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "unit.h"

#include "base/parse.h"
#include "base/text.h"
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
	assert_string_equal(duration_text(CLOCK_KIND_NATIVE, 999), "999ns");
	assert_string_equal(duration_text(CLOCK_KIND_NATIVE, 9996), "10.0us");
	assert_string_equal(duration_text(CLOCK_KIND_NATIVE, 999600), "1.00ms");
	assert_string_equal(duration_text(CLOCK_KIND_INSTRUCTIONS, 2345678),
			    "2.35M");
	assert_string_equal(share_text(1, 100000), "<0.1%");
	assert_string_equal(share_text(99999, 100000), ">99.9%");
	assert_string_equal(short_count_text(1234567, 9), "1,234,567");
	assert_string_equal(short_count_text(1234567, 8), "1.23M");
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

struct typed {
	const char *text;
	uint64_t value;
};

static void durations_as_people_type_them(void **state)
{
	static const struct typed cases[] = {
		{ "1h30m", 5400 * NSEC_PER_SEC },
		{ "1 hour 30 mins", 5400 * NSEC_PER_SEC },
		{ "1m30.5s", 90500000000 },
		{ "10sec", 10 * NSEC_PER_SEC },
		{ " 10 Seconds ", 10 * NSEC_PER_SEC },
		{ "100", 100 * NSEC_PER_SEC },
		{ "5\u00b5s", 5000 },
		{ "5\u03bcs", 5000 },
		{ "5usec", 5000 },
		{ "1,500ms", 1500000000 },
		{ ".5ms", 500000 },
	};
	struct error err;
	uint64_t ns;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(parse_duration("-d", cases[i].text, &ns, &err),
				 0);
		assert_int_equal(ns, cases[i].value);
	}
}

static void numbers_as_people_type_them(void **state)
{
	static const struct typed cases[] = {
		{ "1,000", 1000 },   { "1_000_000", 1000000 },
		{ "10 000", 10000 }, { "1.1k", 1100 },
		{ "2M", 2000000 },   { "1e6", 1000000 },
		{ "0xff", 255 },     { "010", 10 },
		{ "0", 0 },	     { "18446744073709551615", UINT64_MAX },
	};
	static const char *const bad[] = {
		"",    "-1",	  "1,00", "1000,000", "0,500",
		"1 2", "1.0001k", "1e-3", "inf",      "18446744073709551616"
	};
	struct error err;
	uint64_t value;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(parse_number("-n", cases[i].text, 0,
					      UINT64_MAX, &value, &err),
				 0);
		assert_int_equal(value, cases[i].value);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(parse_number("-n", bad[i], 0, UINT64_MAX,
					      &value, &err),
				 -1);
}

static void sizes_and_percentages_as_people_type_them(void **state)
{
	static const struct typed cases[] = {
		{ "132KB", 132 << 10 },	 { "132 kB", 132 << 10 },
		{ "132Ki", 132 << 10 },	 { "1.5GB", 3 << 29 },
		{ "4,096 bytes", 4096 },
	};
	struct error err;
	uint64_t bytes;
	double percent;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(parse_size("-s", cases[i].text, &bytes, &err),
				 0);
		assert_int_equal(bytes, cases[i].value);
	}
	assert_int_equal(parse_percent("-p", "+2.5 %", &percent, &err), 0);
	assert_true(percent == 2.5);
}

static void what_is_ambiguous_is_refused_with_the_cause(void **state)
{
	static const char *const durations[][2] = {
		{ "1h30", "no unit" }, { "1:30", "colon" },
		{ "1,5s", "comma" },   { "0,500s", "comma" },
		{ "5m5m", "'5m5m'" },
	};
	struct error err;
	uint64_t value;

	for (size_t i = 0; i < ARRAY_SIZE(durations); i++) {
		assert_int_equal(parse_duration("-d", durations[i][0], &value,
						&err),
				 -1);
		assert_non_null(strstr(err.cause, durations[i][1]));
	}
	assert_int_equal(parse_number("-n", "1.000", 0, 9999, &value, &err),
			 -1);
	assert_non_null(strstr(err.cause, "thousands"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(escaping_leaves_only_printable_utf8),
		cmocka_unit_test(rounding_never_misleads),
		cmocka_unit_test(durations_need_a_known_unit),
		cmocka_unit_test(durations_as_people_type_them),
		cmocka_unit_test(numbers_as_people_type_them),
		cmocka_unit_test(sizes_and_percentages_as_people_type_them),
		cmocka_unit_test(what_is_ambiguous_is_refused_with_the_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
