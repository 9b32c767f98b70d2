// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "view/words.h"

const char *const clock_meanings[NR_CLOCK_KINDS] = {
	[CLOCK_KIND_NATIVE] = "durations are hardware time",
	[CLOCK_KIND_EMULATED] = "durations are QEMU's, not hardware time",
	[CLOCK_KIND_INSTRUCTIONS] =
		"durations are instruction counts, not time",
};

const char *clock_unit(enum clock_kind clock)
{
	return clock == CLOCK_KIND_INSTRUCTIONS ? "instructions" : "ns";
}

struct word word_format(const char *fmt, ...)
{
	struct word word;
	va_list args;

	va_start(args, fmt);
	vsnprintf(word.text, sizeof(word.text), fmt, args);
	va_end(args);
	return word;
}

static struct word scaled(double value, const char *const units[])
{
	if (fabs(value) < 999.5)
		return word_format("%.0f%s", value, *units);
	for (; fabs(value) >= 999.5 && units[1]; units++)
		value /= 1000;
	return word_format("%.*f%s",
			   (fabs(value) < 9.995) + (fabs(value) < 99.95), value,
			   *units);
}

static const char *const multiples[] = {
	"", "k", "M", "G", "T", "P", "E", NULL
};

struct word word_duration(enum clock_kind clock, double ns)
{
	static const char *const times[] = { "ns", "us", "ms", "s", NULL };

	if (isnan(ns))
		return word_format("-");
	if (clock != CLOCK_KIND_INSTRUCTIONS)
		return scaled(ns, times);
	return fabs(ns) < 99999.5 ? word_format("%.0f", ns) :
				    scaled(ns, multiples);
}

struct word word_count(uint64_t count, int width)
{
	struct word word = {};
	char digits[24], *end = word.text;
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*end++ = ',';
		*end++ = digits[i];
	}
	return !width || end - word.text <= width ?
		       word :
		       scaled((double)count, multiples);
}

struct word word_share(uint64_t part, uint64_t whole)
{
	double percent = whole ? 100.0 * (double)part / (double)whole : 0;

	if (!whole)
		return word_format("-");
	if (!part || part == whole)
		return word_format("%.0f%%", percent);
	if (percent < 0.05 || percent >= 99.95)
		return word_format(percent < 1 ? "<0.1%%" : ">99.9%%");
	return word_format("%.1f%%", percent);
}

struct word word_rough_share(uint64_t part, uint64_t whole, bool rough)
{
	double percent = whole ? 100.0 * (double)part / (double)whole : 0;

	if (!rough || !whole)
		return word_share(part, whole);
	return word_format("~%.*f%%", part && percent < 9.95, percent);
}

struct word word_at_least(struct word figure, bool lower_bound)
{
	return lower_bound ? word_format(">=%s", figure.text) : figure;
}

struct word word_change(double percent)
{
	if (!isfinite(percent))
		return word_format("-");
	if (percent >= 999.5)
		return word_format("x%s",
				   scaled(percent / 100 + 1, multiples).text);
	return word_format(fabs(percent) < 99.95 ? "%+.1f%%" : "%+.0f%%",
			   fabs(percent) < 0.05 ? 0 : percent);
}

struct word word_percentile(enum clock_kind clock, const struct hist *hist,
			    double percent)
{
	return hist->timed ?
		       word_duration(clock,
				     (double)hist_percentile(hist, percent)) :
		       word_format("-");
}

struct word word_series(const struct series_key *key)
{
	return word_format("%s %s %s %s", key->engine, op_names[key->op_id],
			   tree_names[key->tree_id], path_names[key->path_id]);
}

struct word word_group(const struct series_key *key)
{
	bool carried = strcmp(key->engine, KERNEL_ENGINE) != 0;
	struct word what = word_format("%s (%s)", op_names[key->op_id],
				       tree_names[key->tree_id]);

	if (key->op_id == OP_STORE)
		what = word_format(key->tree_id == TREE_VMA ?
					   "Stores to address spaces (vma)" :
				   carried ? "Stores" :
					     "Stores to other trees");
	return carried ?
		       word_format("%s in engine %s", what.text, key->engine) :
		       what;
}
