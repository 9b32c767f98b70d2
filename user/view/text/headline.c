// SPDX-License-Identifier: GPL-2.0-only
/* Names a domain in trouble, or the costliest path if the paths can be ranked. */

#include <math.h>
#include <stdlib.h>

#include "analysis/figures.h"
#include "base/text.h"
#include "view/text/domains.h"
#include "view/text/headline.h"
#include "view/words.h"

struct ranking {
	const struct series *costliest, *commonest;
	unsigned int
		untimed_paths; /* a bit for each; they have no sound estimate either */
	double ns; /* of the paths that were timed or estimated */
	uint64_t events, untimed_events;
	double lost_ratio; /* of the worst operation */
	bool slowed_by_qemu;
};

/* alloc_iova_fast contains alloc_iova. */
static bool is_ranked(const struct series *series)
{
	return series->count && series->key.op_id != OP_ALLOC_IOVA_FAST;
}

/* The time in a path: measured if it can be, else estimated, else NAN. */
static struct estimate time_in(const struct recording *rec,
			       const struct series *series)
{
	struct estimate each = { NAN, NAN, NAN };
	double count = (double)series->count, margin;

	if (mean_stands_for_all(rec, series))
		each.mean_ns = each.low_ns = each.high_ns =
			typical_ns(series, &margin);
	else if (series->samples >= LEAST_SAMPLES)
		series_estimate(series, &each);
	return (struct estimate){ count * each.mean_ns, count * each.low_ns,
				  count * each.high_ns };
}

static struct ranking rank(const struct recording *rec)
{
	struct ranking ranking = {};
	double most_ns = 0;

	recording_for_each_series(rec, series) {
		double ns;

		if (!is_ranked(series))
			continue;
		ranking.events += series->count;
		if (!ranking.commonest ||
		    series->count > ranking.commonest->count)
			ranking.commonest = series;
		ranking.lost_ratio = fmax(ranking.lost_ratio,
					  coverage_lost_ratio(rec, series));
		ranking.slowed_by_qemu |= rec->clock == CLOCK_KIND_EMULATED &&
					  series->source_id ==
						  SOURCE_ID_BREAKPOINT;
		ns = time_in(rec, series).mean_ns;
		if (isnan(ns)) {
			ranking.untimed_events += series->count;
			ranking.untimed_paths |= 1U << series->key.path_id;
			continue;
		}
		ranking.ns += ns;
		if (ns > most_ns) {
			most_ns = ns;
			ranking.costliest = series;
		}
	}
	return ranking;
}

static struct word events_in(const struct series *series)
{
	return word_at_least(word_count(series->count, 0),
			     series->coverage == COVERAGE_PARTIAL);
}

static void print_untimed(FILE *out, const struct ranking *ranking)
{
	const char *separator = "";

	for (int path = 0; path < NR_PATHS; path++) {
		if (!(ranking->untimed_paths >> path & 1))
			continue;
		fprintf(out, "%s%s", separator, path_names[path]);
		separator = ", ";
	}
	fprintf(out, " (%s of the events).",
		word_share(ranking->untimed_events, ranking->events).text);
}

/* Returns whether there is a reason. */
static bool print_why_unranked(FILE *out, const struct ranking *ranking)
{
	if (ranking->lost_ratio > MOST_MISSING) {
		fputs("The paths cannot be ranked by time: too many events were lost.",
		      out);
	} else if ((double)ranking->untimed_events >
			   MOST_MISSING * (double)ranking->events &&
		   ranking->untimed_events < ranking->events) {
		fputs("The paths cannot be ranked by time, for want of durations of ",
		      out);
		print_untimed(out, ranking);
	} else if (!ranking->costliest) {
		fputs(ranking->commonest->hist.timed ?
			      "Too little was timed to rank the paths." :
			      "Nothing was timed.",
		      out);
	} else if (ranking->slowed_by_qemu) {
		fputs("The paths cannot be ranked by time: QEMU slows the code near a breakpoint.",
		      out);
	} else {
		return false;
	}
	return true;
}

/* A path that may take more time than @top, for all that the clock samples show. */
static const struct series *rival_of(const struct recording *rec,
				     const struct series *top)
{
	double least = time_in(rec, top).low_ns;

	recording_for_each_series(rec, series)
		if (series != top && is_ranked(series) &&
		    time_in(rec, series).high_ns > least)
			return series;
	return NULL;
}

static void print_costliest(FILE *out, const struct recording *rec,
			    const struct ranking *ranking)
{
	const struct series *top = ranking->costliest,
			    *rival = rival_of(rec, top);

	fprintf(out,
		"%s (%s) takes the most time%s: %s%.0f%% of all that was measured, in %s events.",
		top->function, word_series(&top->key).text,
		ranking->untimed_paths ? " of the timed paths" : "",
		top->hist.timed == top->count ? "" : "an estimated ",
		100 * time_in(rec, top).mean_ns / ranking->ns,
		events_in(top).text);
	if (rival)
		fprintf(out, " With so few clock samples, %s may take more.",
			word_series(&rival->key).text);
	if (ranking->untimed_paths) {
		fputs(" Not timed: ", out);
		print_untimed(out, ranking);
	}
}

static void print_ranking(FILE *out, const struct recording *rec)
{
	struct ranking ranking = rank(rec);

	if (!ranking.commonest)
		fputs("No store, and no call to alloc_iova or free_iova, was seen during this recording.",
		      out);
	else if (print_why_unranked(out, &ranking))
		fprintf(out, " The commonest path seen is %s, with %s events.",
			word_series(&ranking.commonest->key).text,
			events_in(ranking.commonest).text);
	else
		print_costliest(out, rec, &ranking);
}

/* Returns whether there is one. */
static bool print_troubled_domain(FILE *out, const struct recording *rec)
{
	for (size_t i = 0; i < rec->details.nr_domains; i++) {
		const struct iova_domain_report *domain =
			&rec->details.domains[i];
		struct series_key allocs = domain->key;
		char *title, *verdict;

		if (!domain_is_in_trouble(rec, domain))
			continue;
		title = domain_title(domain);
		verdict = domain_verdict(rec, domain);
		fprintf(out, "%s. %s%s", title, verdict,
			coverage_group_has_loss(rec, &allocs) ?
				" These figures lack the calls that were lost." :
				"");
		free(title);
		free(verdict);
		return true;
	}
	return false;
}

char *recording_headline(const struct recording *rec)
{
	char *headline;
	FILE *out = text_stream(&headline);

	if (!print_troubled_domain(out, rec))
		print_ranking(out, rec);
	fclose(out);
	return headline;
}
