/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_ODD_LAYOUTS_H
#define ANALYSIS_ODD_LAYOUTS_H

/* Which of a sweep's layouts stand out from the usual one, and whether any differs at all. */

#include "analysis/sweep.h"

enum oddness {
	LAYOUT_USUAL,
	/* Its cost stands out, and its traced run took other paths: two runs agree. */
	LAYOUT_SLOW,
	LAYOUT_FAST,
	/* Only its cost stands out, as noise could make it. */
	LAYOUT_UNEXPLAINED,
};

/* The one of median cost; the first, if no cost is known. */
const struct layout_figures *usual_layout(const struct sweep *sweep);

enum oddness layout_oddness(const struct sweep *sweep,
			    const struct layout_figures *layout,
			    const struct layout_figures *usual);

/* Whether @layout takes @path much more often than @other does. */
bool layout_favours(const struct layout_figures *layout,
		    const struct layout_figures *other, int path);

/* Whether all the layouts took the same paths, apart from the padding's own stores. */
bool sweep_varied_nothing(const struct sweep *sweep);

#endif
