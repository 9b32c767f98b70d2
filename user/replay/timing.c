// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/phrase.h"
#include "process/child.h"
#include "replay/timing.h"

/* About a millisecond: long enough to warm a run's code, and short beside changes in the machine's speed. */
#define STEPS_A_TURN 4096
#define MOST_STEPS_A_TURN (2 * STEPS_A_TURN)
#define EMPTY_STEPS_A_TURN 64
/* A short capture is played until each run has taken so many steps. */
#define LEAST_STEPS_A_RUN 120000
#define MOST_PLAYS 2000
#define MOST_PLAYS_A_TURN 50
/* What a side's runs take together, as far as their number allows. */
#define USUAL_STEPS_A_SIDE 3500000
#define LEAST_USUAL_RUNS 3
#define MOST_USUAL_RUNS 10
#define LEAST_WHOLE_TREE_SHARE 0.01

struct timer {
	struct runs *runs;
	/* A row for each run: the durations in this turn. */
	float *turn_ns;
	/* If there are several plays, a row for each run: each step's sum over them. */
	float *sum_ns;
	uint64_t play;
};

static _Noreturn void cannot_load(const char *why)
{
	fputs(why, stderr);
	_exit(EXIT_FAILURE);
}

/* dlopen() shares what it has loaded before, so each run gets a file of its own. */
static const struct player *load_copy(const char *path)
{
	int original = open(path, O_RDONLY | O_CLOEXEC);
	int copy = memfd_create("player", MFD_CLOEXEC);
	void *library, *player = NULL;

	if (original < 0 || copy < 0 ||
	    sendfile(copy, original, NULL, INT32_MAX) < 0)
		cannot_load(strerror(errno));
	close(original);
	/* The descriptor stays open, as its number is the library's name. */
	library = dlopen(phrase("/proc/self/fd/%d", copy), RTLD_NOW);
	if (library)
		player = dlsym(library, PLAYER_SYMBOL);
	if (!player)
		cannot_load(dlerror());
	return player;
}

static void start_players(struct runs *runs)
{
	runs->players = xcalloc(runs->count, sizeof(void *));
	runs->order = xcalloc(runs->count, sizeof(*runs->order));
	/* Neighbours in memory are then not all of one side. */
	runs_shuffle(runs);
	for_each_in(run, runs->order, runs->count) {
		const struct checking *side =
			runs->sides[*run / runs->runs_a_side];
		struct player_setup setup = { runs->steps->nr_trees,
					      side->check->most_live_nodes + 1,
					      .prefault = true };

		runs->players[*run] = load_copy(side->source->player);
		runs->players[*run]->start(&setup, &runs->timings->progress);
	}
}

static void play_nothing(const struct step *step)
{
}

/* One reading of the clock ends a step and starts the next. */
static __attribute__((noinline)) void
time_steps(const struct runs *runs, void (*play)(const struct step *step),
	   uint32_t from, uint32_t to, float *ns)
{
	struct progress *progress = &runs->timings->progress;
	const struct step *steps = runs->steps->all;
	uint64_t before = now_ns();

	for (uint32_t index = from; index < to; index++) {
		uint64_t after;

		progress->step = index;
		play(&steps[index]);
		after = now_ns();
		*ns++ = (float)(after - before);
		before = after;
		progress->beats++;
	}
}

static void time_empty_steps(const struct runs *runs)
{
	void (*volatile play)(const struct step *step) = play_nothing;
	uint32_t count = MIN(EMPTY_STEPS_A_TURN, runs->steps->count);
	float ns[EMPTY_STEPS_A_TURN];

	time_steps(runs, play, 0, count, ns);
	replace_interrupted(ns, count, 1);
	for_each_in(each, ns, count)
		hist_add(&runs->timings->empty_steps, lrintf(*each));
}

/* Copies and teardowns are summed raw here; see finish_whole_tree_times(). */
static void count_step(struct run_times *times, const struct step *step,
		       enum path_kind path, float ns)
{
	bool is_address_space = step->event.tree_kind == CAPTURE_TREE_VMA;

