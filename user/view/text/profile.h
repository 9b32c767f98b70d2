/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_PROFILE_H
#define VIEW_TEXT_PROFILE_H

/* The profile in words and tables. */

#include "analysis/shares.h"
#include "model/recording.h"
#include "view/table.h"

/* The tree's share and its largest activity; NULL if there are too few samples to say. */
const char *profile_finding(const struct profile *profile);
/* The same in one short line, or why there is nothing to say. */
const char *profile_line(const struct profile *profile);

/* By activity and by function, and then what the samples cannot show. */
void profile_print(FILE *out, enum markup markup, const struct recording *rec);

/* "46.2%" and "44.1-48.3" */
const char *profile_share_text(struct sampled part, struct sampled whole);
const char *profile_interval_text(struct sampled part, struct sampled whole);

#endif
