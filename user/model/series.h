/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_SERIES_H
#define MODEL_SERIES_H

#include "model/hist.h"
#include "model/unknown.h"

#define NAME_SIZE 64
#define KERNEL_ENGINE "kernel"

enum coverage {
	COVERAGE_COMPLETE,
	/* The source sees only some such events: the count is a lower bound. */
	COVERAGE_PARTIAL,
	/* Unobservable: there is no count, which is not a count of zero. */
	COVERAGE_NONE,
	NR_COVERAGES,
};

extern const char *const coverage_names[NR_COVERAGES];

/* The names of the sources, as recordings have them. */
#define SOURCE_NONE "none"
#define SOURCE_TRACEPOINT "tracepoint"
#define SOURCE_BREAKPOINT "breakpoint"
#define SOURCE_MODULE "module"
#define SOURCE_FENTRY "fentry"
#define SOURCE_KPROBE "kprobe"
#define SOURCE_HOOK "hook"
#define SOURCE_LOCK_EVENTS "lock_events"
#define SOURCE_REPLAY "replay"

/* What tells series apart. A newer maplescope may use names that this one lacks. */
struct series_key {
	char engine[NAME_SIZE], op[NAME_SIZE], tree[NAME_SIZE], path[NAME_SIZE];
};

/* A part of a series that the arguments tell apart, such as "middle" of append. */
struct series_case {
	char *name;
	uint64_t count;
	struct hist hist;
};

struct series {
	struct series_key key;
	char *function; /* the kernel function behind the path */
	char source[NAME_SIZE]; /* where its events came from */

	enum coverage coverage;
	/* Counted on the whole machine, whatever the recording's target. */
	bool machine_wide;
	uint64_t count;
	struct hist hist;

	struct series_case *cases;
	size_t nr_cases;

	/*
	 * Where nothing could be timed: the clock samples that fell in the path,
	 * and the time that each stands for.
	 */
	uint64_t samples, sample_ns;

	bool calibrated;
	/* What the probe measures around no work. Every raw duration includes it. */
	uint64_t probe_ns;
	/* Where that is a mean over a coarse clock's steps, its 95% margin; else 0. */
	uint64_t probe_margin_ns;
	/* How much that reading varies: its interquartile range. */
	uint64_t jitter_ns;

	/* Why the count or the durations fall short, and the remedy; or NULL. */
	char *limit, *remedy;

	/* At the end of each interval of the timeline; NULL if all are zero. */
	struct interval_counts *running_totals;
	json_t *unknown;
};

/* The names are padded with zeros, so keys can be compared as bytes. */
struct series_key series_key_of(const char *engine, const char *op,
				const char *tree, const char *path);

void series_set_source(struct series *series, const char *source);
bool series_source_is(const struct series *series, const char *source);

void series_destroy(struct series *series);

/* Finds the case or appends an empty one. @name is copied, and must be escaped. */
struct series_case *series_case(struct series *series, const char *name);

/* A group is the paths of one operation, on one tree of one engine. */
bool series_same_group(const struct series_key *a, const struct series_key *b);

bool series_key_equal(const struct series_key *a, const struct series_key *b);
/* Whether "engine/op/tree/path" ends in whole parts that match the glob. */
bool series_key_matches(const struct series_key *key, const char *pattern);

/* @raw_ns less the probe's cost, and never below zero. */
uint64_t series_corrected(const struct series *series, uint64_t raw_ns);

/* Replaces the series' limit and remedy with copies of these. */
void series_set_limit(struct series *series, const char *limit,
		      const char *remedy);
/* The same for a limit on its count, which @coverage states. */
void series_mark(struct series *series, enum coverage coverage,
		 const char *limit, const char *remedy);

#endif
