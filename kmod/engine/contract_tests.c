// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the IOVA allocator expects of the maple tree. These use the tree as it
 * does: outside RCU mode, under an external lock, with interrupts off.
 */

#include <linux/atomic.h>
#include <linux/cleanup.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/string.h>
#include <linux/xarray.h>

#include "kmod/engine/maple_iova.h"
#include "kmod/faults.h"

#define SPACE 16384

struct rig {
	struct ms_job *job;
	spinlock_t lock;
	struct maple_tree tree;
	struct ms_faults faults;
	/* The entry at each index, or 0. Everything above is taken. */
	u16 model[SPACE];
};

#define ABOVE xa_mk_value(U16_MAX + 1UL)

static void *entry_for(u16 value)
{
	return value ? xa_mk_value(value) : NULL;
}

static int store(struct rig *rig, unsigned long first, unsigned long last,
		 void *entry, unsigned int percent)
{
	MA_STATE(mas, &rig->tree, first, last);
	unsigned long flags;
	int error;

	rig->faults.percent = percent;
	flags = ms_faults_begin(&rig->faults);
	scoped_guard(spinlock, &rig->lock)
		error = maple_iova_store(&mas, entry);
	ms_faults_end(flags);
	return error;
}

static int store_and_note(struct rig *rig, unsigned long first,
			  unsigned long last, u16 value, unsigned int percent)
{
	int error = store(rig, first, last, entry_for(value), percent);

	if (!error)
		memset16(rig->model + first, value, last - first + 1);
	return error;
}

static struct ms_range run_at(const struct rig *rig, unsigned long index)
{
	struct ms_range run = { index, index };

	while (run.first && rig->model[run.first - 1] == rig->model[index])
		run.first--;
	while (run.last < SPACE - 1 &&
	       rig->model[run.last + 1] == rig->model[index])
		run.last++;
	return run;
}

/* A walk must give a gap's whole extent, as the allocator checks alignment by it. */
static int compare(struct rig *rig, unsigned long index, unsigned long last)
{
	while (index <= last) {
		MA_STATE(mas, &rig->tree, index, index);
		struct ms_range run = run_at(rig, index);
		void *entry;

		scoped_guard(spinlock_irqsave, &rig->lock)
			entry = mas_walk(&mas);
		if (entry != entry_for(rig->model[index]) ||
		    mas.index != run.first || mas.last != run.last)
			return ms_fail(rig->job,
				       "the tree has changed at %lu-%lu",
				       run.first, run.last);
		index = run.last + 1;
	}
	return 0;
}

/* Frees the range at a random place, or fills a part of the gap there. */
static int churn(struct rig *rig, unsigned int percent, struct ms_range *range)
{
	unsigned long index = ms_random(&rig->job->random, SPACE);
	struct ms_range run = run_at(rig, index);
	u16 value = index + 1;

	*range = run;
	if (rig->model[index])
		return store_and_note(rig, run.first, run.last, 0, percent);
	*range = (struct ms_range){
		index, min(run.last, index + (unsigned long)ms_random(
						     &rig->job->random, 12))
	};
	return store_and_note(rig, range->first, range->last, value, percent);
}

static int mark_everything(struct rig *rig)
{
	for (unsigned long index = 0; index < SPACE; index++) {
		struct ms_range run = run_at(rig, index);
		u64 tried = rig->faults.tried;

		index = run.last;
		if (!rig->model[index])
			continue;
		if (store(rig, run.first, run.last, MAPLE_IOVA_DEFERRED, 100) ||
		    store(rig, run.first, run.last,
			  entry_for(rig->model[index]), 100) ||
		    rig->faults.tried != tried)
			return ms_fail(
				rig->job,
				"overwriting %lu-%lu allocated, at height %u",
				run.first, run.last, mt_height(&rig->tree));
	}
	return ms_breathe() ?: compare(rig, 0, SPACE - 1);
}

/* Every entry, and so every slot, at each size of a small tree and then each height. */
static int marker_never_allocates(struct rig *rig)
{
	int error = 0;

	for (unsigned long count = 1; count <= SPACE / 2 && !error; count++) {
		/* First side by side, then with gaps. */
		unsigned long index = count <= SPACE / 4 ?
					      count - 1 :
					      2 * count - SPACE / 4 - 1;

		error = store_and_note(rig, index, index, count, 0);
		if (!error && (count <= 64 || is_power_of_2(count)))
			error = mark_everything(rig);
	}
	ms_figure(rig->job, "height", mt_height(&rig->tree));
	return error;
}

static int failed_store_changes_nothing(struct rig *rig)
{
	u64 failures = 0;
	int error = 0;

	for (int op = 0; op < 30000 && !error; op++) {
		struct ms_range range;

		if (!churn(rig, 50, &range))
			continue;
		error = ms_breathe() ?:
				++failures % 64 ?
				compare(rig, range.first, range.last) :
				compare(rig, 0, SPACE - 1);
	}
	ms_figure(rig->job, "failed_stores", failures);
	return error ?:
		       failures ?
		       0 :
		       ms_fail(rig->job,
			       "no store failed, so this proves nothing");
}

