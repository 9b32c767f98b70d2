// SPDX-License-Identifier: GPL-2.0-only
/*
 * Calls one of the running kernel's functions so that each call has the same
 * length, and measures that length with no probe. Its files are in
 * /sys/module/ruler/parameters:
 *
 *   echo "KIND SIZE" >prepare	KIND is alloc_iova, free_iova, or a store's path
 *   echo N >run		makes N such calls
 *   cat ns			their median, by the clock around each
 *   echo ADDRESS >step		makes a few stores, an instruction at a time
 *   cat steps			the median number in the function at ADDRESS
 */

#include <linux/iova.h>
#include <linux/kdebug.h>
#include <linux/maple_tree.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/timekeeping.h>
#include <linux/xarray.h>
#include <asm/debugreg.h>

#define MAX_CALLS 10000
#define STEPPED_STORES 7
#define SMALL_TREE 100
/* Above this a failed search is not remembered, so each call searches again. */
#define HIGH_PFN (1UL << 30)
#define TREE_FLAGS (MT_FLAGS_ALLOC_RANGE | MT_FLAGS_LOCK_EXTERN)

static unsigned long ns, steps;
module_param(ns, ulong, 0400);
module_param(steps, ulong, 0400);

static bool freeing;
static struct iova_domain domain;
static unsigned long limit; /* 0 if a store is prepared */
static struct maple_tree pattern = MTREE_INIT(pattern, TREE_FLAGS);
static unsigned long first, last;
static bool in_rcu;

static struct {
	unsigned long function, sp;
	long steps;
	bool active, done;
} stepping;

static void forget(void)
{
	if (limit)
		put_iova_domain(&domain);
	limit = 0;
	__mt_destroy(&pattern);
}

/* A full domain: the call passes all @size ranges, and fails. With none, it fails fast. */
static int prepare_iova(unsigned long size)
{
	unsigned long start = size ? HIGH_PFN : 1;

	init_iova_domain(&domain, PAGE_SIZE, start);
	limit = start + (size ?: 1) - 1;
	while (alloc_iova(&domain, 1, limit, false))
		cond_resched();
	return 0;
}

/* Entry n covers 10n to 10n + 5. */
static int add_entry(unsigned long n)
{
	MA_STATE(mas, &pattern, 10 * n, 10 * n + 5);

	cond_resched();
	return mas_store_gfp(&mas, xa_mk_value(n), GFP_KERNEL);
}

/* The path that the store would take. The tree is left as it is. */
static enum store_type path_of_store(void)
{
	MA_STATE(mas, &pattern, first, last);
	enum store_type path = wr_invalid;

	if (!mas_preallocate(&mas, xa_mk_value(1), GFP_KERNEL))
		path = mas.store_type;
	mas_destroy(&mas);
	return path;
}

/* Adds entries from number @n on, until a store within the last one splits its leaf. */
static int prepare_split(unsigned long n)
{
	for (int added = 0; added < MAPLE_NODE_SLOTS; added++, n++) {
		if (add_entry(n))
			return -ENOMEM;
		first = 10 * n + 2;
		last = first + 1;
		if (path_of_store() == wr_split_store)
			return 0;
	}
	return -EINVAL;
}

/* Widens a store over the first entries, until it leaves their leaf too empty. */
static int prepare_rebalance(void)
{
	first = 0;
	for (last = 15; last < 10 * MAPLE_NODE_SLOTS; last += 10)
		if (path_of_store() == wr_rebalance)
			return 0;
	return -EINVAL;
}

/*
 * A spanning store frees all but the ends. What it costs to free a node depends on
 * the state of its slab, which other tasks change. In a large tree that averages
 * out. A small one is put in RCU mode, as an address space is, to defer its frees.
 */
static int prepare_store(const char *path, unsigned long size)
{
	bool frees_nodes = !strcmp(path, "split") ||
			   !strcmp(path, "rebalance") ||
			   !strcmp(path, "spanning");

	in_rcu = frees_nodes && size <= SMALL_TREE;
	for (unsigned long n = 0; n < size; n++)
		if (add_entry(n))
			return -ENOMEM;
	if (!strcmp(path, "split"))
		return prepare_split(size);
	if (!strcmp(path, "rebalance"))
		return prepare_rebalance();
	if (!strcmp(path, "exact_fit"))
		first = 10, last = 15;
	else if (!strcmp(path, "slot_store"))
		first = 10, last = 17;
	else if (!strcmp(path, "node_store"))
		first = 12, last = 13;
	else if (!strcmp(path, "spanning"))
		first = 12, last = 10 * size - 18;
	else
		return -EINVAL;
	return 0;
}

