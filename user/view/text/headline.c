// SPDX-License-Identifier: GPL-2.0-only
/* What a recording found: stalls, the tree's share, and the costliest path. */

#include <string.h>

#include "analysis/diagnosis.h"
#include "analysis/essentials.h"
#include "analysis/ranking.h"
#include "analysis/stalls.h"
#include "model/coverage.h"
#include "view/text/profile.h"
#include "view/text/report.h"
#include "view/words.h"

static const char *events_in(const struct series *series)
{
	return at_least(count_text(series->count),
			series->coverage == COVERAGE_PARTIAL);
}

static const char *name_if_untimed(const struct recording *rec,
				   const struct series *series,
				   const void *unused)
{
	return ranking_lacks_time_of(rec, series) ? series->key.path : NULL;
}

/* "split, rebalance (2.0% of the events)" */
static const char *name_untimed(const struct recording *rec,
				const struct ranking *ranking)
{
	return phrase("%s (%s of the events)",
		      list_series(rec, name_if_untimed, NULL),
		      share_text(ranking->untimed_events, ranking->events));
}

static const char *why_unranked(const struct recording *rec,
				const struct ranking *ranking)
{
	switch (ranking->outcome) {
	case UNRANKED_LOST:
		return "The paths cannot be ranked by time: too many events were lost.";
	case UNRANKED_UNTIMED_PATHS:
		return phrase(
			"The paths cannot be ranked by time, for want of durations of %s.",
			name_untimed(rec, ranking));
	case UNRANKED_TOO_LITTLE_TIMED:
		return "Too little was timed to rank the paths.";
	case UNRANKED_SLOWED_BY_QEMU:
		return "The paths cannot be ranked by time: QEMU slows the code near a breakpoint.";
	case UNRANKED_UNRESOLVED:
		return "The paths cannot be ranked by time: durations are within the probe's jitter or the clock's step.";
	default:
		return "Nothing was timed.";
	}
}

static const char *name_costliest(const struct recording *rec,
				  const struct ranking *ranking)
{
	const struct series *top = ranking->costliest;
	const char *doubt = "", *untimed = "";

	if (ranking->runner_up_is_unresolved)
		doubt = phrase(
			" The durations of %s are too short to resolve, and it may take more.",
			series_name(&ranking->runner_up->key));
	else if (ranking->runner_up)
		doubt = phrase(" With so few clock samples, %s may take more.",
			       series_name(&ranking->runner_up->key));
	if (ranking->untimed_events)
		untimed = phrase(" Not timed: %s.", name_untimed(rec, ranking));
	return phrase(
		"%s (%s) takes the most time%s: %s%.0f%% of all that was measured, in %s events.%s%s",
		top->function, series_name(&top->key),
		*untimed ? " of the timed paths" : "",
		ranking->percent_is_estimate ? "an estimated " : "",
		ranking->costliest_percent, events_in(top), doubt, untimed);
}

/* "26.1M instructions", or "1.20ms to 26.1ms" */
static const char *name_durations(const struct recording *rec,
				  const struct stalls *stalls)
{
	const char *longest =
		duration_text(rec->clock, (double)stalls->longest_ns);
	const char *unit =
		rec->clock == CLOCK_KIND_INSTRUCTIONS ? " instructions" : "";

	if (stalls->count == 1)
		return phrase("%s%s", longest, unit);
	if (stalls_are_alike(stalls))
		return phrase("about %s%s each", longest, unit);
	return phrase("%s to %s%s each",
		      duration_text(rec->clock, (double)stalls->shortest_ns),
		      longest, unit);
}

static const char *name_stalls(const struct recording *rec,
			       const struct operation *op)
{
	const struct iova_domain_report *domain = find_worst_domain(rec);
	struct stalls stalls = find_stalls(rec, op);
	bool advice_was_taken = rec->details.nr_domains;

	if (!stalls.count)
		return "";
	/* That domain's verdict says it better. */
	if (domain && !strcmp(domain->key.op, op->name) &&
	    diagnose_domain(rec, domain).long_calls)
		return "";
	return phrase("%s stalled: %s%s to %s() took %s (%s in all).%s",
		      op->stall_title, stalls.is_lower_bound ? "at least " : "",
		      counted_text(stalls.count, "call"), op->function,
		      name_durations(rec, &stalls),
		      counted_text(stalls.of_calls, "call"),
		      op->stall_advice && !advice_was_taken ?
			      phrase(" %s", op->stall_advice) :
			      "");
}

