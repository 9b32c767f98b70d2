/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_OUTPUT_H
#define PROCESS_OUTPUT_H

/* What a command prints, as lines; and the end of it, for keeping. */

#include "base/strlist.h"

#define OUTPUT_KEPT_BYTES ((size_t)64 << 10)

/* A carriage return ends a line too, as progress meters use it. */
static inline bool is_line_end(char byte)
{
	return byte == '\n' || byte == '\r';
}

/*
 * Calls @visit for each line of @text, which ends with a line end. The lines have
 * lost their colour codes and are ended by NUL, but may hold NULs too. It changes
 * @text.
 */
void output_for_each_line(char *text, size_t size,
			  void (*visit)(const char *line, size_t length,
					void *context),
			  void *context);

/* The last lines so far. A zeroed one is empty. */
struct output_tail {
	char text[2 * OUTPUT_KEPT_BYTES];
	size_t size;
	uint64_t left_out_bytes;
};

/* @text is whole lines, and at most OUTPUT_KEPT_BYTES. */
void output_tail_add(struct output_tail *tail, const char *text, size_t size);

/* The last OUTPUT_KEPT_BYTES of an output: escaped, with no kernel address. */
struct kept_output {
	struct strlist lines;
	uint64_t left_out_bytes;
};

/* It uses up @tail. */
struct kept_output output_tail_finish(struct output_tail *tail);

/* Prints the last few lines on standard error, to explain a failure. */
void output_show_end(const struct kept_output *output);

#endif
