/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_JSON_H
#define MODEL_JSON_H

/* Checked access to JSON that may come from anywhere. */

#include <jansson.h>

#include "base/error.h"

/* Parses a file, unless it is too large once decompressed, or too deeply nested. */
json_t *json_load_bounded(const char *path, struct error *err);

/* Whether that would accept @root, once it is written. */
bool json_is_within_bounds(const json_t *root);

/* The position in JSON text that is read a byte at a time. */
struct json_position {
	int depth;
	bool in_string, escaped;
};

void json_position_advance(struct json_position *position, char byte);

/* Keeps the first fault, so that a reader need look only at the end. */
struct reader {
	char fault[256];
	char place[96]; /* such as "series 3: " */
	bool may_be_newer; /* the fault is a choice that this version lacks */
};

void reader_fault(struct reader *reader, const char *fmt, ...)
	PRINTF_LIKE(2, 3);

/* Whether a member is present and not null. */
bool json_has(const json_t *object, const char *key);

/* After a fault these return zero, an empty string, or NULL. */
uint64_t as_number(struct reader *reader, const json_t *value,
		   const char *what);
double as_positive(struct reader *reader, const json_t *value,
		   const char *what);
uint64_t get_number(struct reader *reader, const json_t *object,
		    const char *key);
bool get_flag(struct reader *reader, const json_t *object, const char *key);
const char *get_string(struct reader *reader, const json_t *object,
		       const char *key);
/* An escaped copy, which the caller frees. */
char *get_text(struct reader *reader, const json_t *object, const char *key);
char *get_optional_text(struct reader *reader, const json_t *object,
			const char *key);
/* A string that every export can write without quoting: see docs/format.md. */
const char *get_name(struct reader *reader, const json_t *object,
		     const char *key);
int get_choice(struct reader *reader, const json_t *object, const char *key,
	       const char *const names[], int count);
/* An absent array is an empty one. */
json_t *get_array(struct reader *reader, const json_t *object, const char *key,
		  size_t most);

/* These leave out a NULL string and an empty array. */
void set_number(json_t *object, const char *key, uint64_t value);
void set_real(json_t *object, const char *key, double value);
void set_text(json_t *object, const char *key, const char *text);
void set_array(json_t *object, const char *key, json_t *array);

#endif
