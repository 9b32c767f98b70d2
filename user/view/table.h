/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TABLE_H
#define VIEW_TABLE_H

/* One table, as aligned text, Markdown or HTML. */

#include <stdio.h>

#include "base/base.h"

#define MAX_COLUMNS 10

enum markup {
	MARKUP_TEXT,
	MARKUP_MAIL, /* narrower */
	MARKUP_MARKDOWN,
	MARKUP_HTML
};

/* How much a report or a comparison says. */
enum verbosity {
	VERBOSITY_BRIEF, /* the finding, and what bears on it */
	VERBOSITY_FULL, /* --full */
};

struct table {
	FILE *out;
	enum markup markup;
	/* For text. A negative one aligns left, and 0 ends the list. */
	int widths[MAX_COLUMNS + 1];
	size_t rows;
};

/* The first row is the heading. Missing cells are empty. */
#define table_row(table, ...) \
	table_cells(table, (const char *[MAX_COLUMNS]){ __VA_ARGS__ })
void table_cells(struct table *table, const char *cells[MAX_COLUMNS]);
/* A row that names those below it. */
void table_section(struct table *table, const char *title);
void table_end(struct table *table);

/* Prints @text so that it stays text. */
void markup_text(FILE *out, enum markup markup, const char *text);
void print_paragraph(FILE *out, enum markup markup, const char *fmt, ...)
	PRINTF_LIKE(3, 4);
/* A paragraph that names the table or the list below it. */
void print_title(FILE *out, enum markup markup, const char *fmt, ...)
	PRINTF_LIKE(3, 4);
/* A paragraph that is set off as a list item. */
void print_note(FILE *out, enum markup markup, const char *fmt, ...)
	PRINTF_LIKE(3, 4);

/* The space between two parts. */
void print_gap(FILE *out, enum markup markup);
/*
 * In Markdown, lines of text between two of these keep their layout. So that they
 * stay text, each must start with our own words or be indented by four spaces.
 */
void print_fence(FILE *out, enum markup markup);

#endif
