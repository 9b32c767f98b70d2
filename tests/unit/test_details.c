// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "unit.h"

#include "model/details.h"

#define FILES 32
#define STACKS_PER_FILE 100

static size_t comparisons;

/* The linker puts this in place of strcmp(), which is the work of a merge. */
int __real_strcmp(const char *a, const char *b);
int __wrap_strcmp(const char *a, const char *b);
int __wrap_strcmp(const char *a, const char *b)
{
	comparisons++;
	return __real_strcmp(a, b);
}

static void add_stack(struct details *details, int number)
{
	struct culprit *culprit =
		APPEND(details->culprits, details->nr_culprits);

	APPEND(culprit->stack.frames, culprit->stack.depth)->function =
		xasprintf("function_%d", number);
}

static void merging_does_not_compare_every_pair_of_stacks(void **state)
{
	struct details sum = {};

	for (int file = 0; file < FILES; file++) {
		struct details part = {};

		for (int i = 0; i < STACKS_PER_FILE; i++)
			add_stack(&part, file * STACKS_PER_FILE + i);
		details_merge(&sum, &part);
		details_free(&part);
	}
	assert_int_equal(sum.nr_culprits, FILES * STACKS_PER_FILE);
	/* A search through all the others would average 3,200 for each. */
	assert_in_range(comparisons / sum.nr_culprits, 1, 200);
	details_free(&sum);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(merging_does_not_compare_every_pair_of_stacks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
