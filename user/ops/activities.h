/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef OPS_ACTIVITIES_H
#define OPS_ACTIVITIES_H

/* What the profile sorts its samples into. See docs/profile.md. */

#include "base/base.h"

/* Which of the profile's totals an activity is in. */
enum realm {
	REALM_TREE, /* the maple tree, which is a part of the kernel time */
	REALM_KERNEL, /* the rest of the kernel time */
	REALM_USER,
	REALM_PROBE, /* the cost of measuring, which is in no total */
	NR_REALMS,
};

extern const char *const realm_names[NR_REALMS];

/* In the order in which they are listed. */
enum activity_id {
	ACTIVITY_STORE,
	ACTIVITY_PREPARE,
	ACTIVITY_NODES,
	ACTIVITY_LOOKUP,
	ACTIVITY_ITERATE,
	ACTIVITY_GAP_SEARCH,
	ACTIVITY_DUP,
	ACTIVITY_DESTROY,
	ACTIVITY_OTHER_TREE,
	ACTIVITY_IOVA,
	ACTIVITY_OTHER_KERNEL,
	ACTIVITY_USER,
	ACTIVITY_PROBE,
	NR_ACTIVITIES,
};

struct operation;

struct activity {
	const char *name; /* in recordings and exports */
	const char *title; /* in sentences: "node allocation" */
	enum realm realm;
	/* Globs for the maple tree's functions that do it, ending with NULL; or NULL. */
	const char *const *tree_functions;
	/* The functions elsewhere in the kernel by which it is entered, likewise. */
	const char *const *entries;
	/* Globs for further functions near those: clones, and what they jump to. */
	const char *const *neighbours;
	/* The operation by whose paths it is split, or NULL. */
	const struct operation *paths_of;
};

extern const struct activity activities[NR_ACTIVITIES];

/* NULL for a name that only a newer maplescope knows. */
const struct activity *activity_named(const char *name);
/* For such a name, the name itself. */
const char *activity_title(const char *name);
/* @globs is such a list. */
bool matches_any(const char *name, const char *const *globs);
/* @function is the maple tree's, with no ".isra.0". An unknown one is ACTIVITY_OTHER_TREE. */
enum activity_id activity_of_tree_function(const char *function);

#endif
