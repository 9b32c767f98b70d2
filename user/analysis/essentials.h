/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_ESSENTIALS_H
#define ANALYSIS_ESSENTIALS_H

/* Which parts of a recording a report shows without --full. */

#include "model/recording.h"

/*
 * The series that the finding is about: that of a troubled IOVA domain or a stall,
 * or else the costliest or the commonest. NULL if there were no events.
 */
const struct series *leading_series(const struct recording *rec);

/* Whether the recording is mainly of IOVA calls, and its diagnosis found nothing wrong. */
bool quiet_domains_lead(const struct recording *rec);

bool row_is_essential(const struct recording *rec, const struct series *series);
/*
 * The series whose histograms are drawn, in order: featured paths and stalls, and the
 * longest of the rest if there is room. The caller frees the array.
 */
const struct series **essential_histograms(const struct recording *rec,
					   size_t *count);
bool estimate_is_essential(const struct series *series);
/* Whether the series' limit changes how a figure that is shown reads. */
bool limit_is_essential(const struct recording *rec,
			const struct series *series);
/* The same for one of the recording's notes, and for an operation's remark. */
bool note_is_essential(const struct recording *rec, const char *note);
bool remark_is_essential(const struct recording *rec, const char *op_name);

/* Whether enough samples fell in the maple tree to divide its time. */
bool profile_table_is_essential(const struct profile *profile);
/* Whether that table needs this row of a summary by activity or by path. */
bool profile_row_is_essential(const struct profile *profile,
			      const struct profile_row *row);

#endif
