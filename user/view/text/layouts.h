/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_LAYOUTS_H
#define VIEW_TEXT_LAYOUTS_H

/* A layout sweep, a row for each layout and one for them all. */

#include "analysis/sweep.h"
#include "view/table.h"

/* Which layouts stand out, and by which paths; or that none differs at all. */
const char *sweep_finding(const struct sweep *sweep, enum clock_kind clock);

/* Its cost by the sweep's metric, or its rate if the workload printed that. */
const char *layout_figure_text(const struct sweep *sweep, enum clock_kind clock,
			       const struct layout_figures *layout);

/* @new is NULL for a sweep on its own. */
void layouts_print(FILE *out, enum markup markup, enum clock_kind clock,
		   const struct sweep *base, const struct sweep *new);

#endif
