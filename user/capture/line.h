/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CAPTURE_LINE_H
#define CAPTURE_LINE_H

/* The words of one line of a capture. A failure's cause does not say where it is. */

#include "base/error.h"
#include "capture/event.h"

/* Ends the next word of *@rest with a NUL, and returns it; NULL at a comment or the end. */
char *capture_next_word(char **rest);

/* Fails if *@rest has another word. */
int capture_expect_no_more(char **rest, struct error *err);

int capture_parse_number(char **rest, const char *what, uint64_t least,
			 uint64_t most, uint64_t *number, struct error *err);

/* @keyword is the line's first word, and @rest what follows it. */
int capture_parse_event(const char *keyword, char *rest,
			struct capture_event *event, struct error *err);

#endif
