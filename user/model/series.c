// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/series.h"

const char *const coverage_names[NR_COVERAGES] = {
	[COVERAGE_COMPLETE] = "complete",
	[COVERAGE_PARTIAL] = "partial",
	[COVERAGE_NONE] = "unobservable",
};

struct series_key series_key_of(const char *engine, const char *op,
				const char *tree, const char *path)
{
	struct series_key key = {};

	strncpy(key.engine, engine, NAME_SIZE - 1);
	strncpy(key.op, op, NAME_SIZE - 1);
	strncpy(key.tree, tree, NAME_SIZE - 1);
	strncpy(key.path, path, NAME_SIZE - 1);
	return key;
}

void series_set_source(struct series *series, const char *source)
{
	strncpy(series->source, source, NAME_SIZE - 1);
}

bool series_source_is(const struct series *series, const char *source)
{
	return !strcmp(series->source, source);
}

void series_destroy(struct series *series)
{
	for (size_t i = 0; i < series->nr_cases; i++)
		free(series->cases[i].name);
	json_decref(series->unknown);
	free(series->function);
	free(series->limit);
	free(series->remedy);
	free(series->running_totals);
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
	part->name = xstrdup(name);
	return part;
}

bool series_same_group(const struct series_key *a, const struct series_key *b)
{
	return !strcmp(a->tree, b->tree) && !strcmp(a->op, b->op) &&
	       !strcmp(a->engine, b->engine);
}

bool series_key_equal(const struct series_key *a, const struct series_key *b)
{
	return !strcmp(a->path, b->path) && series_same_group(a, b);
}

bool series_key_matches(const struct series_key *key, const char *pattern)
{
	char name[4 * NAME_SIZE + 1];

	snprintf(name, sizeof(name), "/%s/%s/%s/%s", key->engine, key->op,
		 key->tree, key->path);
	for (const char *slash = name; slash; slash = strchr(slash + 1, '/'))
		if (!fnmatch(pattern, slash + 1, 0))
			return true;
	return false;
}

uint64_t series_corrected(const struct series *series, uint64_t raw_ns)
{
	return raw_ns > series->probe_ns ? raw_ns - series->probe_ns : 0;
}

void series_set_limit(struct series *series, const char *limit,
		      const char *remedy)
{
	text_replace(&series->limit, limit);
	text_replace(&series->remedy, remedy);
}

void series_mark(struct series *series, enum coverage coverage,
		 const char *limit, const char *remedy)
{
	series->coverage = coverage;
	series_set_limit(series, limit, remedy);
}
