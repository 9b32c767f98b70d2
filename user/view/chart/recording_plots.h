/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_CHART_RECORDING_PLOTS_H
#define VIEW_CHART_RECORDING_PLOTS_H

/* What a recording's bars and curves show. Each draws nothing if it has no data. */

#include "view/chart/plots.h"

/* The CPU time by activity. */
void plot_profile(struct canvas *canvas, const struct profile *profile);
/* The time in each path or, if the paths cannot be ranked by time, their events. */
void plot_paths(struct canvas *canvas, const struct recording *rec);
/* The histogram of one series. */
void plot_series(struct canvas *canvas, const struct recording *rec,
		 const struct series *series);
/* A group's mix of paths, percentiles and timeline, and each of its histograms. */
void plot_group(struct canvas *canvas, const struct recording *rec,
		const struct series_key *group);

#endif
