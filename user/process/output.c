// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "process/output.h"

#define ESCAPE '\033'
#define TAB_COLUMNS 8
#define SHOWN_LINES 10
#define SHOWN_COLUMNS 200

/* The kernel's half of the address space, but for the numbers -4095 to -1. */
#define FIRST_KERNEL_ADDRESS 0xff00000000000000ULL
#define LAST_KERNEL_ADDRESS 0xfffffffffffff000ULL

/* Of the ECMA-48 sequence at @text, such as ESC [ 1 ; 31 m or ESC ( B; else 0. */
static size_t control_sequence_length(const char *text)
{
	const char *at = text + 1;
	char last_inner = '/';

	if (*text != ESCAPE)
		return 0;
	if (*at == '[') {
		last_inner = '?';
		at++;
	}
	while (*at >= ' ' && *at <= last_inner)
		at++;
	return *at > last_inner && *at <= '~' ? at + 1 - text : 0;
}

void output_for_each_line(char *text, size_t size,
			  void (*visit)(const char *line, size_t length,
					void *context),
			  void *context)
{
	const char *end = text + size;

	for (char *at = text; at < end;) {
		char *line = at;
		size_t length = 0;

		while (!is_line_end(*at)) {
			size_t skipped = control_sequence_length(at);

			if (skipped)
				at += skipped;
			else
				line[length++] = *at++;
		}
		while (*at == '\r' && at + 1 < end && is_line_end(at[1]))
			at++;
		/* A progress meter may start its line with the carriage return. */
		if (*at++ == '\r' && !length)
			continue;
		line[length] = '\0';
		visit(line, length, context);
	}
}

static void drop_early_lines(struct output_tail *tail)
{
	size_t dropped;

	if (tail->size <= OUTPUT_KEPT_BYTES)
		return;
	dropped = tail->size - OUTPUT_KEPT_BYTES;
	while (!is_line_end(tail->text[dropped - 1]))
		dropped++;
	tail->size -= dropped;
	tail->left_out_bytes += dropped;
	memmove(tail->text, tail->text + dropped, tail->size);
}

void output_tail_add(struct output_tail *tail, const char *text, size_t size)
{
	if (tail->size + size > sizeof(tail->text))
		drop_early_lines(tail);
	memcpy(tail->text + tail->size, text, size);
	tail->size += size;
}

/* Whether the @length hexadecimal digits at @digits are one, in either base. */
static bool is_kernel_address(const char *digits, size_t length)
{
	uint64_t value;

	if (length != 16 && length != 20)
		return false;
	value = strtoull(digits, NULL, length == 16 ? 16 : 10);
	return value >= FIRST_KERNEL_ADDRESS && value <= LAST_KERNEL_ADDRESS;
}

/* Prints a number, or else one byte. Returns how much of @text that was. */
static size_t print_next(FILE *out, const char *text)
{
	size_t digits = 0;

	while (isxdigit((unsigned char)text[digits]))
		digits++;
	if (is_kernel_address(text, digits))
		fputs("[kernel address]", out);
	else if (*text == '\t')
		fprintf(out, "%*s",
			(int)(TAB_COLUMNS - ftell(out) % TAB_COLUMNS), "");
	else if (!*text)
		fputs("\\x00", out);
	else
		fwrite(text, 1, MAX(digits, 1), out);
	return MAX(digits, 1);
}

static void keep_line(const char *line, size_t length, void *lines)
{
	char *text;
	FILE *out = text_stream(&text);

	for (size_t done = 0; done < length;)
		done += print_next(out, line + done);
	fclose(out);
	text_replace(&text, text);
	strlist_add(lines, text);
	free(text);
}

struct kept_output output_tail_finish(struct output_tail *tail)
{
	struct kept_output output = {};

	drop_early_lines(tail);
	output_for_each_line(tail->text, tail->size, keep_line, &output.lines);
	output.left_out_bytes = tail->left_out_bytes;
	return output;
}

void output_show_end(const struct kept_output *output)
{
	size_t count = output->lines.count;

	if (count)
		notice("the command's output ended with:");
	for (size_t i = count - MIN(count, SHOWN_LINES); i < count; i++) {
		const char *line = output->lines.items[i];

		notice("| %.*s%s", SHOWN_COLUMNS, line,
		       strlen(line) > SHOWN_COLUMNS ? "..." : "");
	}
}
