// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/recording.h"

double footprint_fill_percent(const struct footprint *footprint)
{
	return footprint->leaf_slots ?
		       100.0 * (double)footprint->leaf_slots_used /
			       (double)footprint->leaf_slots :
		       NAN;
}

struct footprint *footprints_find(const struct recording *rec,
				  const char *engine)
{
	for_each_footprint(rec, footprint)
		if (!strcmp(footprint->engine, engine))
			return footprint;
	return NULL;
}

/* Which of two peaks is kept must not depend on the order of the runs. */
static bool is_higher_peak(const struct footprint *a, const struct footprint *b)
{
	return (COMPARE(a->live_bytes, b->live_bytes)	      ?:
			COMPARE(a->leaf_slots, b->leaf_slots) ?:
			COMPARE(a->leaf_slots_used, b->leaf_slots_used)) > 0;
}

static void add(struct footprint *into, const struct footprint *from)
{
	uint64_t allocated = into->nodes_allocated + from->nodes_allocated;
	bool is_known = into->nodes_allocated && from->nodes_allocated &&
			allocated <= INT64_MAX;

	into->nodes_allocated = is_known ? allocated : 0;
	into->height = MAX(into->height, from->height);
	unknown_merge(&into->unknown, from->unknown);
	if (!is_higher_peak(from, into))
		return;
	into->live_nodes = from->live_nodes;
	into->live_bytes = from->live_bytes;
	into->leaf_slots = from->leaf_slots;
	into->leaf_slots_used = from->leaf_slots_used;
}

void footprints_add(struct recording *rec, const struct footprint *footprint)
{
	struct footprint *earlier = footprints_find(rec, footprint->engine);

	if (earlier)
		add(earlier, footprint);
	else
		*APPEND(rec->footprints, rec->nr_footprints) = *footprint;
}

static void keep_if(struct recording *rec,
		    bool (*is_in)(const struct recording *other,
				  const char *engine),
		    const struct recording *other)
{
	size_t kept = 0;

	for_each_footprint(rec, footprint) {
		if (is_in(other, footprint->engine))
			rec->footprints[kept++] = *footprint;
		else
			json_decref(footprint->unknown);
	}
	rec->nr_footprints = kept;
}

static bool has_footprint(const struct recording *rec, const char *engine)
{
	return footprints_find(rec, engine);
}

static bool has_series(const struct recording *rec, const char *engine)
{
	recording_for_each_series(rec, series)
		if (!strcmp(series->key.engine, engine))
			return true;
	return false;
}

void footprints_merge(struct recording *into, const struct recording *from)
{
	keep_if(into, has_footprint, from);
	for_each_footprint(into, mine)
		add(mine, footprints_find(from, mine->engine));
}

void footprints_drop_unused(struct recording *rec)
{
	keep_if(rec, has_series, rec);
}

void footprints_free(struct recording *rec)
{
	for_each_footprint(rec, footprint)
		json_decref(footprint->unknown);
	free(rec->footprints);
	rec->footprints = NULL;
	rec->nr_footprints = 0;
}
