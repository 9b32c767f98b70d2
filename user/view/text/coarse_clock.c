// SPDX-License-Identifier: GPL-2.0-only
/* The note on paths that last only a few steps of the clock. */

#include "analysis/coarse_clock.h"
#include "view/text/report.h"
#include "view/words.h"

static const char *name_with_mean(const struct recording *rec,
				  const struct series *series,
				  const void *unused)
{
	const char *name = path_with_place(&series->key);
	struct fine_mean mean;

	if (!find_fine_mean(rec, series, &mean))
		return NULL;
	if (mean.may_be_zero)
		return phrase(
			"%s under %s", name,
			duration_text(rec->clock,
				      (double)(mean.ns + mean.margin_ns)));
	return phrase("%s %s +/- %s", name,
		      duration_text(rec->clock, (double)mean.ns),
		      duration_text(rec->clock, (double)mean.margin_ns));
}

static const char *name_if_too_few(const struct recording *rec,
				   const struct series *series,
				   const void *unused)
{
	struct fine_mean mean;

	if (!step_is_too_coarse(rec, series) ||
	    find_fine_mean(rec, series, &mean))
		return NULL;
	return path_with_place(&series->key);
}

void coarse_clock_print(FILE *out, enum markup markup,
			const struct recording *rec)
{
	const char *means = list_series(rec, name_with_mean, NULL);
	const char *too_few = list_series(rec, name_if_too_few, NULL);

	if (!*means && !*too_few)
		return;
	print_note(
		out, markup,
		"The clock's step (%s) is too coarse for the percentiles of some paths.%s%s",
		duration_text(rec->clock, (double)rec->clock_step_ns),
		*means ?
			phrase(" Go by their net means, with 95%% margins: %s.",
			       means) :
			"",
		*too_few ?
			phrase(" Too few were timed for a mean (it takes %d): %s.",
			       LEAST_FOR_MEAN, too_few) :
			"");
}
