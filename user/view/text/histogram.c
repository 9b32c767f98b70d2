// SPDX-License-Identifier: GPL-2.0-only
#include "view/text/histogram.h"
#include "view/words.h"

#define MAX_ROWS 10
#define BAR_WIDTH 36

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

void histogram_print(FILE *out, const struct hist *hist, const char *unit)
{
	static const char hashes[BAR_WIDTH + 1] =
		"####################################";
	struct bar bars[MAX_ROWS];
	size_t count = histogram_bars(hist, bars, MAX_ROWS);
	uint64_t tallest = 1;

	for (size_t i = 0; i < count; i++)
		tallest = MAX(tallest, bars[i].count);
	fprintf(out, "%29s %11s\n", phrase("raw %s", unit), "count");
	for_each_in(bar, bars, count) {
		int width =
			(int)((double)bar->count / (double)tallest * BAR_WIDTH +
			      0.5);

		if (bar->after_gap)
			fprintf(out, "%15s\n", ":");
		fprintf(out, "%13s - %13s %11s |%.*s\n",
			short_count_text(bar->low, 13),
			short_count_text(bar->high, 13),
			short_count_text(bar->count, 11), MAX(width, 1),
			width ? hashes : ".");
	}
}
