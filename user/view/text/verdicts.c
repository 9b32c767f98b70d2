// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "analysis/highlights.h"
#include "view/text/verdicts.h"
#include "view/words.h"

#define MOST_MORE_DIGITS 3
/* A smaller change prints as +0.0%. */
#define LEAST_PRINTED_CHANGE 0.0005

const char *verdict_text(const struct result *result)
{
	return result->verdict == VERDICT_SAME && !is_surely_same(result) ?
		       TOO_NOISY :
		       verdict_names[result->verdict];
}

const char *interval_text(const struct result *result)
{
	return isnan(result->low) ? "" :
				    phrase("%s to %s", change_text(result->low),
					   change_text(result->high));
}

const char *doubt_text(const struct comparison *cmp,
		       const struct result *result)
{
	if (is_surely_same(result))
		return "";
	if (rests_on_one_layout(result))
		return phrase(
			", but without layout %lld the change is %s, and 3 runs of each layout would show whether it is real",
			(long long)result->weightiest,
			change_text(result->without_weightiest));
	if (surely_moved(result))
		return "";
	if (result->may_be_drift)
		return ", but a machine's speed drifts as much, and the sides did not take turns";
	if (cmp->runs_needed && !result->by_layout)
		return ", but there are too few runs to be sure";
	return ", but that is not sure";
}

static const char *with_digits(enum clock_kind clock, enum metric metric,
			       double value, int more)
{
	if (metric == METRIC_SHARE || metric == METRIC_LEAF_FILL)
		return phrase("%.*f%%", 1 + more, value);
	if (metric != METRIC_COUNT && !metrics[metric].is_rate)
		return fine_duration_text(clock, value, more);
	if (more && value < 1e4)
		return phrase("%.*f", more, value);
	return metrics[metric].is_rate ? speed_text(value) :
					 short_count_text(llround(value), 10);
}

const char *figure_text(const struct comparison *cmp, enum metric metric,
			const double figures[NR_SIDES], enum side_name side)
{
	enum clock_kind clock = cmp->sides[side].clock;
	bool differ = !cmp->is_one_sided && figures[BASE] > 0 &&
		      fabs(figures[NEW] / figures[BASE] - 1) >=
			      LEAST_PRINTED_CHANGE;

	for (int more = 0; differ && more <= MOST_MORE_DIGITS; more++)
		if (strcmp(with_digits(clock, metric, figures[BASE], more),
			   with_digits(clock, metric, figures[NEW], more)) != 0)
			return with_digits(clock, metric, figures[side], more);
	return with_digits(clock, metric, figures[side], 0);
}

const char *speed_text(double per_second)
{
	return per_second < 999.5 ? phrase("%.4g", per_second) :
				    short_count_text(llround(per_second), 10);
}
