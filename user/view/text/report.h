/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_REPORT_H
#define VIEW_TEXT_REPORT_H

/* A recording in words and tables. */

#include "model/recording.h"
#include "view/table.h"

/* The whole report, as text in 80 columns or as Markdown. */
void report_print(FILE *out, enum markup markup, enum verbosity verbosity,
		  const struct recording *rec);

/* What it opens with: any stall, the tree's share, its largest activity and path. */
const char *recording_finding(const struct recording *rec);
/* The costliest path and its share of the measured time, or why none can be named. */
const char *ranking_finding(const struct recording *rec);

/* Its parts: what was recorded, the table of one group, and those of all groups. */
void report_heading(FILE *out, enum markup markup, enum verbosity verbosity,
		    const struct recording *rec);
void report_group(FILE *out, enum markup markup, const struct recording *rec,
		  const struct series_key *group);
void report_groups(FILE *out, enum markup markup, enum verbosity verbosity,
		   const struct recording *rec);
/* A note that names the groups which have no table in a brief report, if any. */
void empty_groups_print(FILE *out, enum markup markup,
			const struct recording *rec);
/* The meaning of each mark that the groups' tables have. */
void report_legend(FILE *out, enum markup markup, const struct recording *rec);

/* A note with the means of the paths that the clock's step is too coarse for, if any. */
void coarse_clock_print(FILE *out, enum markup markup,
			const struct recording *rec);

/* "probes added about 1.20ms, 8% to the command's CPU time" */
const char *overhead_text(const struct recording *rec);

/* A figure of --rate: "95,400" or "12.5". */
const char *printed_rate_text(double rate);

/* A raw duration of @series, and its mean, less the probe's cost. */
const char *net_text(const struct recording *rec, const struct series *series,
		     uint64_t raw);
const char *net_mean_text(const struct recording *rec,
			  const struct series *series);

/* The unknown path has a row only if it has events. */
bool has_row_in_report(const struct series *series);

/* What a recording could not measure, as notes under its tables. */
void caveats_print(FILE *out, enum markup markup, enum verbosity verbosity,
		   const struct recording *rec);

/* "Domain 1 (0000:00:03.0 virtio-pci)" */
const char *domain_name(const struct iova_domain_report *domain);
/* That, and its verdict: ". The lock is contended: ..." */
const char *domain_summary(const struct recording *rec,
			   const struct iova_domain_report *domain);

/* A sentence that counts the domains which are not in trouble. */
const char *quiet_domains_text(const struct recording *rec);
/* The figures of the IOVA domains that are in trouble, or of the others. */
void domains_print_some(FILE *out, enum markup markup,
			const struct recording *rec, bool troubled);
/* Every domain's figures or, in a brief report, only the worst one's. */
void domains_print(FILE *out, enum markup markup, enum verbosity verbosity,
		   const struct recording *rec);

#define FOOTPRINTS_TITLE "Memory of the workload's trees"

/* A row for each engine that has a footprint. A page gives the title itself. */
void footprints_print(FILE *out, enum markup markup,
		      const struct recording *rec);

/* Outermost first, ending in @function. */
void stack_print(FILE *out, enum markup markup, const struct call_stack *stack,
		 const char *function);

/* Stacks, processes and slow events, for reading. A brief report has only the first. */
void stacks_print(FILE *out, enum markup markup, enum verbosity verbosity,
		  const struct recording *rec);
void processes_print(FILE *out, enum markup markup, enum verbosity verbosity,
		     const struct recording *rec);
void slow_events_print(FILE *out, enum markup markup, enum verbosity verbosity,
		       const struct recording *rec);

/* Whether those show a mean of @series that is below the resolution. */
bool culprits_show_unresolved(const struct recording *rec,
			      const struct series *series);

/* A line for each series that grew since @before, which is NULL at the start. */
void interval_print(FILE *out, const struct recording *now,
		    const struct recording *before);

#endif
