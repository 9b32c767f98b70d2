// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/phrase.h"
#include "process/child.h"
#include "replay/iova_check.h"
#include "replay/iova_runs.h"
#include "replay/runs.h"

/* Ending a domain takes one step, however many ranges it has. */
#define PATIENCE_NS(steps) (2 * NSEC_PER_SEC + 1000ULL * (steps))
/* The kernel makes two at most, and a patch may add one. */
#define MOST_SEARCHES_A_STEP 3

static const char *player_path(const struct built_source *source,
			       const struct allocator *allocator)
{
	return phrase("%s/%s.so", source->player, allocator->name);
}

bool source_has_allocator(const struct built_source *source,
			  const struct allocator *allocator)
{
	return !access(player_path(source, allocator), F_OK);
}

static size_t shared_size(const struct iova_steps *steps)
{
	return sizeof(struct iova_run) +
	       steps->count *
		       (sizeof(struct ms_iova_outcome) +
			MOST_SEARCHES_A_STEP * sizeof(struct tree_search));
}

/* @run has shared_size() bytes. */
static void prepare(struct iova_run *run, const struct iova_steps *steps)
{
	struct ms_iova_outcome *outcomes = (void *)(run + 1);

	*run = (struct iova_run){
		steps->all,
		steps->count,
		steps->nr_domains,
		steps->nr_ranges,
		steps->nr_cpus,
		MOST_SEARCHES_A_STEP * (uint64_t)steps->count,
		.outcomes = outcomes,
		.searches = (void *)(outcomes + steps->count),
	};
}

static _Noreturn void play_in_child(const char *path, struct iova_run *run)
{
	void *library = dlopen(path, RTLD_NOW);
	iova_player_function *play =
		library ? dlsym(library, IOVA_PLAYER_SYMBOL) : NULL;

	if (!play) {
		fputs(dlerror(), stderr);
		_exit(EXIT_FAILURE);
	}
	watched_limit_output();
	play(run);
	_exit(EXIT_SUCCESS);
}

static void *copy_of(const void *array, size_t count, size_t size)
{
	return memcpy(xcalloc(count + 1, size), array, count * size);
}

static void keep_first_run(const struct iova_runs *runs,
			   struct contender *contender,
			   const struct iova_run *run)
{
	struct iova_fault fault = iova_check(runs->steps, run->outcomes);

	contender->outcomes =
		copy_of(run->outcomes, run->nr_steps, sizeof(*run->outcomes));
	contender->searches = copy_of(run->searches, run->nr_searches,
				      sizeof(*run->searches));
	contender->nr_searches = run->nr_searches;
	contender->ns =
		xcalloc(runs->runs_each * (run->nr_steps + run->nr_searches),
			sizeof(float));
	contender->clock_ns = xcalloc(runs->runs_each, sizeof(float));
	if (!fault.what)
		return;
	contender->fault.what = fault.what;
	contender->faulty_line = fault.line;
	contender->line_of_reserve = fault.line_of_reserve;
}

static void keep_times(const struct iova_runs *runs,
		       struct contender *contender, size_t number,
		       const struct iova_run *run)
{
	float *ns = contender_row(runs, contender, number);

	if (run->nr_searches != contender->nr_searches) {
		contender->fault.what = "did not do the same in every run";
		return;
	}
	for_each_in(outcome, run->outcomes, run->nr_steps)
		*ns++ = (float)outcome->ns;
	for_each_in(search, run->searches, run->nr_searches)
		*ns++ = search->ns;
	contender->clock_ns[number] = run->clock_ns;
}

/* Each run has a process of its own, and so its own addresses. */
static int play_once(const struct iova_runs *runs, struct contender *contender,
		     size_t number, struct iova_run *run, struct error *err)
{
	const char *path = player_path(contender->source, contender->allocator);
	struct watched child = { &run->progress, .patience_ns = PATIENCE_NS(
							 runs->steps->count) };
	pid_t pid;

	prepare(run, runs->steps);
	pid = watched_fork(&child, err);
	if (pid < 0)
		return -1;
	if (!pid)
		play_in_child(path, run);
	contender->fault = watched_wait(&child);
	contender->faulty_line = runs->steps->all[run->progress.step].line;
	if (!contender->fault.what && !number)
		keep_first_run(runs, contender, run);
	if (!contender->fault.what)
		keep_times(runs, contender, number, run);
	return 0;
}

static void replace_interrupted_calls(const struct iova_runs *runs,
				      const struct contender *contender)
{
	size_t columns = runs->steps->count + contender->nr_searches;

	for (size_t column = 0; !contender->fault.what && column < columns;
	     column++)
		replace_interrupted(&contender->ns[column], runs->runs_each,
				    columns);
}

/* In a new order each round, so that none is always first or always follows another. */
static int take_turns(const struct iova_runs *runs, struct iova_run *run,
		      struct error *err)
{
	size_t *order = xcalloc(runs->nr_contenders + 1, sizeof(*order));
	uint64_t random = runs->batch;
	int status = 0;

	for (size_t round = 0; round < runs->runs_each; round++) {
		shuffle_order(order, runs->nr_contenders, &random);
		for_each_in(index, order, runs->nr_contenders)
			if (!status && !runs->contenders[*index].fault.what)
				status = play_once(runs,
						   &runs->contenders[*index],
						   round, run, err);
	}
	free(order);
	return status;
}

int iova_runs_play(struct iova_runs *runs, struct error *err)
{
	struct iova_run *run =
		mmap(NULL, shared_size(runs->steps), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	int status;

	if (run == MAP_FAILED)
		return cannot_start("the replay", err);
	runs->batch = new_batch_number();
	status = take_turns(runs, run, err);
	munmap(run, shared_size(runs->steps));
	for_each_in(contender, runs->contenders,
		    status ? 0 : runs->nr_contenders)
		replace_interrupted_calls(runs, contender);
	return status;
}

void iova_runs_free(struct iova_runs *runs)
{
	for_each_in(contender, runs->contenders, runs->nr_contenders) {
		free(contender->outcomes);
		free(contender->searches);
		free(contender->ns);
		free(contender->clock_ns);
	}
	free(runs->contenders);
}
