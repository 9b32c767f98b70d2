// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/series.h"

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
	[SOURCE_ID_NONE] = "none",
	[SOURCE_ID_TRACEPOINT] = "tracepoint",
	[SOURCE_ID_BREAKPOINT] = "breakpoint",
	[SOURCE_ID_MODULE] = "module",
	[SOURCE_ID_FENTRY] = "fentry",
	[SOURCE_ID_KPROBE] = "kprobe",
};

const char *const coverage_names[NR_COVERAGES] = {
	[COVERAGE_COMPLETE] = "complete",
	[COVERAGE_PARTIAL] = "partial",
	[COVERAGE_NONE] = "unobservable",
};

static int index_of(const char *name, const char *const names[], int count)
{
	for (int i = 0; i < count; i++)
		if (!strcmp(name, names[i]))
			return i;
	return 0;
}

struct series_key series_key_of(const char *engine, const char *op,
				const char *tree, const char *path)
{
	struct series_key key = {
		.op_id = index_of(op, op_names, NR_OPS),
		.tree_id = index_of(tree, tree_names, NR_TREES),
		.path_id = index_of(path, path_names, NR_PATHS),
	};

	snprintf(key.engine, NAME_SIZE, "%s", engine);
	snprintf(key.op, NAME_SIZE, "%s", op);
	snprintf(key.tree, NAME_SIZE, "%s", tree);
	snprintf(key.path, NAME_SIZE, "%s", path);
	return key;
}

void series_set_source(struct series *series, const char *source)
{
	snprintf(series->source, NAME_SIZE, "%s", source);
	series->source_id = index_of(source, source_names, NR_SOURCES);
}

bool series_source_is(const struct series *series, const char *source)
{
	return !strcmp(series->source, source);
}

void series_destroy(struct series *series)
{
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
	snprintf(part->name, sizeof(part->name), "%s", name);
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
