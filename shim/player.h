/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SHIM_PLAYER_H
#define SHIM_PLAYER_H

/*
 * A player is one source's lib/maple_tree.c, compiled with this folder. This is all
 * that it shares with maplescope.
 */

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "kmod/shape.h"
#include "user/capture/event.h"
#include "user/capture/range.h"

/* An event of a capture, ready to be played. Its trees are numbered from 0. */
struct step {
	struct capture_event event;
	uint32_t line;
	/* The sum of range_digest() over what the tree must hold after it. */
	uint32_t digest;
};

static inline bool is_store(const struct step *step)
{
	return step->event.kind == CAPTURE_SET ||
	       step->event.kind == CAPTURE_CLEAR;
}

/* The entry that the step on this line stores. It looks like a pointer. */
static inline uint64_t entry_of_line(uint32_t line)
{
	return ((uint64_t)line + 4096) << 3;
}

/* Shared with the process that watches, which reads it after a crash too. */
struct progress {
	volatile uint64_t beats; /* it grows for as long as nothing hangs */
	volatile uint32_t step;
	volatile bool is_reading; /* after that step */
	char fault[256]; /* what the player stopped at, if it stopped itself */
};

/* @function is NULL for a fault that is at no line of the source. */
static inline void progress_note_fault(struct progress *progress,
				       const char *what, const char *function,
				       int line)
{
	if (function)
		snprintf(progress->fault, sizeof(progress->fault),
			 "%s in %s(), at line %d", what, function, line);
	else
		snprintf(progress->fault, sizeof(progress->fault), "%s", what);
}

struct player_setup {
	uint32_t nr_trees;
	uint64_t node_limit;
	bool prefault;
};

/* The kinds of read that are modelled. */
enum read_kind {
	READ_LOOKUP,
	READ_ITERATION,
	READ_GAP_SEARCH,
	NR_READ_KINDS,
};

/* Where a read goes: at this index, or for a gap search, below it. */
struct read {
	uint64_t index, size;
};

#define NO_ROOM UINT64_MAX

struct player {
	void (*start)(const struct player_setup *setup,
		      struct progress *progress);
	void (*play)(const struct step *step);
	/* Destroys the trees that are left. Returns how many nodes were never freed. */
	uint64_t (*finish)(void);

	/* As play(). Returns the enum path_kind that a store took. */
	int (*play_and_observe)(const struct step *step);
	/* Calls @visit for each range of the tree, in order. */
	void (*visit)(uint32_t tree,
		      void (*visit)(void *context, const struct range *range),
		      void *context);
	uint64_t (*load)(uint32_t tree, uint64_t index);
	/* mt_validate(), in a player that was built for it. */
	void (*validate)(uint32_t tree);
	/* Of all the trees together. */
	void (*measure)(struct ms_shape *shape, uint64_t *bytes);
	/*
	 * An iteration goes over @count ranges, from the first read's on. Returns what the
	 * last read found: an entry, or for a gap search the room's first index or NO_ROOM.
	 */
	uint64_t (*read)(uint32_t tree, enum read_kind kind,
			 const struct read *reads, size_t count);
};

#define PLAYER_SYMBOL "maplescope_player"
extern const struct player maplescope_player;

/*
 * The checker is a program that plays the steps once, untimed. It has them in a file
 * on its standard input, and this on its standard output.
 */
struct check {
	struct player_setup setup;
	uint32_t nr_steps, peak_step;
	/* To narrow a fault down: that tree is checked after every @stride of these steps. */
	struct {
		uint32_t tree, from, stride;
	} suspect;

	struct progress progress;
	/* While a tree is being checked: which, and the first step that it has not passed. */
	bool is_checking;
	uint32_t checked_tree, first_unchecked;

	struct ms_shape peak;
	uint64_t peak_bytes, nodes_allocated, most_live_nodes, leaked_nodes;
	uint8_t paths[]; /* of each step that is a store */
};

#endif
