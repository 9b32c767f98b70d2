// SPDX-License-Identifier: GPL-2.0-only
/* The lines that say what was recorded, where, and by which clock. */

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "view/text/report.h"
#include "view/words.h"

#define USUAL_PAGE_SIZE 4096

/* A labelled line of the heading. */
static PRINTF_LIKE(4, 5) void print_fact(FILE *out, enum markup markup,
					 const char *label, const char *fmt,
					 ...)
{
	const char *text;
	va_list args;

	va_start(args, fmt);
	text = vphrase(fmt, args);
	va_end(args);
	if (markup == MARKUP_HTML)
		print_paragraph(out, markup, "%s: %s", label, text);
	else
		text_wrap(out, phrase("%-9s", label), "%s", text);
}

const char *printed_rate_text(double rate)
{
	return rate >= 1000 && rate < 1e15 ? count_text(llround(rate)) :
					     phrase("%.4g", rate);
}

/* What the command cost with no probe attached. */
static const char *untraced_text(const struct recording *rec)
{
	bool instructions = rec->clock == CLOCK_KIND_INSTRUCTIONS;
	const char *time = duration_text(
		rec->clock,
		(double)rec->untraced.ns / (double)MAX(rec->untraced.ops, 1));
	const char *cpu_time =
		phrase("%s%s of CPU time",
		       duration_text(rec->clock, (double)rec->untraced.cpu_ns),
		       instructions ? " instructions" : "");
	const char *what = rec->untraced.ops ? "an operation" : "the command";

	if (!rec->untraced.cpu_ns)
		return phrase("%s for %s", time, what);
	if (instructions && !rec->untraced.ops)
		return phrase("%s for %s", cpu_time, what);
	return phrase("%s for %s, and %s in all", time, what, cpu_time);
}

static void print_untraced(FILE *out, enum markup markup,
			   const struct recording *rec)
{
	size_t lines = rec->output.lines.count;

	if (rec->rate.untraced)
		print_fact(out, markup, "rate",
			   "%s a second untraced%s, as the command printed it",
			   printed_rate_text(rec->rate.untraced),
			   rec->rate.traced ?
				   phrase(" and %s traced",
					  printed_rate_text(rec->rate.traced)) :
				   "");
	if (rec->untraced.ns)
		print_fact(out, markup, "untraced", "%s", untraced_text(rec));
	if (lines)
		print_fact(
			out, markup, "output",
			"%s line%s kept%s; see 'maplescope export --format output'",
			count_text(lines), lines == 1 ? "" : "s",
			rec->output.left_out_bytes ? " from its end" : "");
}

/* Whoever reads a pasted report cannot see this in the kernel's release. */
static void print_debugging(FILE *out, enum markup markup,
			    const struct recording *rec)
{
	static const char *const slow_options[] = { "CONFIG_KASAN",
						    "CONFIG_LOCKDEP",
						    "CONFIG_SLUB_DEBUG_ON" };
	const char *found = "";

	for_each_in(option, rec->kernel.options, rec->kernel.nr_options)
		for_each_in(slow, slow_options, ARRAY_SIZE(slow_options))
			if (!strcmp(option->name, *slow))
				found = phrase("%s%s%s", found,
					       *found ? ", " : "", *slow);
	if (*found)
		print_fact(
			out, markup, "debug",
			"%s: counts hold, but durations and shares are far from a production kernel's",
			found);
}

/* "x86_64", or "aarch64 with 64 KiB pages" */
static const char *architecture_text(const struct recording *rec)
{
	uint64_t page_size = rec->machine.page_size;

	if (!page_size || page_size == USUAL_PAGE_SIZE)
		return rec->machine.arch;
	return phrase("%s with %s pages", rec->machine.arch,
		      kib_text(page_size));
}

static void print_workload(FILE *out, enum markup markup,
			   enum verbosity verbosity,
			   const struct recording *rec)
{
	const char *duration = phrase(
		"for %s%s", duration_text(rec->clock, (double)rec->duration_ns),
		rec->clock == CLOCK_KIND_INSTRUCTIONS ?
			" on the instruction clock" :
			"");
	bool names_target = verbosity == VERBOSITY_FULL || !rec->command ||
			    strcmp(rec->target, "command") != 0;
	const char *remarks = "";

	if (rec->exit_status > 0)
		phrase_append(&remarks, ", ",
			      phrase("exit status %d", rec->exit_status));
	if (!names_target)
		phrase_append(&remarks, ", ", duration);
	if (rec->command)
		print_fact(out, markup, "command", "%s%s", rec->command,
			   *remarks ? phrase(" (%s)", remarks) : "");
	if (names_target)
		print_fact(out, markup, "target", "%s, %s", rec->target,
			   duration);
}

void report_heading(FILE *out, enum markup markup, enum verbosity verbosity,
		    const struct recording *rec)
{
	print_fence(out, markup);
	print_fact(out, markup, "kernel", "%s, %s, %s (%s)",
		   rec->kernel.release, architecture_text(rec),
		   counted_text(rec->machine.cpus, "CPU"), rec->machine.cpu);
	print_debugging(out, markup, rec);
	print_workload(out, markup, verbosity, rec);
	print_untraced(out, markup, rec);
	if (rec->layout >= 0)
		print_fact(out, markup, "layout", "%lld padding VMAs",
			   (long long)rec->layout);
	print_fact(out, markup, "clock", "%s: %s%s", clock_names[rec->clock],
		   clock_meanings[rec->clock], clocksource_text(rec));
	print_fact(out, markup, "overhead", "%s", overhead_text(rec));
	print_fence(out, markup);
}
