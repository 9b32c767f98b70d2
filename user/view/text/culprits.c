// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <string.h>

#include "analysis/essentials.h"
#include "analysis/resolution.h"
#include "base/text.h"
#include "model/coverage.h"
#include "ops/ops.h"
#include "view/text/report.h"
#include "view/words.h"

/* What a frame outside every symbol is called. It has no offset. */
#define UNKNOWN_FUNCTION "unknown"

#define STACKS_SHOWN 2
#define PROCESSES_SHOWN 3
#define SLOW_SHOWN 5

/* "mmap_region+0x2f0 mm/vma.c:2410" */
static const char *frame_text(const struct stack_frame *frame)
{
	const char *offset = "", *place = "";

	if (frame->inlined)
		offset = " (inlined)";
	else if (strcmp(frame->function, UNKNOWN_FUNCTION) != 0)
		offset = phrase("+%#" PRIx64, frame->offset);
	if (frame->file)
		place = phrase(" %s:%" PRIu64, frame->file, frame->line);
	else if (frame->module)
		place = phrase(" [%s]", frame->module);
	return phrase("%s%s%s", frame->function, offset, place);
}

static void print_frame(FILE *out, enum markup markup, const char *line)
{
	if (markup == MARKUP_HTML) {
		markup_text(out, markup, line);
		fputc('\n', out);
	} else {
		text_wrap(out, "      ", "%s", line);
	}
}

void stack_print(FILE *out, enum markup markup, const struct call_stack *stack,
		 const char *function)
{
	fputs(markup == MARKUP_HTML ? "<pre>" : "", out);
	print_fence(out, markup);
	for (size_t i = stack->depth; i--;)
		print_frame(out, markup, frame_text(&stack->frames[i]));
	print_frame(out, markup, function);
	print_fence(out, markup);
	fputs(markup == MARKUP_HTML ? "</pre>\n" : "", out);
}

static double net_mean_ns(const struct series *series,
			  const struct spent *spent)
{
	return (double)series_corrected(series, spent->sum_ns / spent->timed);
}

static bool mean_is_unresolved(const struct recording *rec,
			       const struct series *series,
			       const struct spent *spent)
{
	return spent->timed &&
	       is_unresolved(rec, series, net_mean_ns(series, spent));
}

bool culprits_show_unresolved(const struct recording *rec,
			      const struct series *series)
{
	size_t stacks = 0, processes = 0;

	for_each_in(culprit, rec->details.culprits, rec->details.nr_culprits)
		if (series_key_equal(&culprit->key, &series->key) &&
		    (culprit->comm ? processes++ < PROCESSES_SHOWN :
				     stacks++ < STACKS_SHOWN) &&
		    mean_is_unresolved(rec, series, &culprit->spent))
			return true;
	return false;
}

static const char *net_mean(const struct recording *rec,
			    const struct series *series,
			    const struct spent *spent)
{
	if (!spent->timed)
		return "-";
	return if_unresolved(duration_text(rec->clock,
					   net_mean_ns(series, spent)),
			     mean_is_unresolved(rec, series, spent));
}

/* A full table may have dropped this culprit earlier, and so lost some of its count. */
static const char *count_of(const struct recording *rec,
			    const struct series *series,
			    const struct spent *spent, const char *full_table)
{
	return at_least(short_count_text(spent->count, 9),
			series->coverage == COVERAGE_PARTIAL ||
				recording_loss(rec, full_table));
}

static const char *share_of(const struct recording *rec,
			    const struct series *series,
			    const struct spent *spent)
{
	return rough_share_text(spent->count, series->count,
				coverage_has_loss(rec, series));
}

static const char *spent_text(const struct recording *rec,
			      const struct series *series,
			      const struct spent *spent)
{
	const char *time = "";

	if (spent->timed)
		time = phrase(", %s of the time, net mean %s",
			      share_text(spent->sum_ns, series->hist.sum),
			      net_mean(rec, series, spent));
	return phrase("%s events (%s)%s",
		      count_of(rec, series, spent, "stack_table_full"),
		      share_of(rec, series, spent), time);
}

void stacks_print(FILE *out, enum markup markup, enum verbosity verbosity,
		  const struct recording *rec)
{
	size_t most = verbosity == VERBOSITY_FULL ? STACKS_SHOWN : 1;
	const struct series *leading = leading_series(rec);

	recording_for_each_series(rec, series) {
		size_t seen = 0;

		if (verbosity == VERBOSITY_BRIEF && series != leading)
			continue;
		for_each_in(stack, rec->details.culprits,
			    rec->details.nr_culprits) {
			if (stack->comm ||
			    !series_key_equal(&stack->key, &series->key) ||
			    seen++ >= most)
				continue;
			if (seen == 1) {
				print_gap(out, markup);
				print_title(out, markup, "Stacks of %s",
					    series_name(&series->key));
			}
			print_paragraph(out, markup, "  %s",
					spent_text(rec, series, &stack->spent));
			stack_print(out, markup, &stack->stack,
				    series->function);
		}
		if (seen > most)
			print_paragraph(
				out, markup,
				"  and %zu more, which 'maplescope export --format folded-counts' has",
				seen - most);
	}
}

