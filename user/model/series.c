// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/series.h"
#include "util/text.h"

const char *const op_names[NR_OPS] = {
	[OP_STORE] = "store",
	[OP_ALLOC_IOVA] = "alloc_iova",
	[OP_ALLOC_IOVA_FAST] = "alloc_iova_fast",
	[OP_FREE_IOVA] = "free_iova",
};

const char *const tree_names[NR_TREES] = {
	[TREE_VMA] = "vma",
	[TREE_OTHER] = "other",
	[TREE_RBTREE] = "rbtree",
	[TREE_MAPLE] = "maple",
};

const char *const path_names[NR_PATHS] = { PATH_NAMES };

const char *const source_names[NR_SOURCES] = {
	[SOURCE_NONE] = "none",
	[SOURCE_TRACEPOINT] = "tracepoint",
	[SOURCE_BREAKPOINT] = "breakpoint",
	[SOURCE_MODULE] = "module",
	[SOURCE_FENTRY] = "fentry",
	[SOURCE_KPROBE] = "kprobe",
};

const char *const coverage_names[NR_COVERAGES] = {
	[COVERAGE_COMPLETE] = "complete",
	[COVERAGE_PARTIAL] = "partial",
	[COVERAGE_NONE] = "unobservable",
};

void series_destroy(struct series *series)
{
	free(series->function);
	free(series->limit);
	free(series->remedy);
	free(series->moments);
	free(series->cases);
	free(series);
}

struct series_case *series_case(struct series *series, const char *name)
{
	struct series_case *part;

	for (size_t i = 0; i < series->nr_cases; i++)
		if (!strcmp(series->cases[i].name, name))
			return &series->cases[i];
	part = APPEND(series->cases, series->nr_cases);
	snprintf(part->name, sizeof(part->name), "%s", name);
	return part;
}

bool series_same_group(const struct series_key *a, const struct series_key *b)
{
	return a->op == b->op && a->tree == b->tree &&
	       !strcmp(a->engine, b->engine);
}

bool series_key_equal(const struct series_key *a, const struct series_key *b)
{
	return a->path == b->path && series_same_group(a, b);
}

bool series_key_matches(const struct series_key *key, const char *pattern)
{
	char name[128];

	snprintf(name, sizeof(name), "/%s/%s/%s/%s", key->engine,
		 op_names[key->op], tree_names[key->tree],
		 path_names[key->path]);
	for (const char *slash = name; slash; slash = strchr(slash + 1, '/'))
		if (!fnmatch(pattern, slash + 1, 0))
			return true;
	return false;
}

uint64_t series_corrected(const struct series *series, uint64_t raw_ns)
{
	return raw_ns > series->probe_ns ? raw_ns - series->probe_ns : 0;
}

/* Byar's approximation to the bounds of a Poisson count. */
static double poisson_bound(double count, double z)
{
	return count > 0 ?
		       count * pow(1 - 1 / (9 * count) + z / (3 * sqrt(count)),
				   3) :
		       0;
}

bool series_estimate(const struct series *series, struct estimate *estimate)
{
	double samples = (double)series->samples, each;

	if (!series->sample_ns || !series->count)
		return false;
	each = (double)series->sample_ns / (double)series->count;
	*estimate =
		(struct estimate){ samples * each,
				   poisson_bound(samples, -1.96) * each,
				   poisson_bound(samples + 1, 1.96) * each };
	return true;
}

void series_set_limit(struct series *series, const char *limit,
		      const char *remedy)
{
	text_replace(&series->limit, limit);
	text_replace(&series->remedy, remedy);
}
