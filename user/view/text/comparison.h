/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_COMPARISON_H
#define VIEW_TEXT_COMPARISON_H

#include "analysis/cpu_time.h"
#include "view/table.h"
#include "view/words.h"

/* The sentences that a comparison leads with. */
const char *comparison_finding(const struct comparison *cmp);
/* Those of them that are about the workload's speed, and its amount of work; or "". */
const char *workload_finding(const struct comparison *cmp);
/* And those about the profiles, which must have been compared. */
const char *cpu_finding(const struct comparison *cmp);

/* The table of CPU time, if there is one; and what it rests on, or why there is none. */
void cpu_table(FILE *out, enum markup markup, const struct comparison *cmp);
void cpu_note(FILE *out, enum markup markup, const struct comparison *cmp);
/* "the maple tree", or "node allocation" */
const char *cpu_part_name(const struct cpu_part *part);

/* The CPU time, the three parts of the stores' change, the sides and the warnings. */
void comparison_summary(FILE *out, enum markup markup,
			const struct comparison *cmp);
void comparison_table(FILE *out, enum markup markup,
		      const struct comparison *cmp);

bool comparison_has_layouts(const struct comparison *cmp);
/* What stands out in each side's sweep, and their table. */
void comparison_layouts(FILE *out, enum markup markup,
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
