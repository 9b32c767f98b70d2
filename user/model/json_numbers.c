// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "model/json.h"
#include "model/json_numbers.h"

#define WRAPPER_START "{\"wrapped\":0.5,\"digits\":\""
#define WRAPPER_END "\"}"

/* False also for what is no number at all, which is left for the parser to refuse. */
static bool needs_wrapper(const char *number, size_t length)
{
	json_error_t error;
	json_t *value = json_loadb(number, length, JSON_DECODE_ANY, &error);
	bool is_real = json_is_real(value);

	if (!value)
		return json_error_code(&error) == json_error_numeric_overflow &&
		       (size_t)error.position == length;
	json_decref(value);
	return is_real;
}

char *json_wrap_numbers(const char *text, size_t size, size_t *new_size)
{
	struct json_position position = {};
	char *wrapped;
	FILE *out = must(open_memstream(&wrapped, new_size));

	for (const char *at = text; at < text + size;) {
		size_t length = 0;

		if (!position.in_string && strchr("-0123456789", *at))
			length = strspn(at, "0123456789+-.eE");
		if (length && needs_wrapper(at, length))
			fprintf(out, WRAPPER_START "%.*s" WRAPPER_END,
				(int)length, at);
		else
			fwrite(at, MAX(length, 1), 1, out);
		json_position_advance(&position, *at);
		at += MAX(length, 1);
	}
	fclose(out);
	return wrapped;
}

void json_unwrap_numbers(char *text)
{
	const char *rest = text, *wrapper;

	while ((wrapper = strstr(rest, WRAPPER_START))) {
		const char *digits = wrapper + strlen(WRAPPER_START);
		size_t before = wrapper - rest, length = strcspn(digits, "\"");

		memmove(text, rest, before);
		memmove(text + before, digits, length);
		text += before + length;
		rest = digits + length + strlen(WRAPPER_END);
	}
	memmove(text, rest, strlen(rest) + 1);
}

const char *json_wrapped_digits(const json_t *value)
{
	if (!json_is_real(json_object_get(value, "wrapped")))
		return NULL;
	return json_string_value(json_object_get(value, "digits"));
}