static int check_search(struct rig *rig, unsigned long min, unsigned long max,
			unsigned long size)
{
	MA_STATE(mas, &rig->tree, 0, 0);
	unsigned long free = 0, index = max + 1;
	int error;

	while (free < size && index > min)
		free = rig->model[--index] ? 0 : free + 1;
	scoped_guard(spinlock_irqsave, &rig->lock)
		error = mas_empty_area_rev(&mas, min, max, size);
	if (free < size ? error :
			  !error && mas.index == index &&
				  mas.last == index + size - 1)
		return 0;
	return ms_fail(rig->job,
		       "a search for %lu in %lu-%lu gave %ld, not %ld", size,
		       min, max, error ? -1 : (long)mas.index,
		       free < size ? -1 : (long)index);
}

static int gap_search_is_exact(struct rig *rig)
{
	u64 *random = &rig->job->random;
	int error = 0;

	for (int op = 0; op < 20000 && !error; op++) {
		unsigned long max = ms_random(random, SPACE);
		unsigned long min =
			op % 2 ? 0 :
				 max - ms_random(random, min(max, 300UL) + 1);
		struct ms_range range;

		error = ms_breathe()		      ?:
				churn(rig, 0, &range) ?:
				check_search(rig, min, max,
					     1 + ms_random(random,
							   op % 16 ? 12 : 64));
	}
	return error;
}

/* Takes the top of the highest gap of 4 below @max, or frees the range at @max. */
static int store_where_left(struct rig *rig, unsigned long max, bool walk,
			    struct ms_range *range)
{
	MA_STATE(mas, &rig->tree, max, max);
	u16 value = 0;
	int error;

	if (!rig->model[max]) {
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
		*range = run_at(rig, max);
		mas_walk(&mas);
	}
	error = maple_iova_store(&mas, entry_for(value));
	if (!error)
		memset16(rig->model + range->first, value,
			 range->last - range->first + 1);
	return error;
}

static int state_can_be_stored_through(struct rig *rig)
{
	int error = 0;

	for (int op = 1; op <= 20000 && !error; op++) {
		unsigned long max = ms_random(&rig->job->random, SPACE);
		struct ms_range range = {};

		spin_lock_irq(&rig->lock);
		error = store_where_left(rig, max, op % 2, &range);
		spin_unlock_irq(&rig->lock);
		if (op % 500 == 0)
			range = (struct ms_range){ 0, SPACE - 1 };
		error = error		     ?:
				ms_breathe() ?:
				compare(rig, range.first, range.last);
	}
	return error;
}

static int atomic_and_silent(struct rig *rig)
{
	unsigned long warnings = ms_warnings();
	int error = 0;

	for (int op = 0; op < 10000 && !error; op++) {
		struct ms_range range;

		churn(rig, op % 3 * 50, &range);
		error = ms_breathe();
	}
	if (rig->faults.blocking)
		return ms_fail(rig->job, "%llu allocations could have slept",
			       rig->faults.blocking);
	if (ms_warnings() != warnings)
		return ms_fail(rig->job, "the kernel warned; see dmesg");
	return error ?:
		       rig->faults.failed ?
		       0 :
		       ms_fail(rig->job,
			       "no allocation failed, so this proves nothing");
}

static int on_rig(struct ms_job *job, int (*test)(struct rig *rig))
{
	struct rig *rig = kvzalloc(sizeof(*rig), GFP_KERNEL);
	int error;

	if (!rig)
		return -ENOMEM;
	rig->job = job;
	rig->faults.random = job->random;
	spin_lock_init(&rig->lock);
	maple_iova_tree_init(&rig->tree, &rig->lock);
	error = ms_faults_arm(job->engine);
	if (!error) {
		error = store(rig, SPACE, ULONG_MAX, ABOVE, 0) ?: test(rig);
		ms_faults_disarm(job->engine);
	}
	scoped_guard(spinlock_irqsave, &rig->lock) __mt_destroy(&rig->tree);
	kvfree(rig);
	return error;
}

int ms_contract_marker_test(struct ms_job *job)
{
	return on_rig(job, marker_never_allocates);
}

int ms_contract_failure_test(struct ms_job *job)
{
	return on_rig(job, failed_store_changes_nothing);
}

int ms_contract_search_test(struct ms_job *job)
{
	return on_rig(job, gap_search_is_exact);
}

int ms_contract_state_test(struct ms_job *job)
{
	return on_rig(job, state_can_be_stored_through);
}

int ms_contract_atomic_test(struct ms_job *job)
{
	return on_rig(job, atomic_and_silent);
}
