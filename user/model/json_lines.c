// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/json.h"
#include "model/json_lines.h"
#include "model/json_numbers.h"

#define LONG_TEXTS "long_texts"
/* Only a string makes a line longer than this. */
#define USUAL_LINE_BYTES 400
#define MAX_STRING_BYTES 800
/* The longest string, with a short key and some brackets. */
#define MAX_UNBROKEN_BYTES 840
#define MAX_LINE_BYTES 890
/* An abbreviation and a piece share a line, so each has half of it once quoted. */
#define PIECE_BYTES 190
#define QUOTED_PIECE_BYTES (2 * PIECE_BYTES + 2)

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

static bool is_safe_on_terminal(const char *text)
{
	char *escaped = text_escape(text);
	bool safe = !strcmp(escaped, text);

	free(escaped);
	return safe;
}

/* jansson leaves DEL and non-ASCII controls as they are. Unknown members may have them. */
static void write_character(FILE *out, const char *text, size_t length)
{
	json_t *string = must(json_stringn(text, length));
	char quoted[16];
	size_t size = json_dumpb(string, quoted, sizeof(quoted),
				 JSON_ENCODE_ANY | JSON_ENSURE_ASCII);

	if (is_safe_on_terminal(json_string_value(string)))
		fwrite(text, length, 1, out);
	else if (*text == '\x7f')
		fputs("\\u007f", out);
	else
		fwrite(quoted + 1, size - 2, 1, out);
	json_decref(string);
}

/* @value as one line of JSON, which the caller frees. */
static char *dump(const json_t *value)
{
	char *text = must(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY));
	size_t length;
	char *safe;
	FILE *out;

	json_unwrap_numbers(text);
	if (is_safe_on_terminal(text))
		return text;
	out = text_stream(&safe);
	for (const char *at = text; *at; at += length) {
		for (length = 1; continues_character(at[length]);)
			length++;
		write_character(out, at, length);
	}
	fclose(out);
	free(text);
	return safe;
}

static char *quote(const char *text, size_t size)
{
	json_t *string = json_stringn(text, size);
	char *quoted = dump(string);

	json_decref(string);
	return quoted;
}

static bool fits_when_quoted(const char *text, size_t size, size_t room)
{
	char *quoted;
	bool fits;

	/* No byte takes more than the six of \u0000. */
	if (6 * size + 2 <= room)
		return true;
	quoted = quote(text, size);
	fits = strlen(quoted) <= room;
	free(quoted);
	return fits;
}

/* Returns a new string to take the place of @text, or NULL to leave it. */
typedef json_t *text_editor(const char *text, size_t size, json_t *long_texts);

/* Edits every string and key within @value. */
static void edit_texts(json_t *value, text_editor *edit, json_t *long_texts)
{
	json_t *child, *edited;
	const char *key;
	void *next;
	size_t i;

	if (json_wrapped_digits(value))
		return;
	if (json_is_string(value)) {
		edited = edit(json_string_value(value),
			      json_string_length(value), long_texts);
		if (edited)
			json_string_setn(value, json_string_value(edited),
					 json_string_length(edited));
		json_decref(edited);
	}
	json_array_foreach(value, i, child)
		edit_texts(child, edit, long_texts);
	json_object_foreach_safe(value, next, key, child) {
		edit_texts(child, edit, long_texts);
		edited = edit(key, strlen(key), long_texts);
		if (edited &&
		    !json_object_get(value, json_string_value(edited))) {
			json_object_set(value, json_string_value(edited),
					child);
			json_object_del(value, key);
		}
		json_decref(edited);
	}
}

/* A piece ends between two UTF-8 characters. */
static size_t piece_length(const char *text, size_t size)
{
	for (size_t length = MIN(size, PIECE_BYTES);; length /= 2) {
		while (continues_character(text[length]))
			length--;
		if (fits_when_quoted(text, length, QUOTED_PIECE_BYTES))
			return length;
	}
}

