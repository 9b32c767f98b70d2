/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_OUTCOME_H
#define ANALYSIS_OUTCOME_H

/* The answer to a comparison's question: is the new side slower or faster? */

#include "analysis/rows.h"

enum answer {
	ANSWER_CANNOT_TELL,
	ANSWER_NO_CHANGE,
	ANSWER_SLOWER,
	ANSWER_FASTER,
};

/* Why no figure can answer, whatever its own verdict. */
enum unlikeness {
	SIDES_ALIKE,
	UNLIKE_ARCHITECTURES,
	UNLIKE_CLOCKS,
	UNLIKE_STATUS, /* a command that died early did less */
	UNLIKE_EVENTS, /* only one side saw any */
	UNLIKE_WORK, /* even the sign of a speed per store is in doubt */
};

/* One measure of speed, and what it answers. */
struct measure {
	enum {
		MEASURE_NONE,
		MEASURE_WORKLOAD, /* its rate or its time, by @metric */
		MEASURE_PROFILE, /* the workload's CPU time, from the samples */
		MEASURE_TREE, /* the maple tree's part of that */
		MEASURE_TOTAL, /* the time of all the events of @item */
		MEASURE_PATH, /* the mean of @item */
	} kind;
	enum metric metric;
	const struct item *item;
	const struct result *result; /* NULL if it was not compared */
	enum answer answer;
};

/* Room for every total, the maple tree and a path. */
#define MOST_EXCEPTIONS 8

struct outcome {
	enum unlikeness unlikeness;
	/* The verdict rests on @main. @other is a part of that, or the whole workload. */
	struct measure main, other;
	/* The total time rests on durations that are too short to resolve. */
	bool is_unresolved;
	/* A total that lost too many events to compare; or NULL. */
	const struct item *lost;
	/* One that has events which only one side could observe; or NULL. */
	const struct item *lopsided;
	/* The parts that surely moved, but not as @main did. */
	struct measure exceptions[MOST_EXCEPTIONS];
	size_t nr_exceptions;
	/* @main is faster, but that is not the whole answer. */
	bool is_mixed;
	/* @main is a part of the workload, and events are missing from it or beside it. */
	bool is_incomplete;
	/* @main did not move, as is bound to happen if the workload runs for a fixed time. */
	bool may_be_fixed_time;
	/* What failed --fail-above although @main is not slower. Else its result is NULL. */
	struct row failed;
};

struct outcome outcome_of(const struct comparison *cmp);

static inline bool measure_moved(const struct measure *measure)
{
	return measure->answer == ANSWER_SLOWER ||
	       measure->answer == ANSWER_FASTER;
}

/* Whether the size of its change rests on one layout, or on a doubtful amount of work. */
bool measure_is_tentative(const struct comparison *cmp,
			  const struct measure *measure);
bool measure_is_for_equal_work(const struct comparison *cmp,
			       const struct measure *measure);

/* Whether the profiles surely moved the way that @measure did, and so can say where. */
bool profile_agrees(const struct comparison *cmp,
		    const struct measure *measure);

#endif
