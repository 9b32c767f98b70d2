// SPDX-License-Identifier: GPL-2.0-only
/* The sentences after a comparison's verdict: how the two sides differ, and why. */
#include <math.h>

#include "analysis/cpu_cause.h"
#include "analysis/doubt.h"
#include "analysis/explanation.h"
#include "analysis/highlights.h"
#include "analysis/omissions.h"
#include "view/text/comparison.h"
#include "view/text/verdicts.h"

static const char *events_of(const struct item *item, enum side_name side,
			     double count)
{
	return at_least(count_text(llround(count)), item->sides[side].partial);
}

/* "Total store time", and what it lacks. */
static const char *name_of_time(const struct comparison *cmp,
				const struct item *total)
{
	return phrase("Total %s time%s%s", total->sum_of->adjective,
		      total->is_scaled ? " for equal work" : "",
		      total_lacks_some(cmp, total) ?
			      ", as far as it was measured," :
			      "");
}

static const char *cost_text(const struct comparison *cmp,
			     const struct item *item, enum side_name side,
			     const double ns[NR_SIDES])
{
	const char *cost = figure_text(cmp, METRIC_MEAN, ns, side);

	return side_is_unresolved(item, METRIC_MEAN, side) ?
		       phrase("%s (below the resolution)", cost) :
		       cost;
}

static const char *describe_costs(const struct comparison *cmp,
				  const struct item *item, double base,
				  double new)
{
	enum clock_kind clock = cmp->sides[BASE].clock;
	const double costs[NR_SIDES] = { base, new };

	return phrase("%s went from %s to %s%s (%s)", item_name(cmp, item),
		      cost_text(cmp, item, BASE, costs),
		      cost_text(cmp, item, NEW, costs),
		      clock == CLOCK_KIND_INSTRUCTIONS ? " instructions" : "",
		      change_text(100 * (new / base - 1)));
}

static const char *describe_speed(const struct comparison *cmp,
				  const struct item *item)
{
	const double *means = item->results[METRIC_MEAN].medians;

	return describe_costs(cmp, item, means[BASE], means[NEW]);
}

static const char *describe_largest_part(const struct comparison *cmp,
					 const struct explanation *why)
{
	const struct item *item = why->blamed[why->largest];
	const char *part = "a different mix of paths";
	bool up = why->parts[why->largest] > 0;

	if (why->largest == PART_SPEED)
		return phrase("%s paths: %s", up ? "slower" : "faster",
			      describe_costs(cmp, item, item_cost(item, BASE),
					     item_cost(item, NEW)));
	if (why->largest == PART_VOLUME)
		part = phrase("%s %s", up ? "more" : "fewer",
			      why->total->sum_of->events);
	return phrase("%s: %s went from %s to %s%s", part, item_name(cmp, item),
		      events_of(item, BASE, item_events(item, BASE)),
		      events_of(item, NEW, item_events(item, NEW)),
		      item->is_scaled ? "" : " a run");
}

static const char *describe_counts(const struct comparison *cmp,
				   const struct count_changes *changes)
{
	const struct item *item = changes->moved_most;

	if (item) {
		enum metric metric = mix_metric(cmp);
		const struct result *result = &item->results[metric];
		const double *figures = result->medians;

		if (metric == METRIC_SHARE)
			return phrase(
				"the share that moved most is %s, from %.1f%% to %.1f%%%s",
				item_name(cmp, item), figures[BASE],
				figures[NEW], doubt_text(cmp, result));
		return phrase(
			"the count that moved most is %s, from %s to %s a run%s",
			item_name(cmp, item),
			events_of(item, BASE, figures[BASE]),
			events_of(item, NEW, figures[NEW]),
			doubt_text(cmp, result));
	}
	if (!changes->comparable)
		return "no count can be compared";
	if (mix_metric(cmp) == METRIC_SHARE)
		return "no path's share moved";
	if (changes->incomparable)
		return "of the counts that can be compared, none moved";
	return "no count moved";
}

static const char *why_no_total(const struct comparison *cmp,
				const struct explanation *why)
{
	if (!cmp->same_architecture)
		return "The architectures differ, so only counts are compared";
	if (!cmp->same_clock)
		return "The clocks differ, so only counts are compared";
	if (!side_saw_events(cmp, BASE))
		return "The base side saw nothing, so total time is not compared";
	if (!side_saw_events(cmp, NEW))
		return "The new side saw nothing, so total time is not compared";
	if (why->unresolved)
		return "Total time rests on durations that are too short to resolve";
	return "Too few paths were timed on both sides to compare total time";
}

