// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "view/chart/chart.h"
#include "view/table.h"

/* Okabe and Ito's colours, which need no telling of red from green. */
static const struct {
	const char *colour, *dashes;
} pens[NR_PENS] = {
	{ "#2f86c4", "none" },	      { "#e08a00", "6 3" },
	{ "#009e73", "2 2" },	      { "#cc79a7", "9 3 2 3" },
	{ "#888888", "none" },	      { "#d55e00", "12 4" },
	{ "#56b4e9", "4 4" },	      { "#b0a000", "1 4" },
	{ "#8a6fd0", "6 2 2 2 2 2" },
};

static const char style[] =
	"<style>.chart{font:12px sans-serif;fill:#1b1f24}.chart .back{fill:#fff}"
	".chart .grid{stroke:#d8dce1}.chart .title{font-weight:bold}"
	"@media(prefers-color-scheme:dark){.chart{fill:#e3e7ec}.chart .back{fill:#171b21}"
	".chart .grid{stroke:#39414b}}</style>";

struct chart chart_begin(struct canvas *canvas, int width, int height,
			 const char *title)
{
	struct chart chart = { canvas,	       canvas->out,
			       width,	       height,
			       .left = 54,     .right = width - 32,
			       .top = 32,      .bottom = height - 38,
			       .legend_x = 10, .legend_y = 34 };

	if (canvas->x + width > 2 * CHART_WIDTH) {
		canvas->x = 0;
		canvas->y = canvas->bottom;
	}
	if (canvas->sheet)
		fprintf(chart.out, "<svg x=\"%d\" y=\"%d\" ", canvas->x,
			canvas->y);
	else
		fprintf(chart.out,
			"<figure%s><svg xmlns=\"http://www.w3.org/2000/svg\" ",
			width > CHART_WIDTH ? " class=\"wide\"" : "");
	canvas->x += width;
	canvas->bottom = MAX(canvas->bottom, canvas->y + height);
	fprintf(chart.out,
		"class=\"chart\" role=\"img\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" aria-label=\"",
		width, height, width, height);
	markup_text(chart.out, MARKUP_HTML, title);
	fprintf(chart.out,
		"\">%s<rect class=\"back\" width=\"%d\" height=\"%d\"/><text class=\"title\" x=\"10\" y=\"18\">",
		style, width, height);
	markup_text(chart.out, MARKUP_HTML, title);
	fputs("</text>\n", chart.out);
	return chart;
}

void chart_end(struct chart *chart)
{
	fputs(chart->canvas->sheet ?
		      "</svg>\n" :
		      "</svg><button>Save as SVG</button></figure>\n",
	      chart->out);
}

void chart_text(struct chart *chart, double x, double y, const char *anchor,
		const char *text)
{
	fprintf(chart->out,
		"<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\" pointer-events=\"none\">",
		x, y, anchor);
	markup_text(chart->out, MARKUP_HTML, text);
	fputs("</text>", chart->out);
}

void chart_box(struct chart *chart, int pen, double opacity,
	       const double box[4], const char *tip)
{
	fprintf(chart->out,
		"<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\" opacity=\"%.2f\"><title>",
		box[0], box[1], fmax(box[2], 0), fmax(box[3], 0),
		pens[pen % NR_PENS].colour, opacity);
	markup_text(chart->out, MARKUP_HTML, tip);
	fputs("</title></rect>\n", chart->out);
}

void chart_line_begin(struct chart *chart, int pen, bool filled)
{
	pen %= NR_PENS;
	fprintf(chart->out,
		"<polyline stroke=\"%s\" stroke-width=\"1.8\" stroke-dasharray=\"%s\" fill=\"%s\" fill-opacity=\".2\" points=\"",
		pens[pen].colour, pens[pen].dashes,
		filled ? pens[pen].colour : "none");
}

void chart_point(struct chart *chart, double x, double y)
{
	if (!isnan(y))
		fprintf(chart->out, "%.1f,%.1f ", chart_x(chart, x),
			chart_y(chart, y));
}

void chart_line_end(struct chart *chart)
{
	fputs("\"/>\n", chart->out);
}

