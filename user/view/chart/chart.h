/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_CHART_CHART_H
#define VIEW_CHART_CHART_H

/* Draws SVG charts, each of which can also stand alone as a file. */

#include <stdio.h>

#include "model/clock.h"
#include "view/words.h"

#define CHART_WIDTH 400
#define CHART_HEIGHT 240
#define NR_PENS 9
#define LETTER_WIDTH 6.6 /* on average, in pixels */

/* Where charts go: into an HTML page, or side by side in one SVG file. */
struct canvas {
	FILE *out;
	enum clock_kind clock;
	bool sheet;
	int x, y, bottom; /* of the next chart on a sheet */
};

enum scale {
	SCALE_NUMBER,
	SCALE_COUNT,
	SCALE_DURATION,
	SCALE_NINES, /* percentiles: 1 is 90%, 2 is 99%, and so on */
};

struct axis {
	enum scale scale;
	bool log;
	double min, max;
	const char *label;
};

struct chart {
	struct canvas *canvas;
	FILE *out;
	int width, height;
	struct axis x, y;
	double left, right, top, bottom; /* of the plot, in pixels */
	int legend_x, legend_y;
};

struct chart chart_begin(struct canvas *canvas, int width, int height,
			 const char *title);
void chart_end(struct chart *chart);

/* First the legend, then the axes, then the data. */
void chart_legend(struct chart *chart, int pen, const char *name);
void chart_axes(struct chart *chart, struct axis x, struct axis y);
double chart_x(const struct chart *chart, double value);
double chart_y(const struct chart *chart, double value);

/* Pens differ in their dashes as well as their colour. */
void chart_line_begin(struct chart *chart, int pen, bool filled);
void chart_point(struct chart *chart, double x, double y);
void chart_line_end(struct chart *chart);

/* These take pixels. @anchor is start, middle or end. */
void chart_text(struct chart *chart, double x, double y, const char *anchor,
		const char *text);
void chart_box(struct chart *chart, int pen, double opacity,
	       const double box[4], const char *tip);

#endif
