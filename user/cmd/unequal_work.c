// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/phrase.h"
#include "cmd/unequal_work.h"
#include "view/text/comparison.h"

static const char *where_text(const struct lone_failures *failures)
{
	if (!failures->first_line)
		return "";
	return phrase(", %sat line %" PRIu32 "%s",
		      failures->count > 1 ? "first " : "", failures->first_line,
		      failures->first_fits ?
			      ", where it refused a request that fits" :
			      "");
}

static const char *failures_text(const struct lone_failures *failures,
				 const char *other_side)
{
	/* Saved runs may hide some, where as many failed only on the other side. */
	return phrase("%s%s that the %s did not%s",
		      failures->first_line ? "" : "at least ",
		      counted_text(failures->count, "allocation"), other_side,
		      where_text(failures));
}

void warn_of_lone_failures(struct comparison *cmp,
			   const struct lone_failures failures[NR_SIDES])
{
	const char *warning = DIFFERENT_WORK;

	if (!failures[BASE].count && !failures[NEW].count)
		return;
	if (failures[NEW].count)
		warning = phrase(NEW_SIDE_FAILED "%s. " DIFFERENT_WORK,
				 failures_text(&failures[NEW], "base"));
	if (failures[BASE].count)
		warning = phrase("%s: the base failed %s", warning,
				 failures_text(&failures[BASE], "new side"));
	*APPEND(cmp->warnings, cmp->nr_warnings) = phrase(
		"%s. A change in time may be due to that alone.", warning);
}

static bool counts_failed_calls(const struct item *item)
{
	const struct operation *op = operation_named(item->key.op);

	return (op == &replay_operations[CAPTURED_ALLOC] ||
		op == &replay_operations[CAPTURED_ALLOC_FAST]) &&
	       strcmp(item->key.path, "failed") == 0;
}

void warn_of_failure_counts(struct comparison *cmp)
{
	struct lone_failures failures[NR_SIDES] = {};

	if (condition_differs(cmp, CONDITION_WORKLOAD))
		return;
	for_each_item_of(cmp, ITEM_SERIES, item) {
		const double *counts = item->results[METRIC_COUNT].medians;
		double more = counts[NEW] - counts[BASE];

		if (counts_failed_calls(item) && !isnan(more))
			failures[more > 0 ? NEW : BASE].count +=
				llround(fabs(more));
	}
	warn_of_lone_failures(cmp, failures);
}

bool new_side_failed_alone(const struct comparison *cmp)
{
	return strncmp(unequal_work_finding(cmp), NEW_SIDE_FAILED,
		       strlen(NEW_SIDE_FAILED)) == 0;
}
