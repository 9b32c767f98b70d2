/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_RUNS_H
#define VIEW_TEXT_RUNS_H

/* What "record --repeat" prints in place of reports. */

#include <stdio.h>

#include "model/recording.h"

/* Of the runs that have had their line. */
struct runs_summary {
	unsigned int count, wanted;
	unsigned int nr_with_loss;
	enum clock_kind clock;
	uint64_t shortest_ns, longest_ns;
};

/* "run 2 of 3: 12.3ms, 4,012 stores, 0 IOVA calls". It adds the run to @summary. */
void run_line_print(FILE *out, struct runs_summary *summary,
		    const struct recording *rec);

void runs_summary_print(FILE *out, const struct runs_summary *summary,
			const char *folder, const char *first_file);

#endif
