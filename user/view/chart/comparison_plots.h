/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_CHART_COMPARISON_PLOTS_H
#define VIEW_CHART_COMPARISON_PLOTS_H

/* What a comparison's bars and curves show. Each draws nothing if it has no data. */

#include "analysis/comparison.h"
#include "view/chart/plots.h"

/* Each side's CPU time, by activity. */
void plot_cpu_time(struct canvas *canvas, const struct comparison *cmp);
/* Each side's time in its costliest paths. False if the paths' times are not known. */
bool plot_path_times(struct canvas *canvas, const struct comparison *cmp);
/* Each side's events, by path. */
void plot_mix(struct canvas *canvas, const struct comparison *cmp);
/* How much of the change is in the number of events, their paths, and their speed. */
void plot_explanation(struct canvas *canvas, const struct comparison *cmp);
/* The two sides' histograms and percentiles, for each path. */
void plot_overlays(struct canvas *canvas, const struct comparison *cmp);

#endif
