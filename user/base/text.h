/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdio.h>

#include "base/base.h"

/*
 * A copy of @text that is valid UTF-8 and inert on a terminal: control
 * characters and invalid bytes become \xNN. Escaping twice changes nothing.
 */
char *text_escape(const char *text);

/* Frees *@place, and puts an escaped copy of @text there, or NULL for NULL. */
void text_replace(char **place, const char *text);

/* @argv as one escaped line, its words quoted as a shell would need. */
char *text_command_line(char *const argv[]);

/*
 * Prints @text escaped and wrapped to 80 columns. @lead starts the first line;
 * the others are indented by as much.
 */
void text_wrap(FILE *out, const char *lead, const char *fmt, ...)
	PRINTF_LIKE(3, 4);

/* The same for text that is already escaped. */
void text_wrap_within(FILE *out, int columns, const char *lead,
		      const char *text);

/* Collects what is printed to the stream. After fclose(), free *@text. */
FILE *text_stream(char **text);

#endif
