/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_NUMBERS_H
#define TRACE_NUMBERS_H

/* The tracer's numbers for the names that recordings have. */

#include <string.h>

#include "kmod/keys.h"
#include "model/series.h"

enum source_kind {
	BY_NONE,
	BY_TRACEPOINT,
	BY_BREAKPOINT,
	BY_MODULE,
	BY_FENTRY,
	BY_KPROBE,
	NR_SOURCE_KINDS,
};

static const char *const name_of_source[] = {
	SOURCE_NONE,   SOURCE_TRACEPOINT, SOURCE_BREAKPOINT,
	SOURCE_MODULE, SOURCE_FENTRY,	  SOURCE_KPROBE
};
static const char *const name_of_op[] = { "store", "alloc_iova",
					  "alloc_iova_fast", "free_iova" };
static const char *const name_of_tree[] = { "vma", "other", "rbtree", "maple" };
static const char *const name_of_path[] = { PATH_NAMES };

static inline unsigned int
number_of(const char *name, const char *const names[], unsigned int count)
{
	while (--count && strcmp(name, names[count]) != 0)
		;
	return count;
}

#define NUMBER(name, names) number_of(name, names, ARRAY_SIZE(names))

#endif