void chart_legend(struct chart *chart, int pen, const char *name)
{
	int width = 36 + (int)(LETTER_WIDTH * (double)strlen(name));

	if (chart->legend_x + width > chart->width) {
		chart->legend_x = 10;
		chart->legend_y += 15;
	}
	chart_line_begin(chart, pen, false);
	fprintf(chart->out, "%d,%d %d,%d", chart->legend_x, chart->legend_y - 4,
		chart->legend_x + 22, chart->legend_y - 4);
	chart_line_end(chart);
	chart_text(chart, chart->legend_x + 26, chart->legend_y, "start", name);
	chart->legend_x += width;
	chart->top = chart->legend_y + 14;
}

static double fraction(const struct axis *axis, double value)
{
	value = fmin(fmax(value, axis->min), axis->max);
	return axis->log ? log(value / axis->min) / log(axis->max / axis->min) :
			   (value - axis->min) / (axis->max - axis->min);
}

double chart_x(const struct chart *chart, double value)
{
	return chart->left +
	       fraction(&chart->x, value) * (chart->right - chart->left);
}

double chart_y(const struct chart *chart, double value)
{
	return chart->bottom -
	       fraction(&chart->y, value) * (chart->bottom - chart->top);
}

static const char *tick_label(const struct chart *chart, enum scale scale,
			      double value)
{
	static const char *const multiples[] = { "", "k", "M", "G", "T" };
	static const char *const times[] = { "ns", "us", "ms", "s", "ks" };
	bool is_time = scale == SCALE_DURATION &&
		       chart->canvas->clock != CLOCK_KIND_INSTRUCTIONS;
	int unit = 0;

	if (scale == SCALE_NINES)
		return phrase("%.*f%%", (int)fmax(value - 2, 0),
			      100 - 100 * pow(10, -value));
	for (; value >= 999.5 && unit < 4; unit++)
		value /= 1000;
	return phrase("%.4g%s", value, is_time ? times[unit] : multiples[unit]);
}

/* Widens the axis to round numbers, and returns the step: a factor if it is logarithmic. */
static double round_axis(struct axis *axis)
{
	double span, step;

	if (axis->log) {
		axis->min = fmax(axis->min, 0.5);
		axis->min = axis->min < 1 ? axis->min :
					    pow(10, floor(log10(axis->min)));
		axis->max =
			pow(10, floor(log10(fmax(axis->max, axis->min))) + 1);
		return pow(10, ceil(log10(axis->max / axis->min) / 6));
	}
	axis->max = fmax(axis->max, axis->min + 1);
	span = axis->max - axis->min;
	step = pow(10, floor(log10(span)));
	if (axis->scale == SCALE_NINES)
		return ceil(axis->max / 5);
	if (span / step < 2)
		step /= 5;
	else if (span / step < 3)
		step /= 2;
	return span / step > 6 ? 2 * step : fmax(step, 1);
}

static void draw_axis(struct chart *chart, struct axis *axis)
{
	double step = round_axis(axis);

	for (int i = 0;; i++) {
		double value = axis->log ? fmax(axis->min, 1) * pow(step, i) :
					   axis->min + i * step;
		const char *label = tick_label(chart, axis->scale, value);

		if (!(value <= axis->max * 1.0001))
			break;
		if (axis == &chart->x) {
			fprintf(chart->out,
				"<path class=\"grid\" d=\"M%.1f %.0fV%.0f\"/>",
				chart_x(chart, value), chart->top,
				chart->bottom);
			chart_text(chart, chart_x(chart, value),
				   chart->bottom + 15, "middle", label);
		} else {
			fprintf(chart->out,
				"<path class=\"grid\" d=\"M%.0f %.1fH%.0f\"/>",
				chart->left, chart_y(chart, value),
				chart->right);
			chart_text(chart, chart->left - 5,
				   chart_y(chart, value) + 4, "end", label);
		}
	}
}

void chart_axes(struct chart *chart, struct axis x, struct axis y)
{
	chart->x = x;
	chart->y = y;
	draw_axis(chart, &chart->x);
	draw_axis(chart, &chart->y);
	chart_text(chart, chart->width / 2.0, chart->height - 6, "middle",
		   phrase("%s against %s", y.label, x.label));
}
