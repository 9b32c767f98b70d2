// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/phrase.h"
#include "base/text.h"
#include "model/json.h"
#include "model/json_lines.h"

#define LONG_TEXTS "long_texts"
/* Only a string makes a line longer than this. */
#define USUAL_LINE_BYTES 400
#define MAX_STRING_BYTES 800
/* An abbreviation and a piece share a line, and quoting can double both. */
#define PIECE_BYTES 190

static void for_each_string(json_t *value,
			    void (*visit)(json_t *string, json_t *long_texts),
			    json_t *long_texts)
{
	const char *key;
	json_t *child;
	size_t i;

	if (json_is_string(value))
		visit(value, long_texts);
	json_array_foreach(value, i, child)
		for_each_string(child, visit, long_texts);
	json_object_foreach(value, key, child)
		for_each_string(child, visit, long_texts);
}

/* A piece ends between two UTF-8 characters. */
static int piece_length(const char *text)
{
	int length = (int)strnlen(text, PIECE_BYTES);

	while ((text[length] & 0xc0) == 0x80)
		length--;
	return length;
}

static void abbreviate(json_t *string, json_t *long_texts)
{
	const char *text = json_string_value(string);
	const char *abbreviation;
	json_t *pieces;

	if (json_dumpb(string, NULL, 0, JSON_ENCODE_ANY) <= MAX_STRING_BYTES)
		return;
	pieces = json_array();
	for (const char *at = text; *at; at += piece_length(at))
		json_array_append_new(pieces,
				      json_stringn(at, piece_length(at)));
	abbreviation = phrase("%.*s... [long text %zu]", piece_length(text),
			      text, json_object_size(long_texts) + 1);
	json_object_set_new(long_texts, abbreviation, pieces);
	json_string_set(string, abbreviation);
}

static void restore(json_t *string, json_t *long_texts)
{
	json_t *pieces = json_object_get(long_texts, json_string_value(string));
	json_t *piece;
	char *text;
	FILE *out;
	size_t i;

	if (!json_array_size(pieces))
		return;
	out = text_stream(&text);
	json_array_foreach(pieces, i, piece)
		if (json_is_string(piece))
			fputs(json_string_value(piece), out);
	fclose(out);
	/* Each is used once, so that a small file cannot grow without bound. */
	json_array_clear(pieces);
	json_string_set(string, text);
	free(text);
}

void json_restore_long_texts(json_t *root)
{
	json_t *long_texts = json_incref(json_object_get(root, LONG_TEXTS));

	if (!long_texts)
		return;
	json_object_del(root, LONG_TEXTS);
	for_each_string(root, restore, long_texts);
	json_decref(long_texts);
}

/* Up to and including the next comma that is outside a string. */
static size_t unbreakable_length(const char *text)
{
	struct json_position position = {};
	size_t length = 0;

	while (text[length]) {
		json_position_advance(&position, text[length]);
		if (text[length++] == ',' && !position.in_string)
			break;
	}
	return length;
}

static void write_wrapped(FILE *out, const json_t *value, size_t column)
{
	char *text = must(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY));
	size_t length;

	for (const char *at = text; *at; at += length) {
		length = unbreakable_length(at);
		if (at != text && column + length >= USUAL_LINE_BYTES)
			column = fprintf(out, "\n   ") - 1;
		column += fwrite(at, 1, length, out);
	}
	free(text);
}

/* Each member, and each object in a list, starts a line, so that diffs read well. */
static void write_member(FILE *out, const char *key, const json_t *value)
{
	json_t *name = json_string(key), *item;
	char *quoted = must(json_dumps(name, JSON_ENCODE_ANY));
	int column = fprintf(out, " %s: ", quoted);
	size_t i;

	json_decref(name);
	free(quoted);

	if (!json_is_object(json_array_get(value, 0))) {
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

	for_each_string(root, abbreviate, long_texts);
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
