/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_COMPARISON_H
#define VIEW_TEXT_COMPARISON_H

#include "analysis/rows.h"
#include "view/table.h"
#include "view/words.h"

/* The first sentence: slower, faster, mixed, no change or cannot tell; by how much, and where. */
const char *comparison_verdict(const struct comparison *cmp);
/* The sentences that back it; "" for a replay on one source. */
const char *comparison_explanation(const struct comparison *cmp);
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
/* Parts of the note on how an allocator fared, by which a brief text knows it. */
#define SLOWEST_CALL " the slowest call took "
#define NO_FAILED_ALLOCATION "No allocation failed."

/* Adds the sides, the clock, the warnings and the caveats to @notes. */
void comparison_notes(const struct comparison *cmp, enum verbosity verbosity,
		      struct strlist *notes);
#define add_note(notes, ...) strlist_add(notes, phrase(__VA_ARGS__))
/* Parts of those: a replay's own, what the profiles rest on or lack, and the odd layouts. */
void note_replay(struct strlist *notes, const struct comparison *cmp,
		 enum verbosity verbosity);
void note_cpu_time(struct strlist *notes, const struct comparison *cmp,
		   enum verbosity verbosity);
void note_layouts(struct strlist *notes, const struct comparison *cmp);

/* The table of CPU time, if there is one. */
void cpu_table(FILE *out, enum markup markup, const struct comparison *cmp);
/* "the maple tree", or "node allocation" */
const char *cpu_part_name(const struct cpu_part *part);

/* The CPU time, the three parts of the stores' change, the sides and the warnings. */
void comparison_summary(FILE *out, enum markup markup,
			const struct comparison *cmp);
/* The full table, which ends with its legend. */
void comparison_table(FILE *out, enum markup markup,
		      const struct comparison *cmp);
void comparison_legend(FILE *out, enum markup markup,
		       const struct comparison *cmp);

#define MOST_BRIEF_ROWS 8
/* The brief table of what moved, and the count of the other rows. */
void comparison_moves(FILE *out, enum markup markup,
		      const struct comparison *cmp, size_t most_rows);
/* In its place, for a replay on one source. */
void comparison_paths(FILE *out, enum markup markup,
		      const struct comparison *cmp);

/* A side's figure, with its marks; and what the marks and terms of @rows mean, or "". */
const char *row_value(const struct comparison *cmp, const struct row *row,
		      enum side_name side);
const char *rows_legend(const struct comparison *cmp, const struct rows *rows);

bool comparison_has_layouts(const struct comparison *cmp);
/* What stands out in each side's sweep, and their table. */
void comparison_layouts(FILE *out, enum markup markup,
			const struct comparison *cmp);

/* " (v6_12)", or "" if the item's engine goes without saying. */
const char *engine_suffix(const struct comparison *cmp,
			  const struct item *item);
/* "split (vma)" */
const char *item_name(const struct comparison *cmp, const struct item *item);
/* "alloc_iova (rbtree)": a series' operation and tree. */
const char *item_group_name(const struct comparison *cmp,
			    const struct item *item);
/* "split (vma), net mean" */
const char *row_name(const struct comparison *cmp, const struct row *row);

/* Each writes one document. Only a replay has more than one comparison. */
void comparisons_print(FILE *out, enum markup markup, enum verbosity verbosity,
		       struct comparison *const all[], size_t count);
void comparisons_csv(FILE *out, struct comparison *const all[], size_t count);
void comparisons_html(FILE *out, struct comparison *const all[], size_t count);

#endif
