// SPDX-License-Identifier: GPL-2.0-only
/* The workload iova-replay: plays a capture's steps, in order, in the calling task. */

#include <linux/cleanup.h>
#include <linux/cpumask.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "kmod/core/core.h"
#include "kmod/iova_player.h"

#define STEPS_AT_ONCE 256
#define MAX_RANGES (1 << 27)

struct replay {
	struct ms_job *job;
	struct iova_player player;
	unsigned long *
		last_pfns; /* of each domain, that a 64-bit address can reach */
	u64 nr_domains, nr_ranges, clock_cost;
	int cpu; /* the last step's, or -1 */
	struct cpumask earlier_affinity;
	struct ms_iova_step steps[STEPS_AT_ONCE];
	struct ms_iova_outcome outcomes[STEPS_AT_ONCE];
};

/* A function for each caller's number, so that stacks tell the callers apart. */
#define FOR_EACH_CALLER(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define DEFINE_CALLER(number)                                             \
	static MS_PROBED struct ms_iova_outcome replayed_caller_##number( \
		const struct iova_player *player,                         \
		const struct ms_iova_step *step)                          \
	{                                                                 \
		return play_call(player, step);                           \
	}
#define LIST_CALLER(number) replayed_caller_##number,

FOR_EACH_CALLER(DEFINE_CALLER)

static typeof(replayed_caller_0) *const callers[] = { FOR_EACH_CALLER(
	LIST_CALLER) };

static_assert(ARRAY_SIZE(callers) == MS_NR_IOVA_CALLERS);

/* The kernel's iova.c has a BUG_ON() or a WARN_ON() for most of these. */
static bool is_playable(const struct replay *replay,
			const struct ms_iova_step *step)
{
	bool creates = step->action == MS_IOVA_CREATE;
	unsigned long most;

	if (step->action >= MS_NR_IOVA_ACTIONS ||
	    step->domain >= replay->nr_domains ||
	    step->range >= replay->nr_ranges ||
	    step->caller >= MS_NR_IOVA_CALLERS ||
	    creates == !!replay->player.domains[step->domain])
		return false;
	if (creates)
		return is_power_of_2(step->pages) && step->pages <= SZ_64K &&
		       step->pfn;
	most = replay->last_pfns[step->domain];
	if (step->action == MS_IOVA_HOLD || step->action == MS_IOVA_RESERVE)
		return step->pfn <= most && step->pages - 1 <= most - step->pfn;
	return step->action == MS_IOVA_DESTROY ||
	       (step->pfn <= most && step->pages - 1 < most &&
		step->pages - 1 <= LONG_MAX);
}

/* If the capture has more CPUs than this machine, several share one. */
static int move_to_cpu(struct replay *replay, unsigned int cpu)
{
	if (cpu == replay->cpu)
		return 0;
	replay->cpu = cpu;
	cpu = cpumask_nth(cpu % num_online_cpus(), cpu_online_mask);
	if (cpu >= nr_cpu_ids || set_cpus_allowed_ptr(current, cpumask_of(cpu)))
		return ms_fail(replay->job, "a CPU went offline");
	return 0;
}

static int play_step(struct replay *replay, const struct ms_iova_step *step,
		     struct ms_iova_outcome *outcome)
{
	struct ms_result *result = replay->job->result;

	if (!is_playable(replay, step)) {
		ms_fail(replay->job, "the step of line %u is not valid",
			step->line);
		return -EINVAL;
	}
	/* The rbtree keeps the very last page for its anchor. */
	if (step->action == MS_IOVA_CREATE)
		replay->last_pfns[step->domain] = min_t(
			unsigned long, ULONG_MAX / step->pages, ULONG_MAX - 1);
	if (MS_IOVA_HAS_CPU(step->action) && move_to_cpu(replay, step->cpu))
		return MS_JOB_FAILED;
	*outcome = (struct ms_iova_outcome){};
	if (!MS_IOVA_IS_CALL(step->action))
		return play_setup(&replay->player, step) ? 0 : -ENOMEM;
	*outcome = callers[step->caller](&replay->player, step);
	outcome->ns -= min(outcome->ns, replay->clock_cost);
	result->ns += outcome->ns;
	result->ops += outcome->pfn || MS_IOVA_IS_ALLOC(step->action);
	return 0;
}

/* Plays @count steps, from number @first on. */
static int play_some(struct replay *replay, u64 first, size_t count)
{
	const u64 *args = replay->job->args;
	struct ms_iova_step __user *steps = u64_to_user_ptr(args[MS_ARG_STEPS]);
	struct ms_iova_outcome __user *outcomes =
		u64_to_user_ptr(args[MS_ARG_OUTCOMES]);
	int error = 0;

	/* Atomic allocations must not be what runs the machine out of memory. */
	if (si_mem_available() < totalram_pages() / 16)
		return -ENOMEM;
	if (copy_from_user(replay->steps, steps + first,
			   count * sizeof(*steps)))
		return -EFAULT;
	for (size_t i = 0; i < count && !error; i++)
		error = play_step(replay, &replay->steps[i], &replay->outcomes[i]) ?:
				ms_yield();
	if (!error && copy_to_user(outcomes + first, replay->outcomes,
				   count * sizeof(*outcomes)))
		return -EFAULT;
	return error;
}

static int play_all(struct replay *replay)
{
	u64 count = replay->job->args[MS_ARG_OPS];
	int error = 0;

	replay->cpu = -1;
	replay->clock_cost = ms_clock_cost();
	cpumask_copy(&replay->earlier_affinity, &current->cpus_mask);
	for (u64 done = 0; done < count && !error; done += STEPS_AT_ONCE)
		error = play_some(replay, done,
				  min_t(u64, count - done, STEPS_AT_ONCE));
	play_end(&replay->player, replay->nr_domains);
	set_cpus_allowed_ptr(current, &replay->earlier_affinity);
	return error;
}

static int replay_run(struct ms_job *job)
{
	struct replay *replay __free(kvfree) =
		kvzalloc(sizeof(*replay), GFP_KERNEL);
	struct iova_player *player;
	int error = -ENOMEM;

	if (!replay)
		return -ENOMEM;
	if (!ms_arg_within(job, MS_ARG_DOMAINS, "domains", 1,
			   MS_MAX_IOVA_DOMAINS) ||
	    !ms_arg_within(job, MS_ARG_LIVE, "live", 1, MAX_RANGES))
		return -EINVAL;
	player = &replay->player;
	player->allocator =
		ms_engine_allocator(job->engine, job->args[MS_ARG_ALLOCATOR]);
	if (!player->allocator ||
	    !(job->engine->info.flags & MS_ENGINE_PLAYS_CAPTURES))
		return ms_fail(
			job,
			"the engine lacks that allocator, or was built by an older maplescope");
	replay->job = job;
	replay->nr_domains = job->args[MS_ARG_DOMAINS];
	replay->nr_ranges = job->args[MS_ARG_LIVE];
	player->domains = kvcalloc(replay->nr_domains, sizeof(*player->domains),
				   GFP_KERNEL);
	player->pfns =
		kvcalloc(replay->nr_ranges, sizeof(*player->pfns), GFP_KERNEL);
	replay->last_pfns = kvcalloc(replay->nr_domains,
				     sizeof(*replay->last_pfns), GFP_KERNEL);
	if (player->domains && player->pfns && replay->last_pfns)
		error = play_all(replay);
	kvfree(player->domains);
	kvfree(player->pfns);
	kvfree(replay->last_pfns);
	return error;
}

const struct ms_job_type ms_replay_workloads[] = {
	{ "iova-replay", replay_run },
	{},
};
