// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "view/text/profile.h"
#include "view/words.h"

#define MOST_FUNCTIONS 8
#define MOST_ACTIVITIES_IN_LINE 2

const char *profile_share_text(struct sampled part, struct sampled whole)
{
	return share_text(part.cpu_ns, whole.cpu_ns);
}

const char *profile_interval_text(struct sampled part, struct sampled whole)
{
	struct share share = share_of(part, whole);

	return isnan(share.percent) ?
		       "-" :
		       phrase("%.1f-%.1f", share.low, share.high);
}

/* Without the decimal, unless that would leave nothing of it. */
static const char *round_share_text(struct sampled part, struct sampled whole)
{
	double percent = share_of(part, whole).percent;

	return percent < 1 || percent > 99 ? profile_share_text(part, whole) :
					     phrase("%.0f%%", percent);
}

static const char *name_largest(const struct profile *profile)
{
	struct profile summary = profile_summary(profile, BY_ACTIVITY);
	struct profile functions = profile_summary(profile, BY_FUNCTION);
	struct sampled tree = profile_totals(profile).tree;
	const struct profile_row *largest = largest_in_tree(&summary, NULL);
	const struct profile_row *rival = rival_of_largest(&summary);
	const char *function =
		largest_in_tree(&functions, largest->key.activity)->key.function;
	const char *text;

	if (rival)
		text = phrase(
			"Its largest parts are %s (%s of the tree's time) and %s (%s).",
			activity_title(largest->key.activity),
			round_share_text(largest->sampled, tree),
			activity_title(rival->key.activity),
			round_share_text(rival->sampled, tree));
	else
		text = phrase(
			"Its largest part is %s (%s of the tree's time)%s%s.",
			activity_title(largest->key.activity),
			round_share_text(largest->sampled, tree),
			*function ? ", led by " : "", function);
	profile_free(&summary);
	profile_free(&functions);
	return text;
}

