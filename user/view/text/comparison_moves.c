// SPDX-License-Identifier: GPL-2.0-only
/* The table of a brief comparison, and the line that counts what it leaves out. */
#include <stdlib.h>
#include <string.h>

#include "analysis/moves.h"
#include "view/text/comparison.h"
#include "view/text/verdicts.h"

#define LEAST_NAME_WIDTH 24
/* A longer name gets a line of its own. */
#define MOST_NAME_WIDTH 40

static int name_width(const struct comparison *cmp, const struct rows *rows)
{
	size_t width = LEAST_NAME_WIDTH;

	for_each_row(rows, row)
		width = MAX(width, strlen(row_name(cmp, row)));
	return (int)MIN(width, MOST_NAME_WIDTH);
}

static void print_row(struct table *table, const struct comparison *cmp,
		      const struct row *row)
{
	const char *name = row_name(cmp, row);

	if (table->markup == MARKUP_MAIL && strlen(name) > MOST_NAME_WIDTH) {
		table_section(table, name);
		name = "";
	}
	table_row(table, name, row_value(cmp, row, BASE),
		  row_value(cmp, row, NEW), change_text(row->result->change),
		  surely_moved(row->result) ? "" : verdict_text(row->result));
}

static void print_table(FILE *out, enum markup markup,
			const struct comparison *cmp, const struct rows *rows)
{
	struct table table = {
		out, markup, { -name_width(cmp, rows), 10, 10, 7 }, 0
	};

	/* Only the row that stopped --fail-above can be in doubt, and that is the first. */
	if (!surely_moved(rows->all->result))
		table.widths[4] = -1;
	table_row(&table, "what moved", "base", "new", "change");
	for_each_row(rows, row)
		print_row(&table, cmp, row);
	table_end(&table);
	if (markup == MARKUP_MARKDOWN)
		fputc('\n', out);
}

static const char *hidden_text(const struct moves *moves)
{
	static const char *const states[NR_ROW_STATES] = {
		[ROW_MOVED] = "more that moved",
		[ROW_TOO_FEW_RUNS] = "with too few runs to tell",
		[ROW_TOO_NOISY] = "too noisy to tell",
		[ROW_UNSURE] = "unsure",
		[ROW_UNCHANGED] = "unchanged",
		[ROW_NOT_COMPARED] = "not compared",
	};
	const char *list = "";

	for (enum row_state state = 0; state < NR_ROW_STATES; state++)
		if (moves->hidden[state])
			phrase_append(&list, ", ",
				      phrase("%zu %s", moves->hidden[state],
					     states[state]));
	return list;
}

void comparison_moves(FILE *out, enum markup markup,
		      const struct comparison *cmp, size_t most_rows)
{
	struct moves moves = moves_choose(cmp, most_rows);
	const char *hidden = hidden_text(&moves), *text = "";

	if (moves.shown.count)
		print_table(out, markup, cmp, &moves.shown);
	else
		append_sentences(&text, "No figure surely moved.");
	if (*hidden)
		append_sentences(&text, phrase("Not shown: %s.", hidden));
	append_sentences(&text, rows_legend(cmp, &moves.shown));
	if (*text)
		print_paragraph(out, markup, "%s", text);
	free(moves.shown.all);
}
