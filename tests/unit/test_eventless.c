// SPDX-License-Identifier: GPL-2.0-only
/* No kernel that the tests can boot has an event for appends and yet no store_type. */
#include <string.h>

#include "unit.h"

#include "trace/probe/eventless.h"

static struct series *limited(enum store_tree tree, enum path_kind path,
			      bool appends_have_event)
{
	struct series *series = xcalloc(1, sizeof(*series));
	bool is_limited =
		eventless_set_limit(series, tree, path, appends_have_event);

	assert_int_equal(is_limited, series->limit != NULL);
	return series;
}

static void appends_with_an_event_are_counted_even_at_zero(void **state)
{
	struct series *appends = limited(VMA_TREE, PATH_APPEND, true);
	struct series *unknown = limited(VMA_TREE, PATH_UNKNOWN, true);

	assert_int_equal(appends->coverage, COVERAGE_COMPLETE);
	assert_null(appends->limit);
	assert_null(strstr(unknown->limit, "append"));
	series_destroy(appends);
	series_destroy(unknown);
}

static void with_no_event_seen_it_is_not_denied(void **state)
{
	struct series *appends = limited(VMA_TREE, PATH_APPEND, false);
	struct series *unknown = limited(VMA_TREE, PATH_UNKNOWN, false);

	assert_int_equal(appends->coverage, COVERAGE_NONE);
	assert_non_null(strstr(appends->limit, "has shown no event"));
	assert_non_null(strstr(unknown->limit, "any appends"));
	series_destroy(appends);
	series_destroy(unknown);
}

static void the_other_paths_do_not_depend_on_appends(void **state)
{
	static const struct {
		enum path_kind path;
		enum coverage coverage;
	} cases[] = {
		{ PATH_EXACT_FIT, COVERAGE_NONE },
		{ PATH_STORE_ROOT, COVERAGE_NONE },
		{ PATH_NEW_ROOT, COVERAGE_NONE },
		{ PATH_SLOT_STORE, COVERAGE_COMPLETE },
		{ PATH_SPLIT, COVERAGE_COMPLETE },
		{ PATH_UNKNOWN, COVERAGE_PARTIAL },
	};

	for_each_in(each, cases, ARRAY_SIZE(cases)) {
		for (int has_event = 0; has_event <= 1; has_event++) {
			struct series *series =
				limited(OTHER_TREE, each->path, has_event);

			assert_int_equal(series->coverage, each->coverage);
			series_destroy(series);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			appends_with_an_event_are_counted_even_at_zero),
		cmocka_unit_test(with_no_event_seen_it_is_not_denied),
		cmocka_unit_test(the_other_paths_do_not_depend_on_appends),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
