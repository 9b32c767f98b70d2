/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_REPORT_H
#define VIEW_TEXT_REPORT_H

/* A recording in words and tables. Each part has a file of its name in this folder. */

#include "model/recording.h"
#include "view/table.h"

/* The whole report, in 80 columns. */
void report_print(FILE *out, const struct recording *rec);

/* Its parts: what was recorded, and the table of one group. */
void report_heading(FILE *out, enum markup markup, const struct recording *rec);
void report_group(FILE *out, enum markup markup, const struct recording *rec,
		  const struct series_key *group);
/* The meaning of each mark that the groups' tables have. */
void report_legend(FILE *out, enum markup markup, const struct recording *rec);

/* A note with the means of the paths that the clock's step is too coarse for, if any. */
void coarse_clock_print(FILE *out, enum markup markup,
			const struct recording *rec);

/* "probes added about 1.20ms, 8% to the command's CPU time" */
const char *overhead_text(const struct recording *rec);

/* A figure of --rate: "95,400" or "12.5". */
const char *printed_rate_text(double rate);

/* The unknown path has a row only if it has events. */
bool has_row_in_report(const struct series *series);

/* What a recording could not measure, as notes under its tables. */
void caveats_print(FILE *out, enum markup markup, const struct recording *rec);

/* "Domain 1 (0000:00:03.0 virtio-pci). The lock is contended: ..." */
const char *domain_summary(const struct recording *rec,
			   const struct iova_domain_report *domain);

/* Each IOVA domain, with that and its figures. */
void domains_print(FILE *out, enum markup markup, const struct recording *rec);

#define FOOTPRINTS_TITLE "Memory of the workload's trees"

/* A row for each engine that has a footprint. Only text has the title. */
void footprints_print(FILE *out, enum markup markup,
		      const struct recording *rec);

/* Outermost first, ending in @function. */
void stack_print(FILE *out, enum markup markup, const struct call_stack *stack,
		 const char *function);

/* Stacks, processes and slow events, for reading. */
void stacks_print(FILE *out, const struct recording *rec);
void processes_print(FILE *out, enum markup markup,
		     const struct recording *rec);
void slow_events_print(FILE *out, enum markup markup,
		       const struct recording *rec);

/* Whether those show a mean of @series that is below the resolution. */
bool culprits_show_unresolved(const struct recording *rec,
			      const struct series *series);

/* Any stalls, and the tree's share of the CPU time; NULL if it shows neither. */
const char *recording_answer(const struct recording *rec);
/* An IOVA domain in trouble, or the costliest path if the paths can be ranked. */
const char *series_finding(const struct recording *rec);
/* One of those two, for a page to lead with. */
const char *recording_headline(const struct recording *rec);

/* A line for each series that grew since @before, which is NULL at the start. */
void interval_print(FILE *out, const struct recording *now,
		    const struct recording *before);

#endif
