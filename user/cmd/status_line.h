/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_STATUS_LINE_H
#define CMD_STATUS_LINE_H

/* One line on standard error that is rewritten in place. */

#include <stdbool.h>

/* Whether standard error is a terminal that can do that. */
bool status_line_is_possible(void);

/* @text is printable ASCII. A signal that ends the program clears it too. */
void status_line_show(const char *text);
/* Call it before any other output. */
void status_line_clear(void);

#endif
