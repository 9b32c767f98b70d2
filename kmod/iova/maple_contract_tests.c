// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the maple IOVA allocator expects of the maple tree. These use the tree as it
 * does: outside RCU mode, under an external lock, with interrupts off.
 */

#include <linux/cleanup.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "kmod/engine/this_engine.h"
#include "kmod/faults.h"
#include "kmod/iova/maple/scan.h"
#include "kmod/iova/maple/store.h"
#include "kmod/iova/rows.h"

#define SPACE 16384

struct test {
	struct ms_job *job;
	spinlock_t lock;
	struct maple_tree tree;
	struct ms_faults faults;
	/* The entry at each index, or 0. */
	u16 model[SPACE];
	bool top_is_free; /* else everything above the model is taken */
};

#define ABOVE_SPACE xa_mk_value(U16_MAX + 1UL)

static void *entry_for(u16 value)
{
	return value ? xa_mk_value(value) : NULL;
}

static int store(struct test *test, unsigned long first, unsigned long last,
		 void *entry, unsigned int fail_percent)
{
	MA_STATE(mas, &test->tree, first, last);
	unsigned long flags;
	int error;

	test->faults.percent = fail_percent;
	flags = ms_faults_begin(&test->faults);
	scoped_guard(spinlock, &test->lock)
		error = maple_iova_store(&mas, entry);
	ms_faults_end(flags);
	return error;
}

/* In the tree and, if that succeeds, in the model. */
static int store_in_both(struct test *test, unsigned long first,
			 unsigned long last, u16 value,
			 unsigned int fail_percent)
{
	int error = store(test, first, last, entry_for(value), fail_percent);

	if (!error)
		memset16(test->model + first, value, last - first + 1);
	return error;
}

/* The indices around @index that have the same value in the model. */
static struct ms_range run_at(const struct test *test, unsigned long index)
{
	struct ms_range run = { index, index };

	while (run.first && test->model[run.first - 1] == test->model[index])
		run.first--;
	while (run.last < SPACE - 1 &&
	       test->model[run.last + 1] == test->model[index])
		run.last++;
	return run;
}

/* A walk must give a gap's whole extent, as the allocator checks alignment by it. */
static int compare(struct test *test, unsigned long index, unsigned long last)
{
	while (index <= last) {
		MA_STATE(mas, &test->tree, index, index);
		struct ms_range run = run_at(test, index);
		void *entry;

		scoped_guard(spinlock_irqsave, &test->lock)
			entry = mas_walk(&mas);
		if (entry != entry_for(test->model[index]) ||
		    mas.index != run.first || mas.last != run.last)
			return ms_fail(test->job,
				       "the tree has changed at %lu-%lu",
				       run.first, run.last);
		index = run.last + 1;
	}
	return 0;
}

/* Frees the range at a random place, or fills a part of the gap there. */
static int random_store(struct test *test, unsigned int fail_percent,
			struct ms_range *range)
{
	unsigned long index = ms_random(&test->job->random, SPACE);
	u16 value = test->model[index] ? 0 : index + 1;

	*range = run_at(test, index);
	if (value) {
		unsigned long length = ms_random(&test->job->random, 12);

		range->first = index;
		range->last = min(range->last, index + length);
	}
	return store_in_both(test, range->first, range->last, value,
			     fail_percent);
}

static int overwrite_every_entry(struct test *test)
{
	for (unsigned long index = 0; index < SPACE; index++) {
		struct ms_range run = run_at(test, index);
		u64 tried = test->faults.tried;

		index = run.last;
		if (!test->model[index])
			continue;
		if (store(test, run.first, run.last, MAPLE_IOVA_DEFERRED,
			  100) ||
		    store(test, run.first, run.last,
			  entry_for(test->model[index]), 100) ||
		    test->faults.tried != tried)
			return ms_fail(
				test->job,
				"overwriting %lu-%lu allocated, at height %u",
				run.first, run.last, mt_height(&test->tree));
	}
	return ms_yield() ?: compare(test, 0, SPACE - 1);
}