static void print_process(struct table *table, const struct recording *rec,
			  const struct series *series,
			  const struct culprit *process)
{
	const struct spent *spent = &process->spent;
	const char *max = duration_text(rec->clock, (double)spent->max_ns);

	table_row(table, phrase("  %s", process->comm),
		  phrase("%" PRIu64, process->pid),
		  count_of(rec, series, spent, "process_table_full"),
		  share_of(rec, series, spent), net_mean(rec, series, spent),
		  spent->timed ? max : "-");
}

void processes_print(FILE *out, enum markup markup, enum verbosity verbosity,
		     const struct recording *rec)
{
	struct table table = { out, markup, { -26, 8, 11, 7, 8, 8 }, 0 };
	const struct series *leading = leading_series(rec);

	recording_for_each_series(rec, series) {
		size_t seen = 0;

		if (verbosity == VERBOSITY_BRIEF && series != leading)
			continue;
		for_each_in(process, rec->details.culprits,
			    rec->details.nr_culprits) {
			if (!process->comm ||
			    !series_key_equal(&process->key, &series->key) ||
			    seen++ >= PROCESSES_SHOWN)
				continue;
			if (!table.rows) {
				print_gap(out, markup);
				table_row(&table, "costliest processes", "pid",
					  "count", "share", "net mean",
					  "raw max");
			}
			if (seen == 1)
				table_section(&table,
					      series_name(&series->key));
			print_process(&table, rec, series, process);
		}
	}
	table_end(&table);
}

static void print_slow_event(FILE *out, enum markup markup,
			     const struct recording *rec,
			     const struct slow_event *event)
{
	const char *wait = "";

	if (event->wait_ns)
		wait = phrase(" (%s waiting)",
			      duration_text(rec->clock,
					    (double)event->wait_ns));
	print_note(
		out, markup,
		"%s in %s%s, at %s on CPU %llu, in %s context of %s (pid %llu)%s%s",
		duration_text(rec->clock, (double)event->ns),
		series_name(&event->key), wait,
		duration_text(rec->clock, (double)event->at_ns),
		(unsigned long long)event->cpu, event->context, event->comm,
		(unsigned long long)event->pid, *event->arguments ? ": " : "",
		event->arguments);
	stack_print(out, markup, &event->stack,
		    recording_find(rec, &event->key)->function);
}

/* Whether it was kept for the path that it took, and not for its duration. */
static bool is_quick_failure(const struct details *details,
			     const struct slow_event *event)
{
	const struct operation *op = operation_named(event->key.op);

	return event->ns < details->slow_ns &&
	       op_path_named(op, event->key.path)->always_kept;
}

/* Prints the slowest of the events that are quick failures, or of those that are not. */
static void print_kept(FILE *out, enum markup markup, enum verbosity verbosity,
		       const struct recording *rec, bool quick_failures)
{
	const struct details *details = &rec->details;
	const char *limit = duration_text(rec->clock, (double)details->slow_ns);
	size_t most = verbosity == VERBOSITY_FULL ? SLOW_SHOWN : 1;
	const char *rest = "";
	size_t count = 0, shown = 0;

	for_each_in(event, details->slow, details->nr_slow)
		count += is_quick_failure(details, event) == quick_failures;
	if (quick_failures && !count)
		return;
	if (count > most)
		rest = phrase(
			"; %s slowest, and 'maplescope export --format trace' has all",
			most == 1 ? "this is the" :
				    phrase("these are the %zu", most));
	print_gap(out, markup);
	print_title(out, markup, "%s: %zu kept%s.",
		    quick_failures ? phrase("Failures of under %s", limit) :
				     phrase("Events of %s or more", limit),
		    count, rest);
	for_each_in(event, details->slow, details->nr_slow)
		if (is_quick_failure(details, event) == quick_failures &&
		    shown++ < most)
			print_slow_event(out, markup, rec, event);
}

void slow_events_print(FILE *out, enum markup markup, enum verbosity verbosity,
		       const struct recording *rec)
{
	if (!rec->details.slow_ns)
		return;
	print_kept(out, markup, verbosity, rec, false);
	print_kept(out, markup, verbosity, rec, true);
}
