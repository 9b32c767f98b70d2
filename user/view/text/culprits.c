// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/coverage.h"
#include "view/text/culprits.h"
#include "view/words.h"

/* What a frame outside every symbol is called. It has no offset. */
#define UNKNOWN_FUNCTION "unknown"

#define STACKS_SHOWN 2
#define PROCESSES_SHOWN 3
#define SLOW_SHOWN 5

/* Outermost first, ending in the series' own function. */
static void print_stack(FILE *out, enum markup markup,
			const struct call_stack *stack, const char *function)
{
	fputs(markup == MARKUP_HTML ? "<pre>" : "", out);
	for (size_t i = stack->depth; i--;) {
		const struct stack_frame *frame = &stack->frames[i];
		char *line = xasprintf(
			"%s%s%s", frame->function,
			frame->inlined ?
				" (inlined)" :
			!strcmp(frame->function, UNKNOWN_FUNCTION) ?
				"" :
				word_format("+%#llx",
					    (unsigned long long)frame->offset)
					.text,
			frame->file ?
				word_format(" %s:%llu", frame->file,
					    (unsigned long long)frame->line)
					.text :
			frame->module ?
				word_format(" [%s]", frame->module).text :
				"");

		if (markup == MARKUP_TEXT) {
			text_wrap(out, "      ", "%s", line);
		} else {
			markup_text(out, markup, line);
			fputc('\n', out);
		}
		free(line);
	}
	fputs(markup == MARKUP_TEXT ? "      " : "", out);
	markup_text(out, markup, function);
	fputs(markup == MARKUP_HTML ? "</pre>\n" : "\n", out);
}

static struct word net_mean(const struct recording *rec,
			    const struct series *series,
			    const struct spent *spent)
{
	return spent->timed ?
		       word_duration(rec->clock,
				     (double)series_corrected(
					     series,
					     spent->sum_ns / spent->timed)) :
		       word_format("-");
}

/* What a full table drops may be earlier events of one that it now holds. */
static struct word count_of(const struct recording *rec,
			    const struct series *series,
			    const struct spent *spent, const char *full_table)
{
	return word_at_least(word_count(spent->count, 9),
			     series->coverage == COVERAGE_PARTIAL ||
				     recording_loss(rec, full_table));
}

static struct word share_of(const struct recording *rec,
			    const struct series *series,
			    const struct spent *spent)
{
	return word_rough_share(spent->count, series->count,
				coverage_has_loss(rec, series));
}

static void print_spent(FILE *out, const struct recording *rec,
			const struct series *series, const struct spent *spent)
{
	fprintf(out, "  %s events (%s)",
		count_of(rec, series, spent, "stack_table_full").text,
		share_of(rec, series, spent).text);
	if (spent->timed)
		fprintf(out, ", %s of the time, net mean %s",
			word_share(spent->sum_ns, series->hist.sum).text,
			net_mean(rec, series, spent).text);
	fputc('\n', out);
}

void stacks_print(FILE *out, const struct recording *rec)
{
	recording_for_each_series(rec, series) {
		size_t seen = 0;

		for (size_t i = 0; i < rec->details.nr_culprits; i++) {
			const struct culprit *stack = &rec->details.culprits[i];

			if (stack->comm ||
			    !series_key_equal(&stack->key, &series->key) ||
			    seen++ >= STACKS_SHOWN)
				continue;
			if (seen == 1)
				fprintf(out, "\nStacks of %s\n",
					word_series(&series->key).text);
			print_spent(out, rec, series, &stack->spent);
			print_stack(out, MARKUP_TEXT, &stack->stack,
				    series->function);
		}
		if (seen > STACKS_SHOWN)
			fprintf(out,
				"  and %zu more, which 'maplescope export --format folded-counts' has\n",
				seen - STACKS_SHOWN);
	}
}

void processes_print(FILE *out, enum markup markup, const struct recording *rec)
{
	struct table table = { out, markup, { -26, 8, 11, 7, 8, 8 }, 0 };

	recording_for_each_series(rec, series) {
		size_t seen = 0;

		for (size_t i = 0; i < rec->details.nr_culprits; i++) {
			const struct culprit *process =
				&rec->details.culprits[i];

			if (!process->comm ||
			    !series_key_equal(&process->key, &series->key) ||
			    seen++ >= PROCESSES_SHOWN)
				continue;
			if (!table.rows) {
				fputc('\n', out);
				table_row(&table, "costliest processes", "pid",
					  "count", "share", "net mean",
					  "raw max");
			}
			if (seen == 1)
				table_section(&table,
					      word_series(&series->key).text);
			table_row(&table,
				  word_format("  %s", process->comm).text,
				  word_format("%llu",
					      (unsigned long long)process->pid)
					  .text,
				  count_of(rec, series, &process->spent,
					   "process_table_full")
					  .text,
				  share_of(rec, series, &process->spent).text,
				  net_mean(rec, series, &process->spent).text,
				  process->spent.timed ?
					  word_duration(
						  rec->clock,
						  (double)process->spent.max_ns)
						  .text :
					  "-");
		}
	}
	table_end(&table);
}

void slow_events_print(FILE *out, enum markup markup,
		       const struct recording *rec)
{
	const struct details *details = &rec->details;

	if (!details->slow_ns)
		return;
	fputc('\n', out);
	markup_paragraph(
		out, markup, false, "Events of %s or more: %zu kept%s.",
		word_duration(rec->clock, (double)details->slow_ns).text,
		details->nr_slow,
		details->nr_slow > SLOW_SHOWN ?
			word_format(
				"; these are the %d slowest, and 'maplescope export --format trace' has all",
				SLOW_SHOWN)
				.text :
			"");
	for (size_t i = 0; i < details->nr_slow && i < SLOW_SHOWN; i++) {
		const struct slow_event *event = &details->slow[i];

		markup_paragraph(
			out, markup, true,
			"%s in %s%s, at %s on CPU %llu, in %s context of %s (pid %llu): %s",
			word_duration(rec->clock, (double)event->ns).text,
			word_series(&event->key).text,
			event->wait_ns ?
				word_format(" (%s waiting)",
					    word_duration(rec->clock,
							  (double)event->wait_ns)
						    .text)
					.text :
				"",
			word_duration(rec->clock, (double)event->at_ns).text,
			(unsigned long long)event->cpu, event->context,
			event->comm, (unsigned long long)event->pid,
			event->arguments);
		print_stack(out, markup, &event->stack,
			    recording_find(rec, &event->key)->function);
	}
}
