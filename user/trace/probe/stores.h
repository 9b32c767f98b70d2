/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_STORES_H
#define TRACE_PROBE_STORES_H

/* What the sources of stores have in common. */

#include "trace/probe/probe.h"
#include "trace/symbols/maple_symbols.h"

#define for_each_store_series(tree, path)                                 \
	for (enum store_tree tree = 0; (tree) < NR_STORE_TREES; (tree)++) \
		for (enum path_kind path = 0; (path) < NR_STORE_PATHS; (path)++)

/* The kernel function behind a path of @store, which is the operation's row. */
const char *store_function(const struct operation *store, enum path_kind path,
			   bool big_node);

/* The rest are for the running kernel's maple tree. */
struct series *stores_series(const struct probe *probe, struct recording *rec,
			     enum store_tree tree, enum path_kind path);

/* maple_function() for STORE_FUNCTION. */
int stores_find_function(struct session *session, uint64_t *address,
			 struct error *err);

/* Steps of a source. */
void stores_list_series(const struct probe_plan *plan,
			const struct session *session, struct recording *rec);
void stores_read(struct probe *probe, struct recording *rec);
void stores_conclude(struct probe *probe, struct recording *rec);

/* Makes a few hundred stores, through each caller that address spaces use. */
void stores_exercise(void);

/* Makes one store through each caller that tmpfs directories use, if /dev/shm is writable. */
void stores_exercise_directory(void);

/* What one of this thread's stores takes now, with its share of the system calls. */
uint64_t stores_time_one(void);

/*
 * The same, in units of a system call that makes no store. A probe that cannot be
 * switched to and fro is timed by this, as a machine's speed drifts by more than it adds.
 */
struct store_pace {
	double units, unit_ns;
};

struct store_pace stores_pace(void);
/* How many nanoseconds longer than at @bare a store takes, while the programs count it. */
uint64_t stores_time_added(struct session *session, struct store_pace bare);

#endif
