/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_JSON_NUMBERS_H
#define MODEL_JSON_NUMBERS_H

/*
 * jansson refuses an integer of 2^63 or more, and rounds a fraction. To keep such
 * a number exact, it is wrapped before parsing, as {"wrapped":0.5,"digits":"1e999"},
 * and unwrapped in the text that is written. A file cannot imitate a wrapper,
 * because its own 0.5 would be wrapped too.
 */

#include <jansson.h>

/* A copy of the JSON @text with those numbers wrapped, which the caller frees. */
char *json_wrap_numbers(const char *text, size_t size, size_t *new_size);
/* Edits what json_dumps() wrote with JSON_COMPACT. */
void json_unwrap_numbers(char *text);
/* The number that @value wraps, or NULL if it is no wrapper. */
const char *json_wrapped_digits(const json_t *value);

#endif
