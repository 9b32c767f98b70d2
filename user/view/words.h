/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_WORDS_H
#define VIEW_WORDS_H

/* Numbers and names as every view writes them. */

#include "model/recording.h"

/* Returned by value, so that several can stand in one printf(). */
struct word {
	char text[96];
};

struct word word_format(const char *fmt, ...) PRINTF_LIKE(1, 2);

/* Three significant digits and a unit, in six columns: 1.23us, or 12.3k instructions. */
struct word word_duration(enum clock_kind clock, double ns);
/* With thousands separators, or rounded if that takes more than @width. */
struct word word_count(uint64_t count, int width);
/* Never 0.0% for some, nor 100% for nearly all. */
struct word word_share(uint64_t part, uint64_t whole);
/* With "~" if a loss has left it in doubt. */
struct word word_rough_share(uint64_t part, uint64_t whole, bool rough);
/* @figure, with ">=" if it is a lower bound. */
struct word word_at_least(struct word figure, bool lower_bound);
/* "+3.1%", or "x12" from ten times on. */
struct word word_change(double percent);
/* A raw percentile, or "-" if nothing was timed. */
struct word word_percentile(enum clock_kind clock, const struct hist *hist,
			    double percent);

/* "kernel store vma split" */
struct word word_series(const struct series_key *key);
/* "Stores to address spaces (vma)" */
struct word word_group(const struct series_key *key);

/* "ns" or "instructions" */
const char *clock_unit(enum clock_kind clock);
extern const char *const clock_meanings[NR_CLOCK_KINDS];

#endif
