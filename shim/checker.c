// SPDX-License-Identifier: GPL-2.0-only
/*
 * Plays a capture once, and checks that each tree holds what it must. It is a
 * program, and not part of maplescope, so that it can be built with sanitizers.
 */

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shim/check_reads.h"
#include "shim/nodes.h"
#include "shim/player.h"

/* A check reads the whole tree, so one is due only after as many steps as it has ranges. */
#define LEAST_STEPS_BETWEEN_CHECKS 16

struct tree_record {
	bool is_live;
	uint32_t last_step, first_unchecked;
	uint64_t steps_until_check, nr_ranges;
};

struct contents {
	uint32_t digest;
	uint64_t nr_ranges, next_index;
};

static const struct player *const player = &maplescope_player;
static const struct step *steps;
static struct check *check;
static struct tree_record *records;

static void *map_file(int fd, int protection)
{
	struct stat file;
	void *memory = MAP_FAILED;

	if (!fstat(fd, &file))
		memory =
			mmap(NULL, file.st_size, protection, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED) {
		perror("mmap");
		exit(EXIT_FAILURE);
	}
	return memory;
}

static _Noreturn void wrong_contents(void)
{
	shim_fault("contents that differ from the capture's", NULL, 0);
}

static void add_range(void *context, const struct range *range)
{
	struct contents *contents = context;

	/* This also ends an iteration that goes round and round. */
	if (contents->nr_ranges &&
	    (range->first < contents->next_index || !contents->next_index))
		wrong_contents();
	contents->digest += range_digest(range);
	contents->nr_ranges++;
	contents->next_index = range->last + 1;
}

static void begin_check(uint32_t tree)
{
	check->is_checking = true;
	check->checked_tree = tree;
	check->first_unchecked = records[tree].first_unchecked;
}

static void check_tree(uint32_t tree)
{
	struct tree_record *record = &records[tree];
	uint32_t current = check->progress.step;
	struct contents contents = {};

	if (record->first_unchecked > record->last_step)
		return;
	begin_check(tree);
	check->progress.step = record->last_step;
	player->visit(tree, add_range, &contents);
	if (contents.digest != steps[record->last_step].digest)
		wrong_contents();
	player->validate(tree);
	record->first_unchecked = record->last_step + 1;
	record->nr_ranges = contents.nr_ranges;
	record->steps_until_check =
		max(contents.nr_ranges, LEAST_STEPS_BETWEEN_CHECKS);
	check->progress.step = current;
	check->progress.beats++;
	check->is_checking = false;
}

/* A later store may mend the tree before its next whole check. */
static void check_ends_of_store(const struct step *step)
{
	const struct capture_event *event = &step->event;
	uint64_t entry =
		event->kind == CAPTURE_SET ? entry_of_line(step->line) : 0;

	begin_check(event->tree);
	if (player->load(event->tree, event->first) != entry ||
	    player->load(event->tree, event->last) != entry)
		wrong_contents();
	check->is_checking = false;
}

static bool is_suspect(uint32_t index)
{
	static uint32_t next_due;

	if (!check->suspect.stride || index < check->suspect.from ||
	    index < next_due || steps[index].event.tree != check->suspect.tree)
		return false;
	next_due = index + check->suspect.stride;
	return true;
}

static void play_step(uint32_t index)
{
	const struct step *step = &steps[index];
	uint32_t tree = step->event.tree;
	struct tree_record *record = &records[tree];
	uint64_t allocated_before = node_counts.allocated;

	if (step->event.kind == CAPTURE_COPY)
		check_tree(step->event.original);
	if (step->event.kind == CAPTURE_DESTROY)
		check_tree(tree);
	check->paths[index] = player->play_and_observe(step);
	if (step->event.kind == CAPTURE_MAPPED)
		node_counts.allocated = allocated_before;
	if (!record->is_live)
		*record = (struct tree_record){ .first_unchecked = index };
	record->is_live = step->event.kind != CAPTURE_DESTROY;
	record->last_step = index;
	if (is_store(step))
		check_ends_of_store(step);
	if (record->is_live &&
	    (!record->steps_until_check-- || is_suspect(index)))
		check_tree(tree);
}

static void check_live_trees(void)
{
	for (uint32_t tree = 0; tree < check->setup.nr_trees; tree++)
		if (records[tree].is_live)
			check_tree(tree);
}

static void check_reads_of_largest_tree(void)
{
	struct tree_record *largest = NULL;

	for (struct tree_record *record = records;
	     record < records + check->setup.nr_trees; record++)
		if (record->is_live &&
		    record->nr_ranges > (largest ? largest->nr_ranges : 0))
			largest = record;
	if (largest)
		check_reads(largest - records, largest->nr_ranges,
			    steps[largest->last_step].event.tree_kind !=
				    CAPTURE_TREE_PLAIN,
			    &check->progress);
}

int main(void)
{
	steps = map_file(STDIN_FILENO, PROT_READ);
	check = map_file(STDOUT_FILENO, PROT_READ | PROT_WRITE);
	/* A printf() that was added to the source must not land in the results. */
	dup2(STDERR_FILENO, STDOUT_FILENO);
	records = calloc(check->setup.nr_trees, sizeof(*records));
	if (!records)
		return EXIT_FAILURE;
	player->start(&check->setup, &check->progress);
	for (uint32_t index = 0; index < check->nr_steps; index++) {
		check->progress.step = index;
		check->progress.beats++;
		play_step(index);
		if (index != check->peak_step)
			continue;
		check_live_trees();
		player->measure(&check->peak, &check->peak_bytes);
		check_reads_of_largest_tree();
	}
	check_live_trees();
	check->nodes_allocated = node_counts.allocated;
	check->most_live_nodes = node_counts.most_live;
	check->leaked_nodes = player->finish();
	/* The leak sanitizer has nothing to add, and cannot run under a debugger. */
	_exit(EXIT_SUCCESS);
}
