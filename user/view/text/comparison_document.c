// SPDX-License-Identifier: GPL-2.0-only
/* Puts comparisons together as one text, brief or full. */
#include <stdlib.h>

#include "base/text.h"
#include "view/text/comparison.h"

/* A brief text gives up rows, down to the least, to fit in these lines. */
#define BRIEF_LINES 40
#define LEAST_BRIEF_ROWS 2

static void print_finding(FILE *out, enum markup markup,
			  const struct comparison *cmp, bool with_explanation)
{
	const char *explanation = comparison_explanation(cmp);

	print_paragraph(out, markup, "%s", comparison_verdict(cmp));
	fputc('\n', out);
	if (with_explanation && *explanation) {
		print_paragraph(out, markup, "%s", explanation);
		fputc('\n', out);
	}
}

static void print_full(FILE *out, enum markup markup,
		       struct comparison *const all[], size_t count)
{
	for (size_t i = 0; i < count; i++) {
		/* In Markdown this is a rule. Three dashes would end a commit's message. */
		if (i)
			fputs("\n* * *\n\n", out);
		print_finding(out, markup, all[i], true);
		comparison_summary(out, markup, all[i]);
		fputc('\n', out);
		comparison_table(out, markup, all[i]);
		if (comparison_has_layouts(all[i])) {
			fputc('\n', out);
			comparison_layouts(out, markup, all[i]);
		}
	}
}

static bool all_have(const struct strlist notes[], size_t count,
		     const char *note)
{
	for_each_in(list, notes, count)
		if (!strlist_has(list, note))
			return false;
	return true;
}

/* Those of @own that all the comparisons have, or those that they do not. */
static void print_notes(FILE *out, enum markup markup,
			const struct strlist notes[], size_t count,
			const struct strlist *own, bool shared)
{
	/* Some renderers start a list only after an empty line. */
	if (markup == MARKUP_MARKDOWN && count > 1)
		fputc('\n', out);
	for_each_in(note, own->items, own->count)
		if (all_have(notes, count, *note) == shared)
			print_note(out, markup, "%s", *note);
}

/* Several comparisons share the screen: the verdicts alone explain, and a note is given once. */
static void print_brief(FILE *out, enum markup markup,
			struct comparison *const all[], size_t count,
			size_t most_rows)
{
	struct strlist *notes = xcalloc(count, sizeof(*notes));

	for (size_t i = 0; i < count; i++)
		comparison_notes(all[i], VERBOSITY_BRIEF, &notes[i]);
	for (size_t i = 0; i < count; i++) {
		print_finding(out, markup, all[i], count == 1);
		if (all[i]->is_one_sided)
			comparison_paths(out, markup, all[i]);
		else
			comparison_moves(out, markup, all[i], most_rows);
		print_notes(out, markup, notes, count, &notes[i], false);
		fputc('\n', out);
	}
	if (count > 1)
		print_paragraph(out, markup, "For all of these:");
	print_notes(out, markup, notes, count, notes, true);
	print_note(out, markup, "--full lists every figure%s and note.",
		   comparison_has_layouts(all[0]) ? ", layout" : "");
	for_each_in(list, notes, count)
		strlist_free(list);
	free(notes);
}

static size_t brief_lines(struct comparison *const all[], size_t count,
			  size_t most_rows)
{
	size_t lines = 0;
	char *text;
	FILE *out = text_stream(&text);

	print_brief(out, MARKUP_MAIL, all, count, most_rows);
	fclose(out);
	for (const char *c = text; *c; c++)
		lines += *c == '\n';
	free(text);
	return lines;
}

void comparisons_print(FILE *out, enum markup markup, enum verbosity verbosity,
		       struct comparison *const all[], size_t count)
{
	size_t rows = MOST_BRIEF_ROWS;

	if (verbosity == VERBOSITY_FULL) {
		print_full(out, markup, all, count);
		return;
	}
	/* Markdown gets the same rows as the text. */
	while (rows > LEAST_BRIEF_ROWS &&
	       brief_lines(all, count, rows) > BRIEF_LINES)
		rows--;
	print_brief(out, markup, all, count, rows);
}