/* Every entry, and so every slot, at each size of a small tree and then each height. */
static int marker_never_allocates(struct test *test)
{
	int error = 0;

	for (unsigned long count = 1; count <= SPACE / 2 && !error; count++) {
		/* First side by side, then with gaps. */
		unsigned long index = count <= SPACE / 4 ?
					      count - 1 :
					      2 * count - SPACE / 4 - 1;

		error = store_in_both(test, index, index, count, 0);
		if (!error && (count <= 64 || is_power_of_2(count)))
			error = overwrite_every_entry(test);
	}
	ms_figure(test->job, "height", mt_height(&test->tree));
	return error;
}

static int failed_store_changes_nothing(struct test *test)
{
	u64 failures = 0;
	int error = 0;

	for (int op = 0; op < 30000 && !error; op++) {
		struct ms_range range;

		if (!random_store(test, 50, &range))
			continue;
		if (++failures % 64 == 0)
			range = (struct ms_range){ 0, SPACE - 1 };
		error = ms_yield() ?: compare(test, range.first, range.last);
	}
	ms_figure(test->job, "failed_stores", failures);
	if (!error && !failures)
		return ms_fail(test->job,
			       "no store failed, so this proves nothing");
	return error;
}

static bool is_free(const struct test *test, unsigned long index)
{
	return index < SPACE ? !test->model[index] : test->top_is_free;
}

/* By the model, the highest start for @size indices from @min to @max; or -1. */
static long highest_fit(const struct test *test, unsigned long min,
			unsigned long max, unsigned long size,
			unsigned long align)
{
	unsigned long free = 0;

	for (unsigned long index = max + 1; index-- > min;) {
		free = is_free(test, index) ? free + 1 : 0;
		if (free >= size && index % align == 0)
			return index;
	}
	return -1;
}

static int check_search(struct test *test, unsigned long min, unsigned long max,
			unsigned long size)
{
	MA_STATE(mas, &test->tree, 0, 0);
	long expected = highest_fit(test, min, max, size, 1), found;

	scoped_guard(spinlock_irqsave, &test->lock) found =
		mas_empty_area_rev(&mas, min, max, size) ? -1 : mas.index;
	if (found == expected && (found < 0 || mas.last == found + size - 1))
		return 0;
	return ms_fail(test->job,
		       "a search for %lu in %lu-%lu gave %ld, not %ld", size,
		       min, max, found, expected);
}

static int check_scan(struct test *test, unsigned long min, unsigned long max,
		      unsigned long size)
{
	struct ms_request request = { size, max, roundup_pow_of_two(size) };
	unsigned long bottom = min ?: 1, top;
	long expected = highest_fit(test, bottom, max, size, request.align),
	     found;

	scoped_guard(spinlock_irqsave, &test->lock)
		top = maple_iova_scan(&test->tree, request, bottom, max);
	found = top ? ms_start_below(&request, top) : -1;
	if (found == expected)
		return 0;
	return ms_fail(test->job, "a scan for %lu in %lu-%lu gave %ld, not %ld",
		       size, bottom, max, found, expected);
}

typedef int search_check(struct test *test, unsigned long min,
			 unsigned long max, unsigned long size);

static int set_top(struct test *test, bool is_free)
{
	test->top_is_free = is_free;
	return store(test, SPACE, ULONG_MAX, is_free ? NULL : ABOVE_SPACE, 0);
}

/*
 * Only a tree's last leaf can end in a gap, and only if the top is free. As the tree
 * grows, that gap comes to lie in every slot, and under nodes of every fullness.
 */
static int search_while_growing(struct test *test, search_check *check)
{
	int error = set_top(test, true);

	for (unsigned long count = 1; count < 2000 && !error; count++) {
		/* Two entries, and a gap. */
		unsigned long index = count + count / 2;

		error = ms_yield() ?:
				     store_in_both(test, index, index, count, 0);
		error = error ?: check(test, 0, index + 1, 1);
		error = error ?: check(test, 0, index, 1);
	}
	return error;
}