	if (is_store(step))
		hist_add(&times->stores[is_address_space][path], lrintf(ns));
	else if (step->event.kind == CAPTURE_COPY)
		times->net_ns[REPLAY_COPY] += ns;
	else if (step->event.kind == CAPTURE_DESTROY)
		times->net_ns[REPLAY_DESTROY] += ns;
}

static float *row_of(const struct timer *timer, size_t run)
{
	return &timer->turn_ns[run * MOST_STEPS_A_TURN];
}

/* The steps' durations start at @column of each run's row. */
static void count_steps(const struct timer *timer, size_t column, uint32_t from,
			uint32_t to)
{
	const struct runs *runs = timer->runs;
	uint64_t plays = runs->timings->plays;

	for (size_t run = 0; run < runs->count; run++) {
		const uint8_t *paths =
			runs->sides[run / runs->runs_a_side]->check->paths;
		const float *next_ns = row_of(timer, run) + column;

		for (uint32_t index = from; index < to; index++) {
			float ns = *next_ns++;

			if (timer->sum_ns) {
				ns = timer->sum_ns[run * runs->steps->count +
						   index] += ns;
				ns /= (float)plays;
			}
			if (timer->play + 1 == plays)
				count_step(&runs->timings->runs[run],
					   &runs->steps->all[index],
					   paths[index], ns);
		}
	}
}

static void replace_all_interrupted(const struct timer *timer, size_t columns)
{
	const struct runs *runs = timer->runs;

	for (size_t run = 0; run < runs->count; run += runs->runs_a_side)
		for (size_t column = 0; column < columns; column++)
			replace_interrupted(row_of(timer, run) + column,
					    runs->runs_a_side,
					    MOST_STEPS_A_TURN);
}

static void play_in_each_run(const struct timer *timer, uint32_t from,
			     uint32_t to)
{
	struct runs *runs = timer->runs;

	runs_shuffle(runs);
	for_each_in(run, runs->order, runs->count) {
		runs->timings->playing = *run;
		time_steps(runs, runs->players[*run]->play, from, to,
			   row_of(timer, *run));
	}
}

static void finish_each_run(const struct runs *runs)
{
	for (size_t run = 0; run < runs->count; run++) {
		runs->timings->playing = run;
		runs->players[run]->finish();
		runs->timings->progress.beats++;
	}
}

/* The last turn also takes what is left, as that would be too short to get warm. */
static void take_turns(const struct timer *timer, uint32_t from, uint32_t to)
{
	while (from < to) {
		uint32_t end = to - from < MOST_STEPS_A_TURN ?
				       to :
				       from + STEPS_A_TURN;

		time_empty_steps(timer->runs);
		play_in_each_run(timer, from, end);
		replace_all_interrupted(timer, end - from);
		count_steps(timer, 0, from, end);
		from = end;
	}
}

static void play_long_capture(struct timer *timer)
{
	struct runs *runs = timer->runs;
	uint32_t done = runs->steps->peak.step + 1;

	take_turns(timer, 0, done);
	runs_time_reads(runs);
	for (; timer->play < runs->timings->plays; timer->play++) {
		take_turns(timer, done, runs->steps->count);
		finish_each_run(runs);
		done = 0;
	}
}

/*
 * The other runs have pushed this one's code and nodes out of the caches, and further
 * the more there are of them. So a turn starts with a play that does not count.
 */
static void take_turn_of_whole_plays(struct timer *timer, size_t plays)
{
	struct runs *runs = timer->runs;
	uint32_t nr_steps = runs->steps->count;

	time_empty_steps(runs);
	runs_shuffle(runs);
	for_each_in(run, runs->order, runs->count) {
		const struct player *player = runs->players[*run];

		runs->timings->playing = *run;
		for (size_t play = 0; play <= plays; play++) {
			time_steps(runs, player->play, 0, nr_steps,
				   row_of(timer, *run) +
					   (play ? play - 1 : 0) * nr_steps);
			player->finish();
		}
	}
	replace_all_interrupted(timer, plays * nr_steps);
	for (size_t play = 0; play < plays; play++, timer->play++)
		count_steps(timer, play * nr_steps, 0, nr_steps);
}