static const char *name_trouble(const struct recording *rec)
{
	const struct iova_domain_report *domain = find_worst_domain(rec);
	size_t troubled = count_troubled_domains(rec);
	const char *text = "";

	if (domain)
		append_sentences(&text, domain_summary(rec, domain));
	if (domain && coverage_group_has_loss(rec, &domain->key))
		append_sentences(
			&text, "These figures lack the calls that were lost.");
	if (troubled > 1)
		append_sentences(&text, phrase("There is trouble in %s too.",
					       counted_text(troubled - 1,
							    "other domain")));
	for_each_operation(op)
		append_sentences(&text, name_stalls(rec, op));
	return text;
}

/* "the costliest path is split (vma)"; NULL if there were no events. */
static const char *name_leading_path(const struct recording *rec)
{
	const char *subject = "the costliest path", *second = "";
	struct ranking ranking = rank_series(rec);

	if (ranking.outcome == UNRANKED_NO_EVENTS)
		return NULL;
	if (ranking.outcome == UNRANKED_LOST)
		return "too many events were lost to rank the paths";
	if (ranking.outcome != RANKED)
		return phrase("the commonest %spath is %s",
			      ranking.has_unobservable_path ? "observable " :
							      "",
			      path_with_place(&ranking.commonest->key));
	if (ranking.runner_up)
		second = phrase(", or perhaps %s",
				path_with_place(&ranking.runner_up->key));
	else if (ranking.close_second)
		second = phrase(", with %s close behind",
				path_with_place(&ranking.close_second->key));
	if (!ranking.costliest->hist.timed)
		subject = "by estimate the costliest path";
	else if (ranking.untimed_events || ranking.has_unobservable_path)
		subject = "the costliest timed path";
	return phrase("%s is %s%s", subject,
		      path_with_place(&ranking.costliest->key), second);
}

/* For a recording whose profile has nothing to say. */
static const char *describe_events(const struct recording *rec)
{
	struct ranking ranking = rank_series(rec);
	bool lower_bound = ranking.has_unobservable_path;

	if (ranking.outcome == UNRANKED_NO_EVENTS)
		return ranking_finding(rec);
	recording_for_each_series(rec, series)
		lower_bound |= series->coverage == COVERAGE_PARTIAL;
	return phrase("There %s %s%s; %s.",
		      ranking.events == 1 ? "was" : "were",
		      lower_bound ? "at least " : "",
		      counted_text(ranking.events, "event"),
		      name_leading_path(rec));
}

const char *recording_finding(const struct recording *rec)
{
	const char *text = name_trouble(rec);
	/* After a stall, which path is the costliest goes without saying. */
	bool names_path = !*text;
	const char *path = names_path ? name_leading_path(rec) : NULL;
	/* An IOVA call must not read as a part of the maple tree's time. */
	bool is_of_tree = path &&
			  operation_named(leading_series(rec)->key.op)->trees;
	const char *share =
		profile_finding(&rec->profile, is_of_tree ? path : NULL);

	if (quiet_domains_lead(rec))
		append_sentences(&text, quiet_domains_text(rec));
	if (!share && names_path)
		append_sentences(&text, describe_events(rec));
	append_sentences(&text, share ?: profile_why_no_share(&rec->profile));
	if (share && path && !is_of_tree)
		append_sentences(&text,
				 phrase("Of all that was probed, %s.", path));
	return text;
}

static const char *why_nothing_is_ranked(const struct recording *rec)
{
	bool any_observable = false;

	recording_for_each_series(rec, series) {
		if (series->count)
			return "No event is of an operation that this maplescope can rank.";
		any_observable |= series->coverage != COVERAGE_NONE;
	}
	return any_observable ? "No event was seen during this recording." :
				"Nothing could be observed.";
}

const char *ranking_finding(const struct recording *rec)
{
	struct ranking ranking = rank_series(rec);

	if (ranking.outcome == RANKED)
		return name_costliest(rec, &ranking);
	if (ranking.outcome == UNRANKED_NO_EVENTS)
		return why_nothing_is_ranked(rec);
	return phrase("%s The commonest path seen is %s, with %s events.",
		      why_unranked(rec, &ranking),
		      series_name(&ranking.commonest->key),
		      events_in(ranking.commonest));
}
