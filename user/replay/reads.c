// SPDX-License-Identifier: GPL-2.0-only
/* Reads are not captured, so these are made up, for the shape that the stores left. */
#include "replay/runs.h"

#define ROUNDS 32
#define READS_A_ROUND 1024
/* A search may be linear in the tree's size. */
#define GAP_SEARCHES_A_ROUND 256

struct target {
	uint32_t tree;
	bool has_gaps;
	struct range *ranges;
	size_t nr_ranges;
};

static void count_range(void *count, const struct range *range)
{
	++*(size_t *)count;
}

static void keep_range(void *context, const struct range *range)
{
	struct target *target = context;

	target->ranges[target->nr_ranges++] = *range;
}

static bool tracks_gaps(const struct steps *steps, uint32_t tree)
{
	const struct step *step = &steps->all[steps->peak.step];

	while (step->event.tree != tree)
		step--;
	return step->event.tree_kind != CAPTURE_TREE_PLAIN;
}

/* Every run has the same contents, so the first speaks for all. */
static struct target largest_tree(const struct runs *runs)
{
	const struct player *player = runs->players[0];
	struct target target = {};
	size_t most = 0;

	for (uint32_t tree = 0; tree < runs->steps->nr_trees; tree++) {
		size_t count = 0;

		player->visit(tree, count_range, &count);
		if (count > most) {
			most = count;
			target.tree = tree;
		}
	}
	if (!most)
		return target;
	target.has_gaps = tracks_gaps(runs->steps, target.tree);
	target.ranges = xcalloc(most, sizeof(*target.ranges));
	player->visit(target.tree, keep_range, &target);
	return target;
}

/* At one random range. A gap search looks below it, for room for another. */
static struct read random_read(const struct target *target, uint64_t *random)
{
	const struct range *
		place =
		       &target->ranges[random_next(random) % target->nr_ranges],
	       *other =
		       &target->ranges[random_next(random) % target->nr_ranges];

	return (struct read){ place->last,
			      MAX(other->last - other->first + 1, 1) };
}

static void time_round(struct runs *runs, const struct target *target,
		       enum read_kind kind, float *ns)
{
	size_t count = kind == READ_GAP_SEARCH ? GAP_SEARCHES_A_ROUND :
						 READS_A_ROUND;
	struct timings *timings = runs->timings;
	struct read reads[READS_A_ROUND];

	for_each_in(read, reads, count)
		*read = random_read(target, &runs->random);
	runs_shuffle(runs);
	for_each_in(run, runs->order, runs->count) {
		uint64_t start = now_ns();

		timings->playing = *run;
		runs->players[*run]->read(target->tree, kind, reads, count);
		ns[*run] = (float)(now_ns() - start);
		timings->progress.beats++;
	}
	for (size_t run = 0; run < runs->count; run += runs->runs_a_side)
		replace_interrupted(&ns[run], runs->runs_a_side, 1);
	for (size_t run = 0; run < runs->count; run++)
		timings->runs[run].net_ns[REPLAY_LOOKUP + kind] +=
			ns[run] / (double)(count * ROUNDS);
}

void runs_time_reads(struct runs *runs)
{
	struct target target = largest_tree(runs);
	float *ns = xcalloc(runs->count, sizeof(*ns));

	runs->timings->progress.is_reading = true;
	for (int round = 0; target.nr_ranges && round < ROUNDS; round++)
		for (enum read_kind kind = 0; kind < NR_READ_KINDS; kind++)
			if (kind != READ_GAP_SEARCH || target.has_gaps)
				time_round(runs, &target, kind, ns);
	runs->timings->progress.is_reading = false;
	free(ns);
	free(target.ranges);
}
