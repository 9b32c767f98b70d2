// SPDX-License-Identifier: GPL-2.0-only
/* Folded stacks, for flamegraph.pl. The weights of a series add up to its total. */

#include <inttypes.h>

#include "view/export/exports.h"
#include "view/words.h"

static void print_frame(FILE *out, const char *name)
{
	for (; *name; name++)
		fputc(*name == ';' ? ':' : *name, out);
}

static void print_line(FILE *out, const struct series *series,
		       const struct call_stack *stack, uint64_t weight)
{
	if (!weight)
		return;
	for (size_t i = stack ? stack->depth : 0; i--;) {
		print_frame(out, stack->frames[i].function);
		fputs(stack->frames[i].inlined ? "_[i];" : ";", out);
	}
	fputs(stack ? "" : "[no stack];", out);
	print_frame(out, series->function);
	fprintf(out, ";%s %" PRIu64 "\n", series_name(&series->key), weight);
}

static void print_all(FILE *out, const struct recording *rec, bool by_count)
{
	recording_for_each_series(rec, series) {
		uint64_t rest = by_count ? series->count : series->hist.sum;

		for_each_in(culprit, rec->details.culprits,
			    rec->details.nr_culprits) {
			uint64_t weight = by_count ? culprit->spent.count :
						     culprit->spent.sum_ns;

			if (culprit->comm ||
			    !series_key_equal(&culprit->key, &series->key))
				continue;
			print_line(out, series, &culprit->stack, weight);
			rest -= MIN(weight, rest);
		}
		print_line(out, series, NULL, rest);
	}
}

void folded_export(FILE *out, const struct recording *rec)
{
	print_all(out, rec, false);
}

void folded_counts_export(FILE *out, const struct recording *rec)
{
	print_all(out, rec, true);
}
