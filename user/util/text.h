/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <stdio.h>

/*
 * A copy of @text that is valid UTF-8 and inert on a terminal: control
 * characters and invalid bytes become \xNN. Escaping twice changes nothing.
 */
char *text_escape(const char *text);

/* @argv as one escaped line, its words quoted as a shell would need. */
char *text_command_line(char *const argv[]);

/*
 * Prints @text escaped and wrapped to 80 columns. @lead starts the first line;
 * the others are indented by as much.
 */
void text_wrap(FILE *out, const char *lead, const char *text);

#endif