static int search_at_random(struct test *test, search_check *check)
{
	u64 *random = &test->job->random;
	int error = 0;

	for (int op = 0; op < 20000 && !error; op++) {
		unsigned long max = op % 7 ? ms_random(random, SPACE) :
					     SPACE + ms_random(random, 16);
		unsigned long min =
			op % 2 ? 0 :
				 max - ms_random(random, min(max, 300UL) + 1);
		unsigned long longest = op % 16 ? 12 : 64;
		struct ms_range range;

		if (op % 1000 == 0)
			error = set_top(test, !test->top_is_free);
		error = error ?: ms_yield() ?: random_store(test, 0, &range);
		error = error ?:
				check(test, min, max,
				      1 + ms_random(random, longest));
	}
	return error;
}

static int gap_search_is_exact(struct test *test)
{
	return search_while_growing(test, check_search) ?:
		       search_at_random(test, check_search);
}

static int nodes_can_be_scanned(struct test *test)
{
	return search_while_growing(test, check_scan) ?:
		       search_at_random(test, check_scan);
}

/* Takes the top of the highest gap of 4 below @max, or frees the range at @max. */
static int store_where_left(struct test *test, unsigned long max, bool walk,
			    struct ms_range *range)
{
	MA_STATE(mas, &test->tree, max, max);
	u16 value = 0;
	int error;

	if (!test->model[max]) {
		if (mas_empty_area_rev(&mas, 0, max, 4))
			return 0;
		*range = (struct ms_range){ mas.last - 2, mas.last };
		if (walk) {
			mas_set(&mas, range->last);
			mas_walk(&mas);
		}
		mas.index = range->first;
		mas.last = range->last;
		value = range->first + 1;
	} else {
		*range = run_at(test, max);
		mas_walk(&mas);
	}
	error = maple_iova_store(&mas, entry_for(value));
	if (!error)
		memset16(test->model + range->first, value,
			 range->last - range->first + 1);
	return error;
}

static int state_can_be_stored_through(struct test *test)
{
	int error = 0;

	for (int op = 1; op <= 20000 && !error; op++) {
		unsigned long max = ms_random(&test->job->random, SPACE);
		struct ms_range range = {};

		spin_lock_irq(&test->lock);
		error = store_where_left(test, max, op % 2, &range);
		spin_unlock_irq(&test->lock);
		if (op % 500 == 0)
			range = (struct ms_range){ 0, SPACE - 1 };
		if (!error)
			error = ms_yield() ?:
					compare(test, range.first, range.last);
	}
	return error;
}

static int atomic_and_silent(struct test *test)
{
	unsigned long warnings = ms_warn_count();
	int error = 0;

	for (int op = 0; op < 10000 && !error; op++) {
		struct ms_range range;

		random_store(test, op % 3 * 50, &range);
		error = ms_yield();
	}
	if (test->faults.blocking)
		return ms_fail(test->job, "%llu allocations could have slept",
			       test->faults.blocking);
	if (ms_warn_count() != warnings)
		return ms_fail(test->job, "the kernel warned; see dmesg");
	if (!error && !test->faults.failed)
		return ms_fail(test->job,
			       "no allocation failed, so this proves nothing");
	return error;
}

static int with_tree(struct ms_job *job)
{
	int (*check)(struct test * test) = job->type->body;
	struct test *test = kvzalloc(sizeof(*test), GFP_KERNEL);
	int error;

	if (!test)
		return -ENOMEM;
	test->job = job;
	test->faults.random = job->random;
	spin_lock_init(&test->lock);
	maple_iova_tree_init(&test->tree, &test->lock);
	error = ms_faults_arm(job->engine);
	if (!error) {
		error = set_top(test, false) ?: check(test);
		ms_faults_disarm(job->engine);
	}
	scoped_guard(spinlock_irqsave, &test->lock) __mt_destroy(&test->tree);
	kvfree(test);
	return error;
}

const struct ms_job_type maple_iova_contract_tests[] = {
	{ "contract_marker", with_tree, marker_never_allocates },
	{ "contract_failed_store", with_tree, failed_store_changes_nothing },
	{ "contract_gap_search", with_tree, gap_search_is_exact },
	{ "contract_node_layout", with_tree, nodes_can_be_scanned },
	{ "contract_live_state", with_tree, state_can_be_stored_through },
	{ "contract_atomic", with_tree, atomic_and_silent },
	{},
};
