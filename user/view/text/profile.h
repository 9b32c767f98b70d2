/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_PROFILE_H
#define VIEW_TEXT_PROFILE_H

/* The profile in words and tables. */

#include "analysis/shares.h"
#include "model/recording.h"
#include "view/table.h"

/*
 * The tree's share and its largest activity, ending in the clause @on_paths unless that
 * is NULL. Returns NULL if there are too few samples to say.
 */
const char *profile_finding(const struct profile *profile,
			    const char *on_paths);
/* A sentence on why it is NULL; "" if no profile was asked for. */
const char *profile_why_no_share(const struct profile *profile);
/* The finding in one short line, or why there is nothing to say. */
const char *profile_line(const struct profile *profile);

/* The tree's activities. In full also the rest, the functions, and the caveats. */
void profile_print(FILE *out, enum markup markup, enum verbosity verbosity,
		   const struct recording *rec);
/* What the samples cannot show. */
void profile_caveats_print(FILE *out, enum markup markup,
			   enum verbosity verbosity,
			   const struct recording *rec);

/* "46.2%" and "44.1-48.3" */
const char *profile_share_text(struct sampled part, struct sampled whole);
const char *profile_interval_text(struct sampled part, struct sampled whole);

#endif
