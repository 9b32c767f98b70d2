// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/phrase.h"
#include "base/text.h"

#define COLUMNS 80
#define SHELL_SAFE \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:%@"

FILE *text_stream(char **text)
{
	static size_t unused_size;

	return must(open_memstream(text, &unused_size));
}

/* Controls, surrogates, line separators, and what reorders a line. */
static bool is_inert(uint32_t code)
{
	return code >= 0x20 && !(code >= 0x7f && code < 0xa0) &&
	       !(code >= 0xd800 && code < 0xe000) &&
	       !(code >= 0x2028 && code <= 0x202e) &&
	       !(code >= 0x2066 && code <= 0x2069) &&
	       (code & 0xfffe) != 0xfffe && code <= 0x10ffff;
}

/* The length of the printable character at @text, or 0. */
static int inert_length(const unsigned char *text)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	int length = __builtin_clz(~((uint32_t)*text << 24));
	uint32_t code = *text & 0x7f >> length;

	if (length == 1 || length > 4)
		return 0;
	for (int i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code >= least[length] && is_inert(code) ? MAX(length, 1) : 0;
}

char *text_escape(const char *text)
{
	char *safe = xcalloc(strlen(text) + 1, 4), *end = safe;

	while (*text) {
		int length = inert_length((const unsigned char *)text);

		if (length)
			end = mempcpy(end, text, length);
		else
			end += snprintf(end, 5, "\\x%02x",
					(unsigned char)*text);
		text += MAX(length, 1);
	}
	return safe;
}

void text_replace(char **place, const char *text)
{
	char *copy = text ? text_escape(text) : NULL;

	free(*place);
	*place = copy;
}

static void print_quoted(FILE *out, const char *word)
{
	if (*word && !word[strspn(word, SHELL_SAFE)]) {
		fputs(word, out);
		return;
	}
	fputc('\'', out);
	for (; *word; word++) {
		if (*word == '\'')
			fputs("'\\''", out);
		else
			fputc(*word, out);
	}
	fputc('\'', out);
}

char *text_command_line(char *const argv[])
{
	char *line;
	FILE *out = text_stream(&line);

	for (size_t i = 0; argv[i]; i++) {
		if (i)
			fputc(' ', out);
		print_quoted(out, argv[i]);
	}
	fclose(out);
	text_replace(&line, line);
	return line;
}

/* How much of @text goes on a line: whole words, or failing that whole characters. */
static int line_length(const char *text, int width)
{
	int length = width;

	if ((int)strnlen(text, width + 1) <= width)
		return (int)strlen(text);
	while (length && text[length] != ' ')
		length--;
	if (length)
		return length;
	while ((text[width] & 0xc0) == 0x80)
		width--;
	return width;
}

void text_wrap_within(FILE *out, int columns, const char *lead,
		      const char *text)
{
	int indent = (int)strlen(lead);
	const char *at = text;

	do {
		int length =
			line_length(at, MAX(columns - indent, columns / 4));

		fprintf(out, "%-*s%.*s\n", indent, at == text ? lead : "",
			length, at);
		at += length;
		at += *at == ' ';
	} while (*at);
}

void text_wrap(FILE *out, const char *lead, const char *fmt, ...)
{
	va_list args;
	char *safe;

	va_start(args, fmt);
	safe = text_escape(vphrase(fmt, args));
	va_end(args);
	text_wrap_within(out, COLUMNS, lead, safe);
	free(safe);
}
