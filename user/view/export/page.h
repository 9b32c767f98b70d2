/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_EXPORT_PAGE_H
#define VIEW_EXPORT_PAGE_H

/* The frame of an HTML report: one file, which loads nothing. */

#include <stdio.h>

void page_begin(FILE *out, const char *title, const char *finding);
void page_heading(FILE *out, const char *text);
void page_end(FILE *out);

#endif
