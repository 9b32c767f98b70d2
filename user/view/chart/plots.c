// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "view/chart/plots.h"

#define ROW_HEIGHT 20
#define LEAST_BAR_WIDTH 40
/* A quarter of an octave */
#define BUCKETS_PER_BIN 8
#define MOST_NINES 6
#define STEPS_PER_NINE 25.0

static const char *duration_label(const struct canvas *canvas)
{
	return phrase("raw %s", clock_quantity(canvas->clock));
}

/* With a margin. */
static double text_width(const char *text)
{
	return 16 + LETTER_WIDTH * (double)strlen(text);
}

void plot_bars(struct canvas *canvas, const char *title,
	       const struct bar_row *rows, size_t count)
{
	int bars = count && !isnan(rows->sizes[1]) ? 2 : 1,
	    pitch = bars == 2 ? 32 : ROW_HEIGHT;
	struct chart chart = chart_begin(canvas, CHART_WIDTH,
					 24 + 16 * bars + pitch * (int)count,
					 title);
	double least = 0, most = 1e-9, names = 0, values = 0, scale, zero;

	if (bars == 2) {
		chart_legend(&chart, 0, "base, above");
		chart_legend(&chart, 1, "new, below");
	}
	for (size_t i = 0; i < count * bars; i++) {
		least = fmin(least, rows[i / bars].sizes[i % bars]);
		most = fmax(most, rows[i / bars].sizes[i % bars]);
	}
	for_each_in(row, rows, count) {
		names = fmax(names, text_width(row->name));
		for (int bar = 0; bar < bars; bar++)
			values = fmax(values, text_width(row->values[bar]));
	}
	names = fmin(names, CHART_WIDTH - values - LEAST_BAR_WIDTH);
	scale = (CHART_WIDTH - names - values) / (most - least);
	zero = names - least * scale;
	for (size_t i = 0; i < count; i++) {
		double y = chart.top + (double)(pitch * i);

		chart_text(&chart, names - 6, y + 5 + 6 * bars, "end",
			   rows[i].name);
		for (int bar = 0; bar < bars; bar++) {
			double width = rows[i].sizes[bar] * scale;

			chart_box(&chart, bar, 1,
				  (double[]){ zero + fmin(width, 0),
					      y + 14 * bar,
					      width ? fmax(fabs(width), 1) : 0,
					      12 },
				  rows[i].name);
			chart_text(&chart, zero + fmax(width, 0) + 5,
				   y + 14 * bar + 11, "start",
				   rows[i].values[bar]);
		}
	}
	chart_end(&chart);
}

static int longest_first(const void *first, const void *second)
{
	const struct bar_row *a = first, *b = second;

	return COMPARE(fmax(b->sizes[0], b->sizes[1]),
		       fmax(a->sizes[0], a->sizes[1]));
}

void plot_longest_bars(struct canvas *canvas, const char *title,
		       struct bar_row *rows, size_t count, size_t most)
{
	SORT(rows, count, longest_first);
	if (count > most)
		title = phrase("%s: top %zu of %zu", title, most, count);
	if (count)
		plot_bars(canvas, title, rows, MIN(count, most));
}

static double bin_count(const struct hist *hist, unsigned int first)
{
	double count = 0;

	for (unsigned int i = first;
	     i < first + BUCKETS_PER_BIN && i < NR_BUCKETS; i++)
		count += (double)hist->buckets[i];
	return count;
}

/* Starts a chart with a legend, and finds the range of all the curves; false if none has any. */
static bool begin_curves(struct canvas *canvas, const char *title,
			 const struct curve *curves, size_t count,
			 struct chart *chart, struct axis *durations,
			 double *most_timed)
{
	*durations = (struct axis){ SCALE_DURATION, true, INFINITY, 0,
				    duration_label(canvas) };
	*most_timed = 0;
	for_each_in(curve, curves, count) {
		if (!curve->hist->timed)
			continue;
		durations->min =
			fmin(durations->min, fmax((double)curve->hist->min, 1));
		durations->max = fmax(durations->max, (double)curve->hist->max);
		*most_timed = fmax(*most_timed, (double)curve->hist->timed);
	}
	if (*most_timed == 0)
		return false;
	*chart = chart_begin(canvas, CHART_WIDTH, CHART_HEIGHT, title);
	for (size_t i = 0; i < count; i++)
		if (curves[i].hist->timed && curves[i].name)
			chart_legend(chart, (int)i, curves[i].name);
	return true;
}

void plot_distributions(struct canvas *canvas, const char *title,
			const struct curve *curves, size_t count)
{
	struct axis durations;
	struct chart chart;
	double most;

	if (!begin_curves(canvas, title, curves, count, &chart, &durations,
			  &most))
		return;
	chart_axes(&chart, durations,
		   (struct axis){ SCALE_COUNT, true, 0.5, most * 0.99,
				  "events" });
	for (size_t i = 0; i < count; i++) {
		const struct hist *hist = curves[i].hist;
		unsigned int bin = bucket_of(hist->min) / BUCKETS_PER_BIN *
				   BUCKETS_PER_BIN;
		double edge = (double)bucket_low(bin);

		if (!hist->timed)
			continue;
		chart_line_begin(&chart, (int)i, true);
		chart_point(&chart, edge, 0);
		for (; bin <= bucket_of(hist->max); bin += BUCKETS_PER_BIN) {
			chart_point(&chart, edge, bin_count(hist, bin));
			edge = (double)bucket_low(bin + BUCKETS_PER_BIN);
			chart_point(&chart, edge, bin_count(hist, bin));
		}
		chart_point(&chart, edge, 0);
		chart_line_end(&chart);
	}
	chart_end(&chart);
}

