// SPDX-License-Identifier: GPL-2.0-only
/* A recording's charts as one SVG file. */

#include <stdlib.h>

#include "base/text.h"
#include "view/chart/recording_plots.h"
#include "view/export/exports.h"

void svg_export(FILE *out, const struct recording *rec)
{
	char *body;
	struct canvas canvas = { .out = text_stream(&body),
				 .clock = rec->clock,
				 .sheet = true };

	plot_profile(&canvas, &rec->profile);
	recording_for_each_series(rec, series)
		if (recording_leads_group(rec, series))
			plot_group(&canvas, rec, &series->key);
	plot_flames(&canvas, rec);
	fclose(canvas.out);
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"chart\" width=\"%d\" height=\"%d\">\n"
		"<rect class=\"back\" width=\"100%%\" height=\"100%%\"/>\n%s</svg>\n",
		2 * CHART_WIDTH, canvas.bottom, body);
	free(body);
}
