/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef OPS_OPS_H
#define OPS_OPS_H

/*
 * The operations that maplescope measures. Each is described by a file in this
 * folder, and is a row of the table in rows.h. Other code asks a row what the
 * operation is like, and never which operation it is.
 */

#include "base/base.h"

/* Where an event is counted if the probe could not tell its path. */
#define UNKNOWN_PATH "unknown"
#define MAX_PATHS 16

struct op_sources;
struct recording;
struct session;

/* Operations whose times are added up, as in "Total store time". */
struct op_total {
	const char *name; /* in CSV: "iova" */
	const char *title; /* of its rows in a comparison */
	const char *adjective; /* "Total IOVA time" */
	const char *events; /* "more calls" */
	const char *events_in_full; /* "Too many IOVA calls were lost" */
	const char *if_unobservable; /* for the heading of "top" */
	/*
	 * For events of which every program makes a few, and which older recordings lack:
	 * a run's time in them that matters however few they are. 0 if any does.
	 */
	uint64_t matters_from_ns;
	const char *if_untimed; /* optional advice, where too few were timed */
};

/* A kind of tree that an operation works on. */
struct op_tree {
	const char *name;
	/* Of its table in a report. The default is "OP (TREE)". */
	const char *title;
	/* Set if a carried engine has no other tree, so its name goes unsaid. */
	const char *title_in_engine;
	/* Only the running kernel has such trees, so no engine compares with them. */
	bool is_address_space;
};

/* One of the ways in which an operation can go. */
struct op_path {
	const char *name;
	const char *abbreviation; /* for the table of a layout sweep */
	/* The kernel function behind it, if that is not the operation's. */
	const char *function;
	/* Readers come for it, so even a brief report draws its histogram. */
	bool is_featured;
	/* It fires no tracepoint, so that source sees only some such events. */
	bool has_no_tracepoint;
	/* It never calls an operation that nests in this one. */
	bool has_no_nested_call;
	/* --slow keeps its events however quick they are. */
	bool always_kept;
	/* A loss that costs this path counts, whatever its source. */
	const char *count_loss;
};

struct operation {
	const char *name;
	const char *function; /* the kernel function that it spans */
	/* Both end with an empty row. @trees is NULL if they are the allocators. */
	const struct op_tree *trees;
	const struct op_path *paths;
	/* The operation whose durations include this one's, or NULL. */
	const struct operation *nests_in;
	/* NULL if its time is in no total, as when another operation nests in it. */
	const struct op_total *total;
	/* A call that takes this long is a stall, and leads the report; 0 if none does. */
	uint64_t stall_ns;
	const char *stall_title; /* what stalled: "The gap search" */
	const char *stall_advice; /* optional: how to find the cause of one */

	/* It is recorded only if --op names it, or says "all". */
	bool on_request;
	/* Interrupts make its slowest 1%, so means leave those out. Else stalls are the point. */
	bool slowest_are_noise;
	/* A reader knows "split" without "store", but not "ok" without "alloc_iova". */
	bool paths_stand_alone;
	/* One probe counts for all its trees, so a loss is of them all together. */
	bool trees_share_a_probe;
	/* UNKNOWN_PATH holds the calls that the other paths lack, and no others. */
	bool unknown_means_missed;
	/* A loss that costs all its paths counts, whatever their source. */
	const char *count_loss;

	/* The ways of observing it, best first; see trace/source/source.h. */
	const struct op_sources *sources;
	/* Optional: a slow event's arguments in words. */
	const char *(*describe_arguments)(struct session *session,
					  const uint64_t *args);

	/* Optional: a sentence about it for a report, or NULL. */
	const char *(*remark)(const struct recording *rec);
};

/* The table, in the order in which operations are listed. It ends with NULL. */
extern const struct operation *const operations[];

#define for_each_operation(each)                                           \
	for (const struct operation *const *each##_at = operations, *each; \
	     (each = *each##_at); each##_at++)

/*
 * A newer maplescope may have written a name that is in no table. These then
 * return a row with a NULL name and no special property.
 */
const struct operation *operation_named(const char *name);
const struct op_tree *op_tree_named(const struct operation *op,
				    const char *name);
const struct op_path *op_path_named(const struct operation *op,
				    const char *name);

/* Whether some other operation nests in @op. */
bool op_has_nested(const struct operation *op);

/* The operation whose total time and mix of paths a layout sweep shows. */
extern const struct operation *const swept_operation;
/* The one that a capture holds. Its paths are in the order of enum path_kind. */
extern const struct operation *const replayed_operation;
/* Those that a capture's IOVA calls make: in the cache, and in the tree behind it. */
extern const struct operation *const replayed_request;
extern const struct operation *const replayed_search;
extern const struct operation *const replayed_free;

enum replay_operation {
	CAPTURED_ALLOC,
	CAPTURED_ALLOC_FAST,
	CAPTURED_FREE,
	CAPTURED_FREE_FAST,
	TREE_SEARCH, /* within either kind of allocation, and so in no total */
	NR_REPLAY_OPERATIONS,
};

/* Those of a replay of IOVA calls. They cannot be recorded, so the table lacks them. */
extern const struct operation replay_operations[NR_REPLAY_OPERATIONS];

#endif
