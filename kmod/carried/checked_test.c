// SPDX-License-Identifier: GPL-2.0-only
/* The source's lib/test_maple_tree.c. */

#define MS_CHECKED
#include "kmod/carried/embed.h"

#undef module_init
#undef module_exit
#define module_init(function) static int (*const run_all)(void) = function
#define module_exit(function)

/* Some of the source's tests validate a tree without its lock, which lockdep reports. */
static void validate_under_rcu(struct maple_tree *tree)
{
	guard(rcu)();
	mt_validate(tree);
}

#undef mt_validate
#define mt_validate validate_under_rcu

#include "source/test_maple_tree.c"

int ms_source_test(unsigned int *checks, unsigned int *passed)
{
	int error;

	atomic_set(&maple_tree_tests_run, 0);
	atomic_set(&maple_tree_tests_passed, 0);
	error = run_all();
	*checks = atomic_read(&maple_tree_tests_run);
	*passed = atomic_read(&maple_tree_tests_passed);
	return error;
}
