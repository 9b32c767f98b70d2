// SPDX-License-Identifier: GPL-2.0-only
/* The profile in a sentence or a line. */

#include <math.h>
#include <string.h>

#include "view/text/profile.h"
#include "view/words.h"

#define MOST_ACTIVITIES_IN_LINE 2

/* Without the decimal, unless that would leave nothing of it. */
static const char *round_share_text(struct sampled part, struct sampled whole)
{
	double percent = share_of(part, whole).percent;

	return percent < 1 || percent > 99 ? profile_share_text(part, whole) :
					     phrase("%.0f%%", percent);
}

static const char *name_largest(const struct profile *profile,
				bool path_follows)
{
	struct profile summary = profile_summary(profile, BY_ACTIVITY);
	struct profile functions = profile_summary(profile, BY_FUNCTION);
	struct sampled tree = profile_totals(profile).tree;
	const struct profile_row *largest = largest_in_tree(&summary, NULL);
	const struct profile_row *rival = rival_of_largest(&summary);
	const char *function =
		largest_in_tree(&functions, largest->key.activity)->key.function;
	const char *text;

	/* A path says more of storing than a function does. */
	if (path_follows &&
	    !strcmp(largest->key.activity, activities[ACTIVITY_STORE].name))
		function = "";
	if (rival)
		text = phrase(
			"Its largest parts are %s (%s of the tree's time) and %s (%s)",
			activity_title(largest->key.activity),
			round_share_text(largest->sampled, tree),
			activity_title(rival->key.activity),
			round_share_text(rival->sampled, tree));
	else
		text = phrase(
			"Its largest part is %s (%s of the tree's time)%s%s",
			activity_title(largest->key.activity),
			round_share_text(largest->sampled, tree),
			*function ? ", led by " : "", function);
	profile_free(&summary);
	profile_free(&functions);
	return text;
}

const char *profile_finding(const struct profile *profile, const char *on_paths)
{
	struct profile_totals totals = profile_totals(profile);
	const char *whose = profile->limit ? "sampled" : "target's";
	const char *ending = on_paths ? phrase("; %s", on_paths) : "";
	struct share share = share_of(totals.tree, totals.cpu);

	if (totals.cpu.samples < LEAST_PROFILE_SAMPLES)
		return NULL;
	if (!totals.tree.samples)
		return phrase(
			"The maple tree took under %.*f%% of the %s CPU time: none of %s samples fell in it%s.",
			share.high < 1 ? 2 : 0,
			share.high < 1 ? ceil(100 * share.high) / 100 :
					 ceil(share.high),
			whose, count_text(totals.cpu.samples), ending);
	return phrase(
		"The maple tree took %s of the %s CPU time (95%% interval %.1f to %.1f%%)%s. %s%s.",
		round_share_text(totals.tree, totals.cpu), whose, share.low,
		share.high,
		totals.kernel.samples < LEAST_PROFILE_SAMPLES ?
			"" :
			phrase(", and %s of its kernel time",
			       round_share_text(totals.tree, totals.kernel)),
		totals.tree.samples < LEAST_PROFILE_SAMPLES ?
			"Too few samples fell in it to rank its activities" :
			name_largest(profile, on_paths),
		ending);
}

const char *profile_why_no_share(const struct profile *profile)
{
	if (profile->event)
		return phrase(
			"The profile has too few samples (%s); record for longer%s.",
			count_text(profile_totals(profile).cpu.samples),
			is_densely_sampled(profile) ?
				"" :
				", or with --sampling 100us");
	return profile->limit ? phrase("There is no profile, as %s; %s.",
				       profile->limit, profile->remedy) :
				"";
}

const char *profile_line(const struct profile *profile)
{
	struct profile_totals totals = profile_totals(profile);
	struct profile summary;
	const char *largest = "";
	int listed = 0;

	if (!profile->event)
		return phrase("no profile: %s", profile->limit ?: "none yet");
	if (totals.cpu.samples < LEAST_PROFILE_SAMPLES)
		return phrase("too few samples (%s)",
			      count_text(totals.cpu.samples));
	summary = profile_summary(profile, BY_ACTIVITY);
	for_each_profile_row(&summary, row)
		if (row->key.realm == REALM_TREE &&
		    listed++ < MOST_ACTIVITIES_IN_LINE)
			phrase_append(&largest, ", ",
				      phrase("%s %s", row->key.activity,
					     round_share_text(row->sampled,
							      totals.cpu)));
	profile_free(&summary);
	return phrase("%s of CPU time%s, %s of kernel time",
		      round_share_text(totals.tree, totals.cpu),
		      *largest ? phrase(" (%s)", largest) : "",
		      totals.kernel.samples ?
			      round_share_text(totals.tree, totals.kernel) :
			      "none");
}
