// SPDX-License-Identifier: GPL-2.0-only
/* What stands between a comparison's first sentence and its table. */

#include "analysis/doubt.h"
#include "analysis/explanation.h"
#include "view/text/comparison.h"

static void print_parts(FILE *out, enum markup markup,
			const struct comparison *cmp,
			const struct explanation *why)
{
	struct table table = { out, markup, { -22, 8, -38 }, 0 };
	const char *const names[NR_PARTS] = {
		[PART_VOLUME] =
			phrase("number of %s", why->total->sum_of->events),
		[PART_MIX] = "mix of paths",
		[PART_SPEED] = "speed of paths",
	};

	/* Under the table of CPU time, it must say which total it splits. */
	table_row(&table,
		  cpu_is_compared(cmp) ? phrase("total %s time",
						why->total->sum_of->adjective) :
					 "part of the change",
		  "of total", "mostly");
	for (enum part part = 0; part < NR_PARTS; part++) {
		const struct item *item = why->blamed[part];
		const char *blamed = if_unresolved(
			item_name(cmp, item),
			part == PART_SPEED &&
				both_are_unresolved(item, METRIC_MEAN));

		/* For equal work in stores, their number is the same by definition. */
		if (part == PART_VOLUME && cmp->work.unit == PER_STORE &&
		    part_is_negligible(why, part))
			continue;
		table_row(&table, names[part], change_text(why->parts[part]),
			  part_is_negligible(why, part) ? "" : blamed);
	}
	table_end(&table);
	fputc('\n', out);
}

void comparison_summary(FILE *out, enum markup markup,
			const struct comparison *cmp)
{
	AUTO_FREE struct strlist notes = {};
	struct explanation why;

	cpu_table(out, markup, cmp);
	if (!cmp->is_one_sided && explain(cmp, &why))
		print_parts(out, markup, cmp, &why);
	comparison_notes(cmp, VERBOSITY_FULL, &notes);
	for_each_in(note, notes.items, notes.count)
		print_note(out, markup, "%s", *note);
}
