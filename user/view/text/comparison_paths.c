// SPDX-License-Identifier: GPL-2.0-only
/* The brief table of a replay on one source, where nothing can move: a row for each path. */
#include <stdlib.h>

#include "view/text/comparison.h"

static const enum metric columns[] = { METRIC_COUNT, METRIC_SHARE, METRIC_MEAN,
				       METRIC_TOTAL };

/* Adds its figures to @shown. */
static void print_item(struct table *table, const struct comparison *cmp,
		       const struct item *item, struct rows *shown)
{
	const char *cells[MAX_COLUMNS] = { item_name(cmp, item) };

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		struct row row = { item, columns[i],
				   .result = &item->results[columns[i]] };

		if (!row_is_listed(cmp, item, row.metric))
			continue;
		cells[i + 1] = row_value(cmp, &row, BASE);
		*APPEND(shown->all, shown->count) = row;
	}
	table_cells(table, cells);
}

void comparison_paths(FILE *out, enum markup markup,
		      const struct comparison *cmp)
{
	struct table table = { out, markup, { -24, 10, 7, 9, 11 }, 0 };
	const char *heading[MAX_COLUMNS] = { "path" }, *text;
	struct rows listed = rows_listed(cmp), shown = {};

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		heading[i + 1] = metrics[columns[i]].label;
	table_cells(&table, heading);
	for_each_item(cmp, item)
		if (row_is_listed(cmp, item, METRIC_COUNT))
			print_item(&table, cmp, item, &shown);
	table_end(&table);
	if (markup == MARKUP_MARKDOWN)
		fputc('\n', out);
	text = phrase(
		"Not shown: %zu more figures, such as percentiles and memory.",
		listed.count - shown.count);
	append_sentences(&text, rows_legend(cmp, &shown));
	print_paragraph(out, markup, "%s", text);
	free(listed.all);
	free(shown.all);
}
