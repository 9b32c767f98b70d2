/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SURVEY_H
#define TRACE_SURVEY_H

/* Finds out what this kernel allows by trying it. */

#include "base/error.h"

/* What came of trying one source on one engine. */
struct survey_result {
	const char *title; /* a phrase: what it was to observe */
	const char *source, *gives; /* see struct source */
	bool works, calibrated;
	bool passed_over; /* it works, but "auto" would take the next */
	uint64_t probe_ns;
	struct error why_not;
};

/* Tries every source of every operation, best first. The caller frees the array. */
struct survey_result *survey(size_t *count, struct error *err);

#endif
