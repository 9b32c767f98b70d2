// SPDX-License-Identifier: GPL-2.0-only
#include <jansson.h>
#include <string.h>

#include "unit.h"

#include "model/recording.h"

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

static void add_unknown(json_t *owner, const char *text)
{
	json_array_append_new(owner, json_loads(text, 0, NULL));
}

static void unknown_members_are_named_once_and_escaped(void **state)
{
	struct recording *rec = recording_create();
	struct unknown_pool *pool = &rec->unknown_pool;

	assert_string_equal(recording_unknown_members(rec), "");
	add_unknown(pool->summed,
		    "{\"a\":1,\"not_summed\":{\"a\":[1],\"b\":[2]}}");
	add_unknown(pool->separate, "{\"a\":1,\"\\n\":1}");
	assert_string_equal(recording_unknown_members(rec), "a, b, \\x0a");
	add_unknown(pool->separate, "{\"c\":1,\"d\":1,\"e\":1,\"f\":1}");
	assert_string_equal(recording_unknown_members(rec),
			    "a, b, \\x0a, c, d and 2 more");
	recording_destroy(rec);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(merging_does_not_compare_every_pair_of_stacks),
		cmocka_unit_test(unknown_members_are_named_once_and_escaped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
