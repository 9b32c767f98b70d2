// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "view/text/layouts.h"
#include "view/words.h"

/* The commonest paths, largest first, as in "node 66 slot 33". */
static struct word mix_of(const struct layout *layout)
{
	static const char *const brief[NR_STORE_PATHS] = {
		"fit",	 "app",	 "slot", "node", "split",
		"rebal", "span", "root", "new",	 "?"
	};
	struct word mix = {};
	double total = 0;
	unsigned int shown = 0;

	for (int path = 0; layout && path < NR_STORE_PATHS; path++)
		total += layout->paths[path];
	for (int rank = 0; rank < 3 && total > 0; rank++) {
		int best = -1;

		for (int path = 0; path < NR_STORE_PATHS; path++)
			if (!(shown >> path & 1) &&
			    (best < 0 ||
			     layout->paths[path] > layout->paths[best]))
				best = path;
		shown |= 1U << best;
		if (layout->paths[best] >= total / 20)
			mix = word_format("%s%s%s%.0f", mix.text,
					  rank ? " " : "", brief[best],
					  100 * layout->paths[best] / total);
	}
	return total > 0 && layout->has_loss ? word_format("~%s", mix.text) :
					       mix;
}

double layout_cost(const struct layout *layout)
{
	return !layout		      ? NAN :
	       isnan(layout->cost_ns) ? layout->store_ns :
					layout->cost_ns;
}

static void print_row(struct table *table, enum clock_kind clock,
		      const struct layout *base, const struct layout *new,
		      bool paired)
{
	struct word name =
		base->padding < 0 ?
			word_format("mean") :
			word_format("%lld", (long long)base->padding);

	if (paired)
		table_row(
			table, name.text,
			word_duration(clock, layout_cost(base)).text,
			word_duration(clock, layout_cost(new)).text,
			word_change(100 *
				    (layout_cost(new) / layout_cost(base) - 1))
				.text,
			mix_of(base).text, mix_of(new).text);
	else
		table_row(table, name.text,
			  word_duration(clock, base->cost_ns).text,
			  word_at_least(word_duration(clock, base->store_ns),
					base->lower_bound &&
						!isnan(base->store_ns))
				  .text,
			  mix_of(base).text);
}

void layouts_print(FILE *out, enum markup markup, enum clock_kind clock,
		   const struct sweep *base, const struct sweep *new)
{
	struct table table = { out, markup, { 4, 6, 6, 7, -22, -22 }, 0 };
	struct layout means[2] = { sweep_mean(base),
				   new ? sweep_mean(new) : (struct layout){} };

	markup_paragraph(
		out, markup, false,
		"By padding VMAs: %s, and the mix of stores to address spaces in percent (%s clock).",
		!new ? "the untraced cost of an operation (or of the run), the total store time" :
		isnan(means[0].cost_ns) ?
		       "the total store time" :
		       "the untraced cost of an operation (or of the run)",
		clock_names[clock]);
	if ((!new || isnan(means[0].cost_ns)) &&
	    (means[0].lower_bound || means[1].lower_bound))
		markup_paragraph(
			out, markup, false,
			"The store time leaves out stores that were lost or not timed, and is not given where they are over 1%%.");
	if (means[0].has_loss || means[1].has_loss)
		markup_paragraph(out, markup, false,
				 "A mix with ~ lacks stores that were lost.");
	fputc('\n', out);
	if (new) {
		table_row(&table, "pad", "base", "new", "change", "base mix",
			  "new mix");
	} else {
		memcpy(table.widths, (int[]){ 4, 8, 8, -22, 0 },
		       5 * sizeof(int));
		table_row(&table, "pad", "cost", "stores", "mix");
	}
	for (size_t i = 0; i < base->count; i++)
		print_row(&table, clock, &base->layouts[i],
			  new ? sweep_find(new, base->layouts[i].padding) :
				NULL,
			  new);
	print_row(&table, clock, &means[0], &means[1], new);
	table_end(&table);
}