static const char *describe_without_time(const struct comparison *cmp,
					 const struct explanation *why)
{
	struct count_changes changes = find_count_changes(cmp);

	return phrase("%s; %s.", why_no_total(cmp, why),
		      describe_counts(cmp, &changes));
}

/* Parts that cancel out may still have moved. */
static const char *describe_no_change(const struct comparison *cmp,
				      const struct item *total)
{
	const struct result *time = &total->results[METRIC_TOTAL];
	const struct item *moved = find_mean_that_moved(cmp, total);
	const char *interval = interval_text(time);

	return phrase(
		"%s %s (%s)%s.", name_of_time(cmp, total),
		is_surely_same(time) ? "is the same" : "is too noisy to tell",
		*interval ? interval : change_text(time->change),
		moved ? phrase(", but %s", describe_speed(cmp, moved)) : "");
}

/* It claims no more than the verdicts on the total, and on the path that it blames. */
static const char *describe_time(const struct comparison *cmp,
				 const struct explanation *why)
{
	const struct result *time = &why->total->results[METRIC_TOTAL];
	const char *name = name_of_time(cmp, why->total);

	if (time->verdict == VERDICT_SAME)
		return describe_no_change(cmp, why->total);
	if (part_is_negligible(why, why->largest) ||
	    (!surely_moved(time) && fabs(time->change) <= 100 * LEAST_CHANGE &&
	     !largest_part_is_sure(cmp, why)))
		return phrase("%s shows no change%s.", name,
			      doubt_text(cmp, time));
	return phrase("%s %s by %s, and the largest part %s %s%s.", name,
		      surely_moved(time) ? "changed" : "may have changed",
		      change_text(time->change),
		      largest_part_is_sure(cmp, why) ? "is" : "seems to be",
		      describe_largest_part(cmp, why), doubt_text(cmp, time));
}

static const char *describe_loss(const struct comparison *cmp,
				 const struct item *total)
{
	const struct item *moved = find_mean_that_moved(cmp, total);
	const char *where = "both sides", *rest = "";

	if (!side_lost_many(total, BASE))
		where = "the new side";
	else if (!side_lost_many(total, NEW))
		where = "the base side";
	if (moved)
		rest = phrase("; among those that were timed, %s",
			      describe_speed(cmp, moved));
	return phrase(
		"Too many %s were lost on %s to compare their total time%s.",
		total->sum_of->events_in_full, where, rest);
}

/* What the stores and the IOVA calls say; "" if that is beside the point. */
static const char *describe_events(const struct comparison *cmp)
{
	const char *finding = "";
	struct explanation why;

	if (!side_saw_events(cmp, BASE) && !side_saw_events(cmp, NEW))
		return phrase(
			"Neither side saw a store or an IOVA call%s.",
			cpu_is_compared(cmp) || !cmp->same_clock ?
				"" :
				", so only the untraced runs are compared");
	for_each_item_of(cmp, ITEM_TOTAL, total)
		if (cmp->same_clock && item_is_active(total) &&
		    item_lost_many(total))
			phrase_append(&finding, " ", describe_loss(cmp, total));
	if (!explain(cmp, &why))
		return *finding ? finding : describe_without_time(cmp, &why);
	if (!cpu_is_compared(cmp) || !cpu_change_dwarfs(cmp->cpu, why.total))
		phrase_append(&finding, " ", describe_time(cmp, &why));
	return finding;
}

const char *comparison_explanation(const struct comparison *cmp)
{
	bool has_profile = cpu_is_compared(cmp);
	/* Probes see changes that are far too small for the samples to show. */
	bool events_first = !has_profile ||
			    (cpu_cause(cmp->cpu).place == PLACE_NOWHERE &&
			     events_surely_differ(cmp));
	const char *finding = "";

	if (cmp->is_one_sided)
		return "";
	append_sentences(&finding, replayed_allocators_text(cmp));
	append_sentences(&finding, workload_finding(cmp));
	if (events_first)
		append_sentences(&finding, describe_events(cmp));
	if (has_profile)
		append_sentences(&finding, cpu_finding(cmp));
	if (!events_first)
		append_sentences(&finding, describe_events(cmp));
	append_sentences(&finding, memory_finding(cmp));
	append_sentences(&finding, reads_finding(cmp));
	return finding;
}
