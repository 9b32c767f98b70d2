// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "unit.h"

#include "trace/affordable.h"

static const struct calibration cheap = { true, 700, .jitter_ns = 30,
					  .breakpoints_ns = 1800 };
static const struct calibration dear = { true, 10400, .jitter_ns = 100,
					 .breakpoints_ns = 20800 };
/* As measured under KVM */
static const struct calibration unsteady = { true, 10400, .jitter_ns = 600,
					     .breakpoints_ns = 20800 };

static void chooses_by_cost_and_jitter(void **state)
{
	struct error why = {};

	assert_int_equal(weigh_breakpoints(&cheap, CLOCK_KIND_NATIVE, false,
					   &why),
			 TIME_EVERY_STORE);
	assert_string_equal(why.cause, "");
	assert_int_equal(weigh_breakpoints(&dear, CLOCK_KIND_NATIVE, false,
					   &why),
			 TIME_A_FRACTION);
	assert_non_null(strstr(why.cause, "add 20.8us"));
	assert_int_equal(weigh_breakpoints(&unsteady, CLOCK_KIND_NATIVE, false,
					   &why),
			 TIME_OTHERWISE);
	assert_non_null(strstr(why.cause, "vary by 0.60us"));
}

static void details_rule_out_a_fraction(void **state)
{
	struct error why;

	assert_int_equal(weigh_breakpoints(&cheap, CLOCK_KIND_NATIVE, true,
					   &why),
			 TIME_EVERY_STORE);
	assert_int_equal(weigh_breakpoints(&dear, CLOCK_KIND_NATIVE, true,
					   &why),
			 TIME_OTHERWISE);
}

static void stacks_are_not_held_against_breakpoints(void **state)
{
	struct calibration with_stacks = cheap;
	struct error why;

	with_stacks.added_ns = 6600;
	assert_int_equal(weigh_breakpoints(&with_stacks, CLOCK_KIND_NATIVE,
					   true, &why),
			 TIME_EVERY_STORE);
}

static void an_emulator_times_every_store(void **state)
{
	struct error why;

	assert_int_equal(weigh_breakpoints(&unsteady, CLOCK_KIND_EMULATED,
					   false, &why),
			 TIME_EVERY_STORE);
	assert_int_equal(weigh_breakpoints(&dear, CLOCK_KIND_INSTRUCTIONS,
					   false, &why),
			 TIME_EVERY_STORE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(chooses_by_cost_and_jitter),
		cmocka_unit_test(details_rule_out_a_fraction),
		cmocka_unit_test(stacks_are_not_held_against_breakpoints),
		cmocka_unit_test(an_emulator_times_every_store),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
