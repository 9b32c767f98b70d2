// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/highlights.h"
#include "view/text/verdicts.h"
#include "view/words.h"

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

const char *speed_text(double per_second)
{
	return per_second < 999.5 ? phrase("%.4g", per_second) :
				    short_count_text(llround(per_second), 10);
}
