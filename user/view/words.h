/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_WORDS_H
#define VIEW_WORDS_H

/* Numbers and names as every view writes them. Each result is a phrase. */

#include "base/phrase.h"
#include "model/recording.h"

/* Three significant digits and a unit, in six columns: 1.23us, or 12.3k instructions. */
const char *duration_text(enum clock_kind clock, double ns);
const char *fine_duration_text(enum clock_kind clock, double ns,
			       int more_digits);
/* As count_text(), or rounded if that takes more than @width columns. */
const char *short_count_text(uint64_t count, int width);
/* Never 0.0% for some, nor 100% for nearly all. */
const char *share_text(uint64_t part, uint64_t whole);
/* With "~" if a loss has left it in doubt. */
const char *rough_share_text(uint64_t part, uint64_t whole, bool rough);
/* @figure, with ">=" if it is a lower bound. */
const char *at_least(const char *figure, bool lower_bound);
/* @figure, with "?" if it is below the resolution. */
const char *if_unresolved(const char *figure, bool unresolved);
/* What makes it so: "the clock's step (279ns)" */
const char *resolution_text(const struct recording *rec,
			    const struct series *series);
/* So many events of @series, in ten columns, with ">=" if it lacks some. */
const char *events_text(const struct series *series, uint64_t count);
/* "+3.1%", or "x12" from ten times on. */
const char *change_text(double percent);
/* A raw percentile, or "-" if nothing was timed. */
const char *percentile_text(enum clock_kind clock, const struct hist *hist,
			    double percent);

/* "kernel store vma split" */
const char *series_name(const struct series_key *key);
/* "split", or "alloc_iova ok" */
const char *path_name(const struct series_key *key);
/* "mas_wr_split (vma)", or "mas_wr_bnode (vma, split)" if the name lacks the path */
const char *function_with_place(const struct series *series);
/* "split (vma)", or "append (v6_12 other)" */
const char *path_with_place(const struct series_key *key);
/* "Stores to address spaces (vma)" */
const char *group_title(const struct series_key *key);

/* What a series is called in a list, or NULL to leave it out. */
typedef const char *series_namer(const struct recording *rec,
				 const struct series *series,
				 const void *context);
/* "append, split": each name once, in the order of the operations' rows. */
const char *list_series(const struct recording *rec, series_namer *name_of,
			const void *context);

/* Adds @more to *@text, which starts as "", unless it is empty. */
void append_sentences(const char **text, const char *more);

/* "time", "emulated time" or "instructions" */
const char *clock_quantity(enum clock_kind clock);
/* "ns" or "instructions" */
const char *clock_unit(enum clock_kind clock);
/* " (tsc, step 1ns)", or as much of that as is known. */
const char *clocksource_text(const struct recording *rec);
extern const char *const clock_meanings[NR_CLOCK_KINDS];

#endif