static json_t *abbreviate(const char *text, size_t size, json_t *long_texts)
{
	json_t *pieces, *abbreviation;

	if (fits_when_quoted(text, size, MAX_STRING_BYTES))
		return NULL;
	pieces = json_array();
	for (size_t at = 0, length; at < size; at += length) {
		length = piece_length(text + at, size - at);
		json_array_append_new(pieces, json_stringn(text + at, length));
	}
	abbreviation = json_sprintf("%.*s... [long text %zu]",
				    (int)piece_length(text, size), text,
				    json_object_size(long_texts) + 1);
	json_object_set_new(long_texts, json_string_value(abbreviation),
			    pieces);
	return abbreviation;
}

static json_t *restore(const char *text, size_t size, json_t *long_texts)
{
	json_t *pieces = json_object_getn(long_texts, text, size);
	json_t *piece, *whole;
	char *joined;
	FILE *out;
	size_t i;

	if (!json_array_size(pieces))
		return NULL;
	out = must(open_memstream(&joined, &size));
	json_array_foreach(pieces, i, piece)
		if (json_is_string(piece))
			fwrite(json_string_value(piece), 1,
			       json_string_length(piece), out);
	fclose(out);
	/* Each is used once, so that a small file cannot grow without bound. */
	json_array_clear(pieces);
	whole = json_stringn(joined, size);
	free(joined);
	return whole;
}

void json_restore_long_texts(json_t *root)
{
	json_t *long_texts = json_incref(json_object_get(root, LONG_TEXTS));

	if (!long_texts)
		return;
	json_object_del(root, LONG_TEXTS);
	edit_texts(root, restore, long_texts);
	json_decref(long_texts);
}

/* Up to and including the next of @marks that is outside a string. */
static size_t length_to_mark(const char *text, const char *marks)
{
	struct json_position position = {};
	size_t length = 0;

	while (text[length]) {
		char byte = text[length++];

		json_position_advance(&position, byte);
		if (!position.in_string && strchr(marks, byte))
			break;
	}
	return length;
}

/* Lines break after a comma, and elsewhere only if they would be too long. */
static void write_wrapped(FILE *out, const json_t *value, size_t column)
{
	char *text = dump(value);
	size_t length;

	for (const char *at = text; *at; at += length) {
		size_t room = at == text ? MAX_LINE_BYTES : USUAL_LINE_BYTES;

		length = length_to_mark(at, ",");
		if (length > MAX_UNBROKEN_BYTES)
			length = length_to_mark(at, ",:");
		if (column + length >= room)
			column = fprintf(out, "\n   ") - 1;
		column += fwrite(at, 1, length, out);
	}
	free(text);
}

/* Each member, and each object in a list, starts a line, so that diffs read well. */
static void write_member(FILE *out, const char *key, const json_t *value)
{
	char *quoted_key = quote(key, strlen(key));
	int column = fprintf(out, " %s: ", quoted_key);
	json_t *first = json_array_get(value, 0), *item;
	size_t i;

	free(quoted_key);
	if (!json_is_object(first) || json_wrapped_digits(first)) {
		write_wrapped(out, value, column);
		return;
	}
	json_array_foreach(value, i, item) {
		fputs(i ? ",\n  " : "[\n  ", out);
		write_wrapped(out, item, 2);
	}
	fputs("\n ]", out);
}

void json_write_lines(FILE *out, json_t *root)
{
	json_t *long_texts = json_object(), *value;
	const char *key, *before = "{\n";

	edit_texts(root, abbreviate, long_texts);
	if (json_object_size(long_texts))
		json_object_set(root, LONG_TEXTS, long_texts);
	json_decref(long_texts);
	json_object_foreach(root, key, value) {
		fputs(before, out);
		write_member(out, key, value);
		before = ",\n";
	}
	fputs("\n}\n", out);
}
