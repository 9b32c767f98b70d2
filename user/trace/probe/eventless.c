// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>
#include <unistd.h>

#include "trace/probe/eventless.h"

/* The side tree takes the first two as root stores, and the rest as appends. */
#define VMAS_TO_UNMAP 5
#define USE_NEWER_KERNEL "6.12 and later tell them apart"

void eventless_make_append(void)
{
	size_t page = getpagesize();
	char *area = mmap(NULL, VMAS_TO_UNMAP * page, PROT_NONE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (area == MAP_FAILED)
		return;
	for (size_t i = 1; i < VMAS_TO_UNMAP; i += 2)
		mprotect(area + i * page, page, PROT_READ);
	munmap(area, VMAS_TO_UNMAP * page);
}

static void limit_unknown(struct series *series, enum store_tree tree,
			  bool appends_have_event)
{
	/* mas_erase() has no entry event. Address spaces do not use it. */
	if (tree == OTHER_TREE)
		series->coverage = COVERAGE_PARTIAL;
	series_set_limit(
		series,
		appends_have_event ?
			"these are exact fits, root stores, and rewrites of one node by mas_wr_bnode; they have no durations" :
			"these are exact fits, root stores, rewrites of one node by mas_wr_bnode, and any appends; they have no durations",
		USE_NEWER_KERNEL);
}

bool eventless_set_limit(struct series *series, enum store_tree tree,
			 enum path_kind path, bool appends_have_event)
{
	switch (path) {
	case PATH_UNKNOWN:
		limit_unknown(series, tree, appends_have_event);
		return true;
	case PATH_APPEND:
		if (appends_have_event)
			return false;
		series_mark(
			series, COVERAGE_NONE,
			"this kernel has shown no event for this path, so any such stores are counted as unknown",
			USE_NEWER_KERNEL);
		return true;
	case PATH_EXACT_FIT:
	case PATH_STORE_ROOT:
	case PATH_NEW_ROOT:
		series_mark(
			series, COVERAGE_NONE,
			"this kernel has no event for these paths, so their stores are counted as unknown",
			USE_NEWER_KERNEL);
		return true;
	default:
		return false;
	}
}