const char *profile_finding(const struct profile *profile)
{
	struct profile_totals totals = profile_totals(profile);
	const char *whose = profile->limit ? "sampled" : "target's";
	struct share share = share_of(totals.tree, totals.cpu);

	if (totals.cpu.samples < LEAST_PROFILE_SAMPLES)
		return NULL;
	if (!totals.tree.samples)
		return phrase(
			"The maple tree took under %.*f%% of the %s CPU time: none of %s samples fell in it.",
			share.high < 1 ? 2 : 0,
			share.high < 1 ? ceil(100 * share.high) / 100 :
					 ceil(share.high),
			whose, count_text(totals.cpu.samples));
	return phrase(
		"The maple tree took %s of the %s CPU time (95%% interval %.1f to %.1f%%)%s. %s",
		round_share_text(totals.tree, totals.cpu), whose, share.low,
		share.high,
		totals.kernel.samples < LEAST_PROFILE_SAMPLES ?
			"" :
			phrase(", and %s of its kernel time",
			       round_share_text(totals.tree, totals.kernel)),
		totals.tree.samples < LEAST_PROFILE_SAMPLES ?
			"Too few samples fell in it to rank its activities." :
			name_largest(profile));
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

struct profile_table {
	struct table table;
	enum clock_kind clock;
	struct profile_totals totals;
};

static void print_row(struct profile_table *to, const char *name,
		      enum realm realm, struct sampled sampled)
{
	const struct profile_totals *totals = &to->totals;
	bool in_cpu = realm != REALM_PROBE;

	table_row(&to->table, name, short_count_text(sampled.samples, 9),
		  duration_text(to->clock, (double)sampled.cpu_ns),
		  in_cpu ? profile_share_text(sampled, totals->cpu) : "-",
		  in_cpu ? profile_interval_text(sampled, totals->cpu) : "-",
		  in_cpu && realm != REALM_USER ?
			  profile_share_text(sampled, totals->kernel) :
			  "-",
		  realm == REALM_TREE ?
			  profile_share_text(sampled, totals->tree) :
			  "-");
}

/* Nothing if no path is known. The rest has a row too, or the known ones would seem all. */
static void print_paths(struct profile_table *to, const struct profile *paths,
			const struct profile_row *whole)
{
	for_each_profile_row(paths, part) {
		if (strcmp(part->key.activity, whole->key.activity) != 0)
			continue;
		if (*part->key.path ||
		    part->sampled.samples < whole->sampled.samples)
			print_row(to,
				  phrase("    %s", *part->key.path ?
							   part->key.path :
							   "path unknown"),
				  REALM_TREE, part->sampled);
	}
}

static void print_tree(struct profile_table *to, const struct profile *profile,
		       const struct profile *summary)
{
	struct profile paths = profile_summary(profile, BY_PATH);

	print_row(to, "maple tree", REALM_TREE, to->totals.tree);
	for_each_profile_row(summary, row) {
		if (row->key.realm != REALM_TREE)
			continue;
		print_row(to, phrase("  %s", row->key.activity), REALM_TREE,
			  row->sampled);
		print_paths(to, &paths, row);
	}
	profile_free(&paths);
}

static void print_activities(FILE *out, enum markup markup,
			     const struct recording *rec)
{
	struct profile summary = profile_summary(&rec->profile, BY_ACTIVITY);
	struct profile_table to = {
		{ out, markup, { -16, 9, 8, 7, 12, 9, 7 }, 0 },
		rec->clock,
		profile_totals(&rec->profile)
	};

	table_row(&to.table, "activity", "samples", "CPU time", "share",
		  "95% interval", "of kernel", "of tree");
	print_tree(&to, &rec->profile, &summary);
	for (enum realm realm = REALM_KERNEL; realm < NR_REALMS; realm++)
		for_each_profile_row(&summary, row)
			if (row->key.realm == realm)
				print_row(&to, row->key.activity, realm,
					  row->sampled);
	table_end(&to.table);
	profile_free(&summary);
}

static void print_functions(FILE *out, enum markup markup,
			    const struct profile *profile)
{
	struct profile functions = profile_summary(profile, BY_FUNCTION);
	struct table table = { out, markup, { -34, -12, 9, 7, 12 }, 0 };
	struct sampled cpu = profile_totals(profile).cpu;

	if (markup == MARKUP_TEXT)
		fputc('\n', out);
	table_row(&table, "the tree's busiest functions", "activity", "samples",
		  "share", "95% interval");
	for_each_profile_row(&functions, row)
		if (row->key.realm == REALM_TREE &&
		    table.rows <= MOST_FUNCTIONS)
			table_row(&table,
				  *row->key.function ? row->key.function :
						       "(unnamed)",
				  row->key.activity,
				  short_count_text(row->sampled.samples, 9),
				  profile_share_text(row->sampled, cpu),
				  profile_interval_text(row->sampled, cpu));
	table_end(&table);
	profile_free(&functions);
}

static void print_blind_spots(FILE *out, enum markup markup,
			      const struct recording *rec)
{
	const struct profile *profile = &rec->profile;

	print_note(
		out, markup,
		"Shares leave out the probes. The profile cannot see %snodes that RCU frees later, or tree code that is inlined into its callers.",
		strcmp(profile->event, EVENT_CYCLES) ?
			"code that runs with interrupts off (such as most IOVA calls), " :
			"");
	if (misses_many_samples(profile))
		print_note(
			out, markup,
			"Another %s samples were due while interrupts were off or a hypervisor had the CPU, and are in no figure.",
			count_text(profile->missed_samples));
	if (has_events_of_carried_engine(rec))
		print_note(
			out, markup,
			"The profile knows only the running kernel's maple tree. A carried engine's code is in other_kernel, if the target ran it.");
	if (profile_of_activity(profile, activities[ACTIVITY_OTHER_TREE].name)
		    .samples)
		print_note(
			out, markup,
			"other_tree is maple tree code whose activity this maplescope does not know. It is in the tree's total.");
}

void profile_print(FILE *out, enum markup markup, const struct recording *rec)
{
	const struct profile *profile = &rec->profile;
	struct profile_totals totals = profile_totals(profile);

	if (!profile->event) {
		print_paragraph(out, markup, "Profile: none, as %s; %s.",
				profile->limit, profile->remedy);
		return;
	}
	if (totals.cpu.samples < LEAST_PROFILE_SAMPLES) {
		print_paragraph(
			out, markup,
			"Profile: too few samples (%s) for a share; record for longer, or with --sampling 100us.",
			count_text(totals.cpu.samples));
	} else {
		print_paragraph(
			out, markup, "Profile: %s samples by %s",
			count_text(totals.cpu.samples + totals.probe.samples),
			profile->event);
		print_activities(out, markup, rec);
		if (totals.tree.samples)
			print_functions(out, markup, profile);
		if (markup == MARKUP_TEXT)
			fputc('\n', out);
		print_blind_spots(out, markup, rec);
	}
	if (is_densely_sampled(profile))
		print_note(
			out, markup,
			"Samples this frequent lengthen many of the timed events below; take means and p99s from a recording without --sampling.");
	if (profile->limit)
		print_note(out, markup, "The profile is incomplete: %s; %s.",
			   profile->limit, profile->remedy);
}
