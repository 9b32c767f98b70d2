/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_CLAIMS_H
#define VIEW_TEXT_CLAIMS_H

/* One measure of speed in words, as a clause of a comparison's verdict. */

#include "analysis/outcome.h"

/* "the stores take 5.4% more time", of a measure that moved or surely did not. */
const char *claim_text(const struct comparison *cmp,
		       const struct measure *measure, bool names_sides);

/* "the stores" */
const char *subject_of(const struct comparison *cmp,
		       const struct measure *measure);
/* "instructions". Only a real clock's time is called plain "time". */
const char *quantity_of(const struct comparison *cmp,
			const struct measure *measure);
/* " on 7.1 than on 7.0" */
const char *sides_text(const struct comparison *cmp, const char *than);

#endif