static void play_short_capture(struct timer *timer)
{
	struct runs *runs = timer->runs;
	size_t plays_a_turn = MIN(MAX(STEPS_A_TURN / runs->steps->count, 1),
				  MOST_PLAYS_A_TURN);

	play_in_each_run(timer, 0, runs->steps->peak.step + 1);
	runs_time_reads(runs);
	finish_each_run(runs);
	runs->timings->plays = roundup(runs->timings->plays, plays_a_turn);
	while (timer->play < runs->timings->plays)
		take_turn_of_whole_plays(timer, plays_a_turn);
}

static double time_in_stores(const struct run_times *run)
{
	double ns = 0;

	for_each_in(paths, run->stores, ARRAY_SIZE(run->stores))
		for_each_in(hist, *paths, NR_STORE_PATHS)
			ns += (double)hist->sum;
	return ns;
}

/*
 * Turns each run's raw sum for the steps of @kind into a net mean. If they are a trifle
 * in every run they get none, or one teardown after a million stores could fail a patch.
 */
static void finish_whole_tree_times(const struct runs *runs,
				    enum capture_event_kind kind,
				    enum replay_time time)
{
	double clock_ns = hist_mean(&runs->timings->empty_steps), count = 0;
	bool matters = false;

	for_each_in(step, runs->steps->all, runs->steps->count)
		count += step->event.kind == kind;
	for_each_in(run, runs->timings->runs, runs->count)
		matters |= run->net_ns[time] >
			   LEAST_WHOLE_TREE_SHARE * time_in_stores(run);
	for_each_in(run, runs->timings->runs, runs->count)
		run->net_ns[time] =
			matters ?
				fmax(run->net_ns[time] / count - clock_ns, 0) :
				0;
}

static _Noreturn void time_all(struct runs *runs)
{
	uint64_t nr_steps = runs->steps->count;
	uint64_t plays = MIN(howmany(LEAST_STEPS_A_RUN, nr_steps), MOST_PLAYS);
	struct timer timer = {
		runs,
		.turn_ns =
			xcalloc(runs->count * MOST_STEPS_A_TURN, sizeof(float)),
		.sum_ns = plays > 1 ? xcalloc(runs->count * nr_steps,
					      sizeof(float)) :
				      NULL,
	};

	runs->timings->plays = plays;
	start_players(runs);
	watched_limit_output();
	if (nr_steps < MOST_STEPS_A_TURN)
		play_short_capture(&timer);
	else
		play_long_capture(&timer);
	finish_whole_tree_times(runs, CAPTURE_COPY, REPLAY_COPY);
	finish_whole_tree_times(runs, CAPTURE_DESTROY, REPLAY_DESTROY);
	_exit(EXIT_SUCCESS);
}

size_t usual_runs(uint32_t nr_steps)
{
	return MIN(MAX(USUAL_STEPS_A_SIDE / nr_steps, LEAST_USUAL_RUNS),
		   MOST_USUAL_RUNS);
}

static size_t timings_size(const struct runs *runs)
{
	return sizeof(struct timings) + runs->count * sizeof(struct run_times);
}

int runs_time(struct runs *runs, struct fault *fault, struct error *err)
{
	struct watched child = { .patience_ns = patience_ns_for(runs->steps) };
	void *memory;
	pid_t pid;

	runs->random = now_ns();
	runs->batch = new_batch_number();
	runs->count = runs->nr_sides * runs->runs_a_side;
	memory = mmap(NULL, timings_size(runs), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return cannot_start("the replay", err);
	runs->timings = memory;
	child.progress = &runs->timings->progress;
	pid = watched_fork(&child, err);
	if (pid < 0)
		return -1;
	if (!pid)
		time_all(runs);
	*fault = watched_wait(&child);
	if (fault->what && !child.progress->beats)
		return fail(err, "free some memory, or ask for fewer --runs",
			    "cannot load the sources for timing (%.200s%.200s)",
			    child.progress->fault, fault->output);
	return 0;
}

void runs_free(struct runs *runs)
{
	if (runs->timings)
		munmap(runs->timings, timings_size(runs));
}
