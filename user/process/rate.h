/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_RATE_H
#define PROCESS_RATE_H

/* Finds a benchmark's own figure in what it prints, by the pattern of --rate. */

#include "base/error.h"

struct rate_search;

/* Fails for a pattern that is invalid or has no group. It keeps @pattern. */
struct rate_search *rate_search_create(const char *pattern, struct error *err);
void rate_search_destroy(struct rate_search *search);

/* @line is ended by NUL, and may hold others. */
void rate_search_line(struct rate_search *search, const char *line,
		      size_t length);

/* The number in the last match. It then forgets the lines, for the next run's. */
int rate_search_finish(struct rate_search *search, double *rate,
		       struct error *err);

#endif
