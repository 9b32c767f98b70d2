// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/phrase.h"
#include "capture/iova_outcomes.h"

static void add_alloc(struct iova_summary *summary,
		      const struct ms_iova_step *step,
		      const struct ms_iova_outcome *outcome)
{
	bool failed_in_capture = step->flags & MS_IOVA_FAILED;

	summary->allocs++;
	summary->alloc_ns += outcome->ns;
	if (outcome->pfn) {
		summary->new_successes += failed_in_capture;
		return;
	}
	if (summary->failures < MOST_FAILURES_NAMED)
		summary->failed_lines[summary->failures] = step->line;
	summary->failures++;
	summary->new_failures += !failed_in_capture;
}

struct iova_summary iova_summarise(const struct iova_steps *steps,
				   const struct ms_iova_outcome outcomes[])
{
	struct iova_summary summary = {};

	for_each_in(step, steps->all, steps->count) {
		const struct ms_iova_outcome *outcome =
			&outcomes[step - steps->all];

		if (!MS_IOVA_IS_CALL(step->action))
			continue;
		if (MS_IOVA_IS_ALLOC(step->action)) {
			add_alloc(&summary, step, outcome);
		} else if (outcome->pfn) {
			summary.frees++;
			summary.free_ns += outcome->ns;
		}
		if (outcome->ns > summary.slowest_ns || !summary.slowest_line) {
			summary.slowest_ns = outcome->ns;
			summary.slowest_line = step->line;
		}
	}
	return summary;
}

const char *iova_failed_lines(const struct iova_summary *summary)
{
	uint64_t named = MIN(summary->failures, MOST_FAILURES_NAMED);
	const char *list = "";

	for_each_in(line, summary->failed_lines, named)
		phrase_append(&list, ", ", phrase("%" PRIu32, *line));
	if (summary->failures > named)
		return phrase("lines %s and %s more", list,
			      count_text(summary->failures - named));
	return phrase("line%s %s", named == 1 ? "" : "s", list);
}
