// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/phrase.h"
#include "base/text.h"
#include "view/table.h"

/* Within a word, as in mas_walk, an underscore starts no emphasis. */
static bool is_markdown_syntax(char before, char letter)
{
	return strchr("\\`*[]<>|&~#", letter) ||
	       (letter == '_' && !isalnum((unsigned char)before));
}

void markup_text(FILE *out, enum markup markup, const char *text)
{
	for (char before = ' '; *text; before = *text++) {
		if (markup == MARKUP_HTML && strchr("<>&\"'", *text))
			fprintf(out, "&#%d;", *text);
		else if (markup == MARKUP_MARKDOWN &&
			 is_markdown_syntax(before, *text))
			fprintf(out, "\\%c", *text);
		else
			fputc(*text, out);
	}
}

static void print_block(FILE *out, enum markup markup, bool is_note,
			const char *raw)
{
	char *text = text_escape(raw);

	switch (markup) {
	case MARKUP_TEXT:
	case MARKUP_MAIL:
		text_wrap_within(out, markup == MARKUP_MAIL ? 72 : 80,
				 is_note ? "* " : "", text);
		break;
	case MARKUP_MARKDOWN:
		fputs(is_note ? "- " : "", out);
		markup_text(out, markup, text);
		fputc('\n', out);
		break;
	case MARKUP_HTML:
		fputs(is_note ? "<p class=\"note\">" : "<p>", out);
		markup_text(out, markup, text);
		fputs("</p>\n", out);
	}
	free(text);
}

void print_paragraph(FILE *out, enum markup markup, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	print_block(out, markup, false, vphrase(fmt, args));
	va_end(args);
}

void print_title(FILE *out, enum markup markup, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	print_block(out, markup, false, vphrase(fmt, args));
	va_end(args);
	if (markup == MARKUP_MARKDOWN)
		fputc('\n', out);
}

void print_gap(FILE *out, enum markup markup)
{
	if (markup != MARKUP_HTML)
		fputc('\n', out);
}

void print_fence(FILE *out, enum markup markup)
{
	if (markup == MARKUP_MARKDOWN)
		fputs("```\n", out);
}

void print_note(FILE *out, enum markup markup, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	print_block(out, markup, true, vphrase(fmt, args));
	va_end(args);
}

static void text_row(const struct table *table, const char *cells[MAX_COLUMNS])
{
	const char *line = "";
	int length;

	for (int i = 0; table->widths[i]; i++)
		line = phrase("%s%*s ", line, table->widths[i], cells[i] ?: "");
	for (length = (int)strlen(line); length && line[length - 1] == ' ';)
		length--;
	fprintf(table->out, "%.*s\n", length, line);
}

static void markdown_row(const struct table *table,
			 const char *cells[MAX_COLUMNS])
{
	for (int i = 0; table->widths[i]; i++) {
		const char *cell = cells[i] ?: "";

		fputs("| ", table->out);
		/* Markdown would drop the spaces that set a part under its whole. */
		for (; *cell == ' '; cell++)
			fputs("&ensp;", table->out);
		markup_text(table->out, MARKUP_MARKDOWN, cell);
		fputc(' ', table->out);
	}
	fputs("|\n", table->out);
	if (table->rows)
		return;
	for (int i = 0; table->widths[i]; i++)
		fputs(table->widths[i] < 0 ? "|---" : "|--:", table->out);
	fputs("|\n", table->out);
}

static void html_row(const struct table *table, const char *cells[MAX_COLUMNS])
{
	const char *tag = table->rows ? "td" : "th";

	fputs(table->rows ? "<tr>" : "<div class=\"scroll\"><table>\n<tr>",
	      table->out);
	for (int i = 0; table->widths[i]; i++) {
		fprintf(table->out, "<%s%s>", tag,
			table->widths[i] < 0 ? " class=\"left\"" : "");
		markup_text(table->out, MARKUP_HTML, cells[i] ? cells[i] : "");
		fprintf(table->out, "</%s>", tag);
	}
	fputs("</tr>\n", table->out);
}

void table_cells(struct table *table, const char *cells[MAX_COLUMNS])
{
	if (table->markup == MARKUP_HTML)
		html_row(table, cells);
	else if (table->markup == MARKUP_MARKDOWN)
		markdown_row(table, cells);
	else
		text_row(table, cells);
	table->rows++;
}

void table_section(struct table *table, const char *title)
{
	static const char *const around[][2] = {
		[MARKUP_TEXT] = { "", "\n" },
		[MARKUP_MAIL] = { "", "\n" },
		[MARKUP_MARKDOWN] = { "| **", "** |\n" },
		[MARKUP_HTML] = { "<tr><th class=\"left\" colspan=\"10\">",
				  "</th></tr>\n" },
	};

	fputs(around[table->markup][0], table->out);
	markup_text(table->out, table->markup, title);
	fputs(around[table->markup][1], table->out);
}

void table_end(struct table *table)
{
	if (table->markup == MARKUP_HTML && table->rows)
		fputs("</table></div>\n", table->out);
	table->rows = 0;
}
