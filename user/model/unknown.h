/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_UNKNOWN_H
#define MODEL_UNKNOWN_H

/*
 * Members that a newer maplescope wrote and this one does not know; see "Newer
 * recordings" in docs/format.md. Each structure that is read from a JSON object
 * has a pointer, @unknown, to an object of those members, or NULL if it has none.
 */

#include "base/base.h"

struct json_t;

/* Owns all such objects of one recording. Each list is a JSON array. */
struct unknown_pool {
	/* Of what a merge adds up, such as a series. */
	struct json_t *summed;
	/* The same during a merge, when they hold only "not_summed". */
	struct json_t *merging;
	/* Of what a merge never adds up, such as a slow event. */
	struct json_t *separate;
};

void unknown_pool_init(struct unknown_pool *pool);
void unknown_pool_free(struct unknown_pool *pool);
/* The distinct names as a phrase: "a, b, c, d, e and 2 more", or "". */
const char *unknown_pool_names(const struct unknown_pool *pool);

/* The members of @object that are not in @known, which ends with NULL. @owner is a pool's list. */
struct json_t *unknown_read(struct json_t *owner, const struct json_t *object,
			    const char *const known[]);
void unknown_write(struct json_t *object, const struct json_t *unknown);

/*
 * The steps of a merge. First each recording's objects move to the sum's pool,
 * and their values to lists, in the places of its @nr_runs runs from @first_run.
 */
void unknown_begin_merge(struct unknown_pool *sum, struct unknown_pool *from,
			 size_t first_run, size_t nr_runs);
/* Then, wherever two structures are added up, so are their lists. */
void unknown_merge(struct json_t **into, struct json_t *from);
/* Whether that would lose a value, because one run has a value in both. */
bool unknown_clash(struct json_t *a, struct json_t *b);
/* Last, the members on which all runs agree are put back in place as well. */
void unknown_finish_merge(struct unknown_pool *sum, size_t nr_runs);

#endif
