// SPDX-License-Identifier: GPL-2.0-only
#include "view/text/histogram.h"
#include "view/words.h"

#define MAX_ROWS 10
#define BAR_WIDTH 36
#define TAIL_PERCENTILE 99

/* Returns 0 if that takes too many bars. */
static size_t join(const struct hist *hist, unsigned int step, struct bar *bars,
		   size_t most)
{
	bool gap = false;
	size_t count = 0;

	for (unsigned int first = 0; first < NR_BUCKETS; first += step) {
		unsigned int last = MIN(first + step, NR_BUCKETS) - 1;
		struct bar bar = { bucket_low(first), bucket_high(last), 0,
				   gap && count };

		for (unsigned int i = first; i <= last; i++)
			bar.count += hist->buckets[i];
		gap = !bar.count;
		if (gap)
			continue;
		if (count == most)
			return 0;
		if (bar.high == UINT64_MAX)
			bar.high = hist->max;
		bars[count++] = bar;
	}
	return count;
}

size_t histogram_bars(const struct hist *hist, struct bar *bars, size_t most)
{
	size_t count = 0;

	for (unsigned int step = 1; hist->timed && !count; step *= 2)
		count = join(hist, step, bars, most);
	return count;
}

static void print_bars(FILE *out, const struct bar *bars, size_t count,
		       bool marks_gaps)
{
	static const char hashes[BAR_WIDTH + 1] =
		"####################################";
	uint64_t tallest = 1;

	for_each_in(bar, bars, count)
		tallest = MAX(tallest, bar->count);
	for_each_in(bar, bars, count) {
		int width =
			(int)((double)bar->count / (double)tallest * BAR_WIDTH +
			      0.5);

		if (bar->after_gap && marks_gaps)
			fprintf(out, "%15s\n", ":");
		fprintf(out, "%13s - %13s %11s |%.*s\n",
			short_count_text(bar->low, 13),
			short_count_text(bar->high, 13),
			short_count_text(bar->count, 11), MAX(width, 1),
			width ? hashes : ".");
	}
}

void histogram_print(FILE *out, const struct hist *hist, const char *unit)
{
	struct bar bars[MAX_ROWS];

	fprintf(out, "%29s %11s\n", phrase("raw %s", unit), "count");
	print_bars(out, bars, histogram_bars(hist, bars, MAX_ROWS), true);
}

/* One bar for all that last longer than @ns. */
static struct bar bar_above(const struct hist *hist, uint64_t ns)
{
	struct bar bar = { .high = hist->max };

	for (unsigned int i = NR_BUCKETS; i-- && bucket_low(i) > ns;) {
		if (hist->buckets[i])
			bar.low = bucket_low(i);
		bar.count += hist->buckets[i];
	}
	return bar;
}

void histogram_print_within(FILE *out, const struct hist *hist, size_t lines,
			    bool joins_slowest)
{
	struct bar bars[MAX_ROWS], tail = {};
	struct hist body = *hist;
	size_t count;

	if (joins_slowest)
		tail = bar_above(hist, hist_percentile(hist, TAIL_PERCENTILE));
	for (unsigned int i = bucket_of(tail.low); tail.count && i < NR_BUCKETS;
	     i++)
		body.buckets[i] = 0;
	count = histogram_bars(&body, bars,
			       MIN(lines, MAX_ROWS) - !!tail.count);
	/* Bars have round edges, so the last may reach into the tail. */
	if (tail.count && count) {
		bars[count - 1].high = MIN(bars[count - 1].high, tail.low - 1);
		bars[count++] = tail;
	}
	print_bars(out, bars, count, false);
}
