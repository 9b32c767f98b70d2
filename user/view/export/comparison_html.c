// SPDX-License-Identifier: GPL-2.0-only
/* A comparison as a page. A replay may put several on one. */

#include <string.h>

#include "analysis/replays.h"
#include "view/chart/comparison_plots.h"
#include "view/export/exports.h"
#include "view/export/page.h"
#include "view/text/comparison.h"

/* One of the page's comparisons. */
struct numbered {
	const struct comparison *cmp;
	const char *number; /* "2. ", or "" if it is the only one */
};

static struct canvas canvas_of(const struct page *page,
			       const struct comparison *cmp)
{
	return (struct canvas){ .out = page->out,
				.clock = cmp->sides[BASE].clock };
}

static bool has_loss(const struct comparison *cmp)
{
	for (int side = 0; side < NR_SIDES; side++) {
		if (cmp->sides[side].lost)
			return true;
		for_each_item(cmp, item)
			if (item->sides[side].lost_ratio > 0)
				return true;
	}
	return false;
}

/* The notes of a brief comparison that are warnings, or those that are not. */
static void print_notes(struct page *page, const struct comparison *cmp,
			bool warnings)
{
	AUTO_FREE struct strlist notes = {};

	comparison_notes(cmp, VERBOSITY_BRIEF, &notes);
	for_each_in(note, notes.items, notes.count)
		if (!!strstr(*note, WARNING_PREFIX) == warnings)
			print_note(page->out, MARKUP_HTML, "%s", *note);
}

static void print_verdict(struct page *page, struct numbered which)
{
	const struct comparison *cmp = which.cmp;
	struct canvas canvas = canvas_of(page, cmp);
	enum clock_kind clock = canvas.clock;

	page_finding(page,
		     phrase("%s%s", which.number, comparison_verdict(cmp)));
	page_subject(
		page,
		cmp->same_clock ?
			phrase("The clock is %s: %s.", clock_names[clock],
			       clock_meanings[clock]) :
			"The sides have different clocks, so durations are not compared.");
	print_notes(page, cmp, true);
	plot_cpu_time(&canvas, cmp);
	if (!plot_path_times(&canvas, cmp))
		plot_mix(&canvas, cmp);
}

static void print_moves(struct page *page, struct numbered which)
{
	const struct comparison *cmp = which.cmp;

	page_section(page, FOLD_OPEN,
		     phrase("%s%s", which.number,
			    cmp->is_one_sided ? "The paths" : "What moved"));
	if (*comparison_explanation(cmp))
		print_paragraph(page->out, MARKUP_HTML, "%s",
				comparison_explanation(cmp));
	if (cmp->is_one_sided)
		comparison_paths(page->out, MARKUP_HTML, cmp);
	else
		comparison_moves(page->out, MARKUP_HTML, cmp, MOST_BRIEF_ROWS);
	print_notes(page, cmp, false);
}

static struct canvas folded_section(struct page *page, struct numbered which,
				    const char *title)
{
	page_section(page, FOLD_CLOSED, phrase("%s%s", which.number, title));
	return canvas_of(page, which.cmp);
}

static void print_details(struct page *page, struct numbered which)
{
	const struct comparison *cmp = which.cmp;
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];
	struct canvas canvas;

	canvas =
		folded_section(page, which, "The breakdown, and all the notes");
	if (!cmp->is_one_sided)
		plot_explanation(&canvas, cmp);
	plot_mix(&canvas, cmp);
	comparison_summary(page->out, MARKUP_HTML, cmp);
	if (!has_loss(cmp) && !side_is_replayed(base))
		print_note(page->out, MARKUP_HTML, "No events were lost.");
	if (cmp->same_clock) {
		canvas = folded_section(page, which,
					"Latency histograms, over all runs");
		plot_overlays(&canvas, cmp);
	}
	if (comparison_has_layouts(cmp)) {
		canvas = folded_section(page, which, "Layouts");
		plot_layouts(&canvas, &base->sweep, &new->sweep);
		comparison_layouts(page->out, MARKUP_HTML, cmp);
	}
	folded_section(page, which, "Every figure");
	comparison_table(page->out, MARKUP_HTML, cmp);
}

static struct numbered number_one(struct comparison *const all[], size_t count,
				  size_t index)
{
	return (struct numbered){ all[index],
				  count > 1 ? phrase("%zu. ", index + 1) : "" };
}

void comparisons_html(FILE *out, struct comparison *const all[], size_t count)
{
	struct page page;

	page_begin(&page, out, "comparison");
	for (size_t i = 0; i < count; i++)
		print_verdict(&page, number_one(all, count, i));
	for (size_t i = 0; i < count; i++) {
		print_moves(&page, number_one(all, count, i));
		print_details(&page, number_one(all, count, i));
	}
	page_end(&page);
}
