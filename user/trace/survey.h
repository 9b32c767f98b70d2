/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SURVEY_H
#define TRACE_SURVEY_H

/* Finds out what this kernel allows by trying it. */

#include "base/error.h"
#include "trace/numbers.h"

/* What came of trying one source on one subject. */
struct trial {
	char subject[96];
	enum source_kind source;
	bool works, calibrated;
	uint64_t probe_ns;
	struct error why_not;
};

/* Tries every source, each subject's best first. The caller frees the array. */
struct trial *survey(size_t *count, struct error *err);

#endif
