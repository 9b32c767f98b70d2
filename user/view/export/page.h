/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_EXPORT_PAGE_H
#define VIEW_EXPORT_PAGE_H

/*
 * The frame of an HTML report: one file, which loads nothing. It has a first screen
 * that starts with the finding, then a list of contents, then sections that fold.
 */

#include <stdio.h>

#include "base/base.h"

struct page {
	/* Where to print: the first screen, and after page_section() that section. */
	FILE *out;

	FILE *file;
	/* The sections wait here, while their list goes to @file. */
	char *sections;
	int nr_sections;
};

enum fold {
	FOLD_OPEN,
	FOLD_CLOSED
};

void page_begin(struct page *page, FILE *file, const char *title);
/* The page's first line, or that of a further part with a finding of its own. */
void page_finding(struct page *page, const char *finding);
/* One quiet line that says what the finding is about. */
void page_subject(struct page *page, const char *subject);
void page_section(struct page *page, enum fold fold, const char *title);
void page_end(struct page *page);

#endif