static int set_prepare(const char *text, const struct kernel_param *param)
{
	unsigned long size;
	char kind[16];

	if (sscanf(text, "%15s %lu", kind, &size) != 2)
		return -EINVAL;
	forget();
	freeing = !strcmp(kind, "free_iova");
	return strstr(kind, "_iova") ? prepare_iova(size) :
				       prepare_store(kind, size);
}

static int on_step(struct notifier_block *block, unsigned long event,
		   void *data)
{
	struct die_args *args = data;
	struct pt_regs *regs = args->regs;

	if (event != DIE_DEBUG || user_mode(regs))
		return NOTIFY_DONE;
	if (!stepping.sp && regs->ip == stepping.function)
		stepping.sp = regs->sp;
	stepping.done |= stepping.sp && regs->sp > stepping.sp;
	stepping.steps += stepping.sp && !stepping.done;
	if (!READ_ONCE(stepping.active))
		regs->flags &= ~X86_EFLAGS_TF;
	*(unsigned long *)args->err &= ~DR_STEP;
	return NOTIFY_STOP;
}

static s64 time_store(void)
{
	struct maple_tree tree = MTREE_INIT(tree, TREE_FLAGS);
	MA_STATE(mas, &tree, first, last);
	s64 result = -ENOMEM;
	/* Copying makes no store. */
	int error = __mt_dup(&pattern, &tree, GFP_KERNEL);

	if (in_rcu)
		mt_set_in_rcu(&tree);
	if (!error && !mas_preallocate(&mas, xa_mk_value(1), GFP_KERNEL)) {
		/* A switch of tasks would take the trap flag with it. */
		preempt_disable();
		if (stepping.active)
			asm volatile("pushf; orq %0, (%%rsp); popf"
				     :
				     : "i"(X86_EFLAGS_TF)
				     : "cc", "memory");
		result = ktime_get_mono_fast_ns();
		mas_store_prealloc(&mas, xa_mk_value(1));
		result = ktime_get_mono_fast_ns() - result;
		WRITE_ONCE(stepping.active, false);
		preempt_enable();
	}
	__mt_destroy(&tree);
	return result;
}

/* It looks a range up, and finds none. */
static s64 time_free(void)
{
	u64 start = ktime_get_mono_fast_ns();

	free_iova(&domain, 0);
	return ktime_get_mono_fast_ns() - start;
}

static s64 time_alloc(void)
{
	u64 start = ktime_get_mono_fast_ns();

	alloc_iova(&domain, 1, limit, false);
	return ktime_get_mono_fast_ns() - start;
}

static s64 time_nothing(void)
{
	u64 start = ktime_get_mono_fast_ns();

	return ktime_get_mono_fast_ns() - start;
}

static int by_length(const void *a, const void *b)
{
	return clamp(*(const s64 *)a - *(const s64 *)b, -1LL, 1LL);
}

/* Negative if any call failed. */
static s64 median_of(s64 (*call)(void), unsigned int count)
{
	static s64 lengths[MAX_CALLS];

	for (unsigned int i = 0; i < count; i++) {
		lengths[i] = call();
		cond_resched();
	}
	sort(lengths, count, sizeof(*lengths), by_length, NULL);
	return lengths[*lengths < 0 ? 0 : (count - 1) / 2];
}

static int set_run(const char *text, const struct kernel_param *param)
{
	unsigned int count;
	s64 median;

	if (kstrtouint(text, 10, &count) || !count || count > MAX_CALLS)
		return -EINVAL;
	median = median_of(!limit  ? time_store :
			   freeing ? time_free :
				     time_alloc,
			   count);
	if (median < 0)
		return median;
	ns = median - median_of(time_nothing, 9);
	return 0;
}

static s64 step_store(void)
{
	s64 result;

	stepping.steps = stepping.sp = 0;
	stepping.done = false;
	stepping.active = true;
	result = time_store();
	stepping.active = false;
	if (result < 0)
		return result;
	return stepping.done ? stepping.steps : -ENOENT;
}

/* Any one store may meet a slow path of the slab allocator. */
static int set_step(const char *text, const struct kernel_param *param)
{
	struct notifier_block block = { .notifier_call = on_step };
	s64 median;

	if (limit || kstrtoul(text, 16, &stepping.function))
		return -EINVAL;
	register_die_notifier(&block);
	median = median_of(step_store, STEPPED_STORES);
	unregister_die_notifier(&block);
	if (median < 0)
		return median;
	steps = median;
	return 0;
}

module_param_call(prepare, set_prepare, NULL, NULL, 0200);
module_param_call(run, set_run, NULL, NULL, 0200);
module_param_call(step, set_step, NULL, NULL, 0200);

static int __init ruler_init(void)
{
	return iova_cache_get();
}

static void __exit ruler_exit(void)
{
	forget();
	iova_cache_put();
}

module_init(ruler_init);
module_exit(ruler_exit);
MODULE_DESCRIPTION("Kernel calls of known length");
MODULE_LICENSE("GPL");
