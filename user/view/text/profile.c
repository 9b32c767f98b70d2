// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "analysis/essentials.h"
#include "view/text/profile.h"
#include "view/words.h"

#define MOST_FUNCTIONS 8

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

struct profile_table {
	struct table table;
	enum verbosity verbosity;
	const struct recording *rec;
	struct profile_totals totals;
};

static bool is_shown(const struct profile_table *to,
		     const struct profile_row *row)
{
	return to->verbosity == VERBOSITY_FULL ||
	       profile_row_is_essential(&to->rec->profile, row);
}

static void print_row(struct profile_table *to, const char *name,
		      enum realm realm, struct sampled sampled)
{
	const struct profile_totals *totals = &to->totals;
	bool in_cpu = realm != REALM_PROBE;

	table_row(&to->table, name, short_count_text(sampled.samples, 9),
		  duration_text(to->rec->clock, (double)sampled.cpu_ns),
		  in_cpu ? profile_share_text(sampled, totals->cpu) : "-",
		  in_cpu ? profile_interval_text(sampled, totals->cpu) : "-",
		  in_cpu && realm != REALM_USER ?
			  profile_share_text(sampled, totals->kernel) :
			  "-",
		  realm == REALM_TREE ?
			  profile_share_text(sampled, totals->tree) :
			  "-");
}

/* Nothing if no path is known. In full the rest has a row, or the known ones would seem all. */
static void print_paths(struct profile_table *to, const struct profile *paths,
			const struct profile_row *whole)
{
	for_each_profile_row(paths, part) {
		if (strcmp(part->key.activity, whole->key.activity) != 0 ||
		    !is_shown(to, part))
			continue;
		if (*part->key.path ||
		    (to->verbosity == VERBOSITY_FULL &&
		     part->sampled.samples < whole->sampled.samples))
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
		if (row->key.realm != REALM_TREE || !is_shown(to, row))
			continue;
		print_row(to, phrase("  %s", row->key.activity), REALM_TREE,
			  row->sampled);
		print_paths(to, &paths, row);
	}
	profile_free(&paths);
}

static void print_activities(FILE *out, enum markup markup,
			     enum verbosity verbosity,
			     const struct recording *rec)
{
	struct profile summary = profile_summary(&rec->profile, BY_ACTIVITY);
	struct profile_table to = {
		{ out, markup, { -16, 9, 8, 7, 12, 9, 7 }, 0 },
		verbosity,
		rec,
		profile_totals(&rec->profile)
	};

	table_row(&to.table, "activity", "samples", "CPU time", "share",
		  "95% interval", "of kernel", "of tree");
	print_tree(&to, &rec->profile, &summary);
	for (enum realm realm = REALM_KERNEL; realm < NR_REALMS; realm++)
		for_each_profile_row(&summary, row)
			if (row->key.realm == realm && is_shown(&to, row))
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

	print_gap(out, markup);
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
			      enum verbosity verbosity,
			      const struct recording *rec)
{
	const struct profile *profile = &rec->profile;

	if (verbosity == VERBOSITY_FULL)
		print_note(
			out, markup,
			"Shares leave out the probes. The profile cannot see %snodes that RCU frees later, or tree code that is inlined into its callers.",
			strcmp(profile->event, EVENT_CYCLES) ?
				"code that runs with interrupts off (such as most IOVA calls), " :
				"");
	else
		print_note(
			out, markup,
			"Samples miss %sinlined tree code, and frees by RCU.",
			strcmp(profile->event, EVENT_CYCLES) ?
				"code with interrupts off, " :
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

void profile_caveats_print(FILE *out, enum markup markup,
			   enum verbosity verbosity,
			   const struct recording *rec)
{
	const struct profile *profile = &rec->profile;

	if (!profile->event)
		return;
	if (profile_totals(profile).cpu.samples >= LEAST_PROFILE_SAMPLES)
		print_blind_spots(out, markup, verbosity, rec);
	if (is_densely_sampled(profile))
		print_note(
			out, markup,
			"Samples this frequent lengthen many of the timed events; take means and p99s from a recording without --sampling.");
	if (profile->limit)
		print_note(out, markup, "The profile is incomplete: %s; %s.",
			   profile->limit, profile->remedy);
}

void profile_print(FILE *out, enum markup markup, enum verbosity verbosity,
		   const struct recording *rec)
{
	const struct profile *profile = &rec->profile;
	struct profile_totals totals = profile_totals(profile);
	bool is_full = verbosity == VERBOSITY_FULL;

	if (!profile->event ||
	    (!is_full && !profile_table_is_essential(profile)))
		return;
	if (totals.cpu.samples >= LEAST_PROFILE_SAMPLES) {
		print_gap(out, markup);
		print_title(
			out, markup, "Profile: %s samples by %s%s",
			count_text(totals.cpu.samples + totals.probe.samples),
			profile->event,
			is_full ? "" : "; shares omit the probes");
		print_activities(out, markup, verbosity, rec);
	}
	if (!is_full)
		return;
	if (totals.cpu.samples >= LEAST_PROFILE_SAMPLES && totals.tree.samples)
		print_functions(out, markup, profile);
	if (totals.cpu.samples >= LEAST_PROFILE_SAMPLES ||
	    is_densely_sampled(profile) || profile->limit)
		print_gap(out, markup);
	profile_caveats_print(out, markup, verbosity, rec);
}
