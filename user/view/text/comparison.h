/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_COMPARISON_H
#define VIEW_TEXT_COMPARISON_H

#include "analysis/comparison.h"
#include "view/table.h"
#include "view/words.h"

/* The one sentence that a comparison leads with. */
const char *comparison_finding(const struct comparison *cmp);

/* What the sides are, the three parts of the change, and the warnings. */
void comparison_summary(FILE *out, enum markup markup,
			const struct comparison *cmp);
void comparison_table(FILE *out, enum markup markup,
		      const struct comparison *cmp);

bool comparison_has_row(const struct comparison *cmp, const struct item *item,
			enum metric metric);

/* "split (vma)" */
const char *item_name(const struct comparison *cmp, const struct item *item);

void comparison_text(FILE *out, const struct comparison *cmp);
void comparison_markdown(FILE *out, const struct comparison *cmp);
void comparison_csv(FILE *out, const struct comparison *cmp);
void comparison_html(FILE *out, const struct comparison *cmp);

#endif
