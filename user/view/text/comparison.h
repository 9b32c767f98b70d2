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
/* And one for each engine whose trees' memory moved; or "". */
const char *memory_finding(const struct comparison *cmp);
/* A figure of an ITEM_MEMORY: "1,024" or "81.2%". */
const char *memory_figure_text(enum metric metric, double value);

/* And one on a replay's modelled reads, if they moved; or "". */
const char *reads_finding(const struct comparison *cmp);
/* In place of all those, for a replay on one source. */
const char *one_sided_finding(const struct comparison *cmp);
/* A replay of IOVA calls prints several comparisons, so each starts by saying which it is. */
const char *replayed_allocators_text(const struct comparison *cmp);
/* The warning that the sides failed different allocations, or "". It starts with one of these. */
const char *unequal_work_finding(const struct comparison *cmp);
#define NEW_SIDE_FAILED "The new side failed "
#define DIFFERENT_WORK "The sides did different work"
void print_replay_notes(FILE *out, enum markup markup,
			const struct comparison *cmp);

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

/* " (v6_12)", or "" if the item's engine goes without saying. */
const char *engine_suffix(const struct comparison *cmp,
			  const struct item *item);
/* "split (vma)" */
const char *item_name(const struct comparison *cmp, const struct item *item);

/* Each writes one document. Only a replay has more than one comparison. */
void comparisons_text(FILE *out, struct comparison *const all[], size_t count);
void comparisons_markdown(FILE *out, struct comparison *const all[],
			  size_t count);
void comparisons_csv(FILE *out, struct comparison *const all[], size_t count);
void comparisons_html(FILE *out, struct comparison *const all[], size_t count);

#endif