/* The x axis counts nines. A curve ends where its events run out: 1,000 reach 99.9%. */
static void draw_percentiles(struct chart *chart, const struct hist *hist)
{
	double last = fmin(log10((double)hist->timed), MOST_NINES);

	for (int step = 0; step <= STEPS_PER_NINE * last + 1; step++) {
		double nines = step / STEPS_PER_NINE;
		double percent = 100 - 100 * pow(10, -nines);

		chart_point(chart, nines,
			    (double)hist_percentile(hist, percent));
	}
}

void plot_percentiles(struct canvas *canvas, const char *title,
		      const struct curve *curves, size_t count)
{
	struct axis durations;
	struct chart chart;
	double most;

	if (!begin_curves(canvas, title, curves, count, &chart, &durations,
			  &most))
		return;
	chart_axes(&chart,
		   (struct axis){ SCALE_NINES, false, 0,
				  fmin(ceil(log10(most)), MOST_NINES),
				  "percentile" },
		   durations);
	for (size_t i = 0; i < count; i++) {
		if (!curves[i].hist->timed)
			continue;
		chart_line_begin(&chart, (int)i, false);
		draw_percentiles(&chart, curves[i].hist);
		chart_line_end(&chart);
	}
	chart_end(&chart);
}

static double heat_of(const struct recording *rec,
		      const struct series_key *group, size_t interval,
		      int octave)
{
	double count = 0;

	for_each_in_group(rec, group, series)
		count +=
			(double)timeline_gain(series, interval).octaves[octave];
	return count;
}

void plot_heat(struct canvas *canvas, const struct recording *rec,
	       const struct series_key *group)
{
	struct axis durations = { SCALE_DURATION, true, INFINITY, 0,
				  duration_label(canvas) };
	const uint64_t *ends = rec->timeline.ends_ns;
	size_t cells = rec->timeline.nr_intervals * NR_OCTAVES;
	double hottest = 0;
	struct chart chart;

	for (size_t cell = 0; cell < cells; cell++) {
		double heat = heat_of(rec, group, cell / NR_OCTAVES,
				      cell % NR_OCTAVES);

		hottest = fmax(hottest, heat);
		if (heat == 0)
			continue;
		durations.min =
			fmin(durations.min, exp2(cell % NR_OCTAVES) / 2);
		durations.max = fmax(durations.max, exp2(cell % NR_OCTAVES));
	}
	if (hottest == 0)
		return;
	chart = chart_begin(
		canvas, CHART_WIDTH, CHART_HEIGHT,
		phrase("Over time; the strongest cell is %s timed events",
		       short_count_text((uint64_t)hottest, 9)));
	chart_axes(&chart,
		   (struct axis){ SCALE_DURATION, false, 0,
				  (double)rec->duration_ns,
				  "time since the start" },
		   durations);
	for (size_t cell = 0; cell < cells; cell++) {
		size_t interval = cell / NR_OCTAVES;
		double heat = heat_of(rec, group, interval, cell % NR_OCTAVES),
		       high = exp2(cell % NR_OCTAVES);
		double x = chart_x(&chart,
				   interval ? (double)ends[interval - 1] : 0),
		       y = chart_y(&chart, high);
		double right = chart_x(&chart, (double)ends[interval]);
		double box[4] = { x, y, fmax(right - x, 1),
				  chart_y(&chart, high / 2) - y };

		if (heat > 0)
			chart_box(&chart, 0,
				  0.2 + 0.8 * log(heat) / log(hottest + 1), box,
				  count_text((uint64_t)heat));
	}
	chart_end(&chart);
}

void plot_layouts(struct canvas *canvas, const struct sweep *base,
		  const struct sweep *new)
{
	const struct sweep *sides[] = { base, new };
	struct chart chart = chart_begin(canvas, CHART_WIDTH, CHART_HEIGHT,
					 "Cost by layout");
	double most = 0, last = 0;

	for (int side = 0; side < 2; side++) {
		chart_legend(&chart, side, side ? "new" : "base");
		for (size_t i = 0; i < sides[side]->count; i++) {
			most = fmax(most,
				    layout_cost(sides[side],
						&sides[side]->layouts[i]));
			last = fmax(last,
				    (double)sides[side]->layouts[i].padding);
		}
	}
	chart_axes(&chart,
		   (struct axis){ SCALE_NUMBER, false, 0, last,
				  "padding VMAs" },
		   (struct axis){ SCALE_DURATION, false, 0, most * 1.05,
				  phrase("cost (%s clock)",
					 clock_names[canvas->clock]) });
	for (int side = 0; side < 2; side++) {
		chart_line_begin(&chart, side, false);
		for (size_t i = 0; i < sides[side]->count; i++) {
			const struct layout_figures *layout =
				&sides[side]->layouts[i];

			/* A layout whose cost is not known has no point, rather than one at 0. */
			if (!isnan(layout_cost(sides[side], layout)))
				chart_point(&chart, (double)layout->padding,
					    layout_cost(sides[side], layout));
		}
		chart_line_end(&chart);
	}
	chart_end(&chart);
}
