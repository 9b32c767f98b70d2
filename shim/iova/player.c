// SPDX-License-Identifier: GPL-2.0-only
/* One IOVA allocator, and the plays of a capture that make a run. See scripts/build-players. */

#include <time.h>
#include <unistd.h>

#include "shim/iova/kernel.h"
#include "shim/iova/player.h"

/* What the user gave with --include. */
#include "additions.h"

#include "include/linux/maple_tree.h"
#include "include/linux/rbtree_augmented.h"

/* The allocator's own calls to alloc_iova() have been renamed to this. */
struct iova_domain;
static struct iova *watched_alloc_iova(struct iova_domain *domain,
				       unsigned long size, unsigned long limit,
				       bool aligned);

#include TYPES_FILE
#include ALLOCATOR_FILE

static inline u64 ms_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

#include "kmod/iova_player.h"
#include "shim/iova/allocator.h"

#define CLOCK_READINGS 4096
/* Even a tree of one range in each node has no more; only those in use take memory. */
#define MOST_NODES(steps) (2 * (size_t)(steps) + 4096)

unsigned int shim_nr_cpus, shim_cpu;
static struct iova_run *this_run;
static bool times_searches;

void shim_fault(const char *what, const char *function, int line)
{
	progress_note_fault(&this_run->progress, what, function, line);
	_exit(EXIT_FAILURE);
}

static void add_search(bool has_failed, u64 ns)
{
	if (this_run->nr_searches == this_run->room_for_searches)
		shim_fault("searching without end", NULL, 0);
	this_run->searches[this_run->nr_searches++] =
		(struct tree_search){ this_run->progress.step, has_failed,
				      (float)ns };
}

static struct iova *watched_alloc_iova(struct iova_domain *domain,
				       unsigned long size, unsigned long limit,
				       bool aligned)
{
	u64 start = times_searches ? ms_now() : 0;
	struct iova *range = alloc_iova(domain, size, limit, aligned);

	if (start)
		add_search(!range, ms_now() - start);
	return range;
}

static void play(const struct iova_player *player, bool with_searches)
{
	for (uint32_t index = 0; index < this_run->nr_steps; index++) {
		const struct ms_iova_step *step = &this_run->steps[index];
		bool is_call = MS_IOVA_IS_CALL(step->action);

		this_run->progress.step = index;
		shim_cpu = step->cpu;
		times_searches = with_searches && is_call;
		if (is_call)
			this_run->outcomes[index] = play_call(player, step);
		else if (!play_setup(player, step))
			shim_fault("an error from a call that cannot fail here",
				   NULL, 0);
		this_run->progress.beats++;
	}
	times_searches = false;
	play_end(player, this_run->nr_domains);
	rcu_barrier();
	nodes_reset();
	slabs_reset();
}

static int compare_times(const void *left, const void *right)
{
	return (*(const u64 *)left > *(const u64 *)right) -
	       (*(const u64 *)left < *(const u64 *)right);
}

/*
 * A cached call takes a few nanoseconds, so a fraction of one matters here. Only the
 * slowest 1% are left out, as interrupted: a coarse clock's steps must average out.
 */
static float time_the_clock(void)
{
	const int kept = CLOCK_READINGS - CLOCK_READINGS / 100;
	u64 ns[CLOCK_READINGS], sum = 0;

	for (int i = 0; i < CLOCK_READINGS; i++) {
		u64 start = ms_now();

		ns[i] = ms_now() - start;
	}
	qsort(ns, CLOCK_READINGS, sizeof(*ns), compare_times);
	for (int i = 0; i < kept; i++)
		sum += ns[i];
	return (float)sum / (float)kept;
}

__attribute__((visibility("default"))) iova_player_function play_iova_run;

void play_iova_run(struct iova_run *run)
{
	struct iova_player player = {
		&the_allocator,
		calloc(run->nr_domains, sizeof(*player.domains)),
		calloc(run->nr_ranges + 1, sizeof(*player.pfns)),
	};

	this_run = run;
	shim_nr_cpus = run->nr_cpus;
	if (!player.domains || !player.pfns || iova_cache_get())
		shim_fault("a lack of memory on this machine", NULL, 0);
	nodes_start(sizeof(struct maple_node), MOST_NODES(run->nr_steps),
		    false);
	/* This one takes the page faults. */
	play(&player, false);
	/* Apart, so that no step's time includes readings of the clock inside it. */
	play(&player, true);
	play(&player, false);
	run->clock_ns = time_the_clock();
}
