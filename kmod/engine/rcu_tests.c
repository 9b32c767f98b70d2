// SPDX-License-Identifier: GPL-2.0-only
/*
 * An append and a two-pivot slot store each take several writes, so a lockless
 * reader could see one half done. In RCU mode they must go to a new node.
 *
 * Racing a reader would catch that only now and then. Here the reader stops in
 * the leaf, the store runs, and the leaf that the reader holds must be as it was.
 */

#include <linux/cleanup.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "kmod/engine/this_engine.h"

/* Entry n covers 100n + 100 to 100n + 149. */
#define ENTRIES 5
#define TAIL (100 * ENTRIES + 50)

/* Freeing a node puts an rcu_head and more over its first pivots. */
#define FIRST_KEPT_PIVOT 4

/* Returns 1 if the reader's leaf changed, 0 if not, or an errno. */
static int store_under_reader(struct maple_tree *mt,
			      const struct ms_range *range)
{
	MA_STATE(reader, mt, range->first, range->first);
	const size_t kept =
		offsetof(struct maple_range_64, pivot[FIRST_KEPT_PIVOT]);
	char before[sizeof(struct maple_node)];
	const char *leaf;
	int error;

	guard(rcu)();
	mas_walk(&reader);
	leaf = (const char *)((unsigned long)reader.node & ~MAPLE_NODE_MASK);
	memcpy(before, leaf, sizeof(before));
	error = mtree_store_range(mt, range->first, range->last,
				  xa_mk_value(ENTRIES), GFP_ATOMIC);
	if (error)
		return error;
	return memcmp(before + kept, leaf + kept, sizeof(before) - kept) != 0;
}

static int changes_in_place(unsigned int flags, const struct ms_range *range)
{
	struct maple_tree mt;
	int result = 0;

	mt_init_flags(&mt, flags);
	for (unsigned long n = 0; n < ENTRIES && !result; n++)
		result = mtree_store_range(&mt, 100 * n + 100, 100 * n + 149,
					   xa_mk_value(n), GFP_KERNEL);
	if (!result)
		result = store_under_reader(&mt, range);
	if (result >= 0 &&
	    (mtree_load(&mt, range->first) != xa_mk_value(ENTRIES) ||
	     mtree_load(&mt, range->last) != xa_mk_value(ENTRIES)))
		result = -EILSEQ;
	mtree_destroy(&mt);
	return result;
}

static int check(struct ms_job *job, const char *what, unsigned long first,
		 unsigned long last)
{
	const struct ms_range range = { first, last };

	/* Once without MT_FLAGS_ALLOC_RANGE, which is 1, and once with it. */
	for (unsigned int flags = 0; flags <= MT_FLAGS_ALLOC_RANGE; flags++) {
		int plain = changes_in_place(flags, &range);
		int rcu = changes_in_place(flags | MT_FLAGS_USE_RCU, &range);

		if (plain < 0 || rcu < 0)
			return ms_fail(job, "%s went wrong (error %d)", what,
				       min(plain, rcu));
		if (!plain)
			return ms_fail(
				job,
				"%s is not in place even without RCU, so this proves nothing",
				what);
		if (rcu)
			return ms_fail(
				job,
				"in RCU mode, %s changed the leaf that a reader was in",
				what);
	}
	return 0;
}

static int append_test(struct ms_job *job)
{
	int error = check(job, "an append at the start", TAIL, TAIL + 9);

	if (!error)
		error = check(job, "an append in the middle", TAIL + 10,
			      TAIL + 19);
	if (!error)
		error = check(job, "an append at the end", TAIL + 10,
			      ULONG_MAX);
	return error;
}

static int two_pivots_test(struct ms_job *job)
{
	return check(job, "a two-pivot slot store", 390, 460);
}

const struct ms_job_type ms_rcu_tests[] = {
	{ "rcu_append", append_test },
	{ "rcu_two_pivots", two_pivots_test },
	{},
};
