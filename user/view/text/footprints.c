// SPDX-License-Identifier: GPL-2.0-only
/* The memory that a recording's trees took. */

#include "view/text/report.h"
#include "view/words.h"

static void print_footprint(struct table *table,
			    const struct footprint *footprint)
{
	table_row(table, footprint->engine,
		  footprint->nodes_allocated ?
			  short_count_text(footprint->nodes_allocated, 15) :
			  "not counted",
		  short_count_text(footprint->live_nodes, 10),
		  short_count_text(footprint->live_bytes, 13),
		  share_text(footprint->leaf_slots_used, footprint->leaf_slots),
		  short_count_text(footprint->height, 6));
}

void footprints_print(FILE *out, enum markup markup,
		      const struct recording *rec)
{
	struct table table = { out, markup, { -18, 15, 10, 13, 9, 6 }, 0 };

	if (!rec->nr_footprints)
		return;
	print_gap(out, markup);
	if (markup != MARKUP_HTML)
		print_title(out, markup, FOOTPRINTS_TITLE);
	table_row(&table, "engine", "nodes allocated", "live nodes",
		  "live bytes", "leaf fill", "height");
	for_each_footprint(rec, footprint)
		print_footprint(&table, footprint);
	table_end(&table);
}
