// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include "base/text.h"
#include "cmd/ab_progress.h"

#define STEP(stage, layout) ((struct step){ STAGE_##stage, layout })

#define assert_left(estimate, step, elapsed, expected_kind, expected)       \
	do {                                                                \
		struct time_left left =                                     \
			estimate_time_left(estimate, step, elapsed);        \
		assert_int_equal(left.kind, expected_kind);                 \
		assert_float_equal(left.seconds, (double)(expected), 1e-3); \
	} while (0)

/* Two kernels, with the first one's first run begun. */
static struct estimate *plan(unsigned int runs, unsigned int other_runs,
			     unsigned int layouts)
{
	struct estimate *estimate = estimate_create(2, layouts);

	for (unsigned int i = 0; i < runs + other_runs; i++)
		estimate_plan_run(estimate, i >= runs);
	estimate_begin_run(estimate, 0);
	return estimate;
}

/* The first @count stages of a run that is no sweep. */
static void add_stages(struct estimate *estimate, int count,
		       const double seconds[])
{
	for (int stage = 0; stage < count; stage++)
		estimate_add_step(estimate, (struct step){ stage, 0 },
				  seconds[stage]);
}

static const double run_of_100[] = { 2, 10, 30, 55, 3 };

static void counts_the_runs_that_are_still_to_make(void **state)
{
	struct estimate *estimate = plan(2, 3, 1);

	assert_left(estimate, STEP(PREPARING, 0), 1, LEFT_UNKNOWN, 0);
	add_stages(estimate, NR_STAGES, run_of_100);
	estimate_begin_run(estimate, 1);
	assert_left(estimate, STEP(PREPARING, 0), 0, LEFT_ABOUT, 400);
	assert_left(estimate, STEP(UNTRACED, 0), 20, LEFT_ABOUT, 368);
	estimate_destroy(estimate);
}

static void gives_a_lower_bound_until_a_traced_run_has_ended(void **state)
{
	struct estimate *estimate = plan(1, 1, 1);

	add_stages(estimate, 2, run_of_100);
	assert_left(estimate, STEP(UNTRACED, 0), 5, LEFT_UNKNOWN, 0);
	estimate_add_step(estimate, STEP(UNTRACED, 0), 30);
	assert_left(estimate, STEP(TRACED, 0), 5, LEFT_AT_LEAST, 25 + 72);
	assert_left(estimate, STEP(TRACED, 0), 500, LEFT_AT_LEAST, 72);
	estimate_add_step(estimate, STEP(TRACED, 0), 55);
	assert_left(estimate, STEP(FINISHING, 0), 0, LEFT_ABOUT, 97);
	estimate_destroy(estimate);
}

static void estimates_within_the_first_sweep(void **state)
{
	struct estimate *estimate = plan(1, 1, 40);

	add_stages(estimate, 3, (double[]){ 2, 10, 5 });
	for (unsigned int layout = 1; layout < 40; layout++)
		estimate_add_step(estimate, STEP(UNTRACED, layout), 1);
	/* Attaching makes the first slow, and it is not multiplied. */
	estimate_add_step(estimate, STEP(TRACED, 0), 20);
	estimate_add_step(estimate, STEP(TRACED, 1), 2);
	assert_left(estimate, STEP(TRACED, 2), 0, LEFT_AT_LEAST,
		    38 + (2 + 10 + 5 + 39 + 20 + 39));
	estimate_add_step(estimate, STEP(TRACED, 2), 4);
	assert_left(estimate, STEP(TRACED, 3), 1, LEFT_ABOUT,
		    37 * 3 - 1 + (2 + 10 + 5 + 39 + 20 + 39 * 3));
	estimate_destroy(estimate);
}

static void learns_each_kernels_own_speed(void **state)
{
	struct estimate *estimate = plan(2, 2, 1);

	add_stages(estimate, NR_STAGES, run_of_100);
	estimate_begin_run(estimate, 1);
	add_stages(estimate, 3, (double[]){ 2, 10, 130 });
	/* Tracing added 25 on the first kernel. */
	assert_left(estimate, STEP(TRACED, 0), 0, LEFT_ABOUT, 158 + 300 + 100);
	estimate_add_step(estimate, STEP(TRACED, 0), 255);
	assert_left(estimate, STEP(FINISHING, 0), 3, LEFT_ABOUT, 400 + 100);
	estimate_destroy(estimate);
}

static void expects_no_second_download(void **state)
{
	struct estimate *estimate = plan(3, 0, 1);

	add_stages(estimate, NR_STAGES, (double[]){ 600, 10, 30, 55, 3 });
	assert_left(estimate, STEP(FINISHING, 0), 3, LEFT_ABOUT, 2 * 108);
	estimate_begin_run(estimate, 0);
	add_stages(estimate, NR_STAGES, run_of_100);
	assert_left(estimate, STEP(FINISHING, 0), 3, LEFT_ABOUT, 100);
	estimate_destroy(estimate);
}

static void gives_none_while_a_step_is_far_overdue(void **state)
{
	struct estimate *estimate = plan(1, 1, 1);

	add_stages(estimate, NR_STAGES, run_of_100);
	estimate_begin_run(estimate, 1);
	assert_left(estimate, STEP(TRACED, 0), 60, LEFT_ABOUT, 3);
	assert_left(estimate, STEP(TRACED, 0), 70, LEFT_UNKNOWN, 0);
	estimate_destroy(estimate);
}

static void rounds_to_what_it_can_know(void **state)
{
	static const struct {
		struct time_left left;
		const char *text;
	} cases[] = {
		{ { LEFT_UNKNOWN, 9 }, "" },
		{ { LEFT_ABOUT, 0 }, "; about 5 s left in all" },
		{ { LEFT_ABOUT, 58 }, "; about 1 min left in all" },
		{ { LEFT_ABOUT, 147 }, "; about 2 min 30 s left in all" },
		{ { LEFT_ABOUT, 710 }, "; about 12 min left in all" },
		{ { LEFT_AT_LEAST, 710 }, "; at least 11 min left in all" },
		{ { LEFT_ABOUT, 4300 }, "; about 1 h 10 min left in all" },
	};

	for_each_in(each, cases, ARRAY_SIZE(cases)) {
		char *text;
		FILE *out = text_stream(&text);

		time_left_print(out, each->left);
		fclose(out);
		assert_string_equal(text, each->text);
		free(text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counts_the_runs_that_are_still_to_make),
		cmocka_unit_test(
			gives_a_lower_bound_until_a_traced_run_has_ended),
		cmocka_unit_test(estimates_within_the_first_sweep),
		cmocka_unit_test(learns_each_kernels_own_speed),
		cmocka_unit_test(expects_no_second_download),
		cmocka_unit_test(gives_none_while_a_step_is_far_overdue),
		cmocka_unit_test(rounds_to_what_it_can_know),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
