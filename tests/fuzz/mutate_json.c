// SPDX-License-Identifier: GPL-2.0-only
/* Changed bytes seldom get past the JSON parser, so most changes are to one value. */
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/base.h"
#include "tests/fuzz/fuzz.h"

static json_t *other_value(const json_t *old, uint64_t *seed)
{
	uint64_t dice = random_next(seed);
	char text[512] = "";

	if (json_is_integer(old) && dice % 8)
		return json_integer((LLONG_MAX >> (dice >> 8) % 64) -
				    (dice >> 16 & 1 ? 0 : 1));
	if (json_is_string(old) && dice % 8) {
		size_t length = MIN(json_string_length(old), sizeof(text));

		memcpy(text, json_string_value(old), length);
		return json_stringn(text,
				    LLVMFuzzerMutate((uint8_t *)text, length,
						     sizeof(text)));
	}
	if (json_is_boolean(old))
		return json_boolean(json_is_false(old));
	return dice >> 8 & 1 ? json_array() : NULL;
}

/* Returns what takes @value's place, or NULL for nothing. */
static json_t *mutate(json_t *value, uint64_t *seed)
{
	size_t size = json_array_size(value) + json_object_size(value), at;
	json_t *child;
	void *member;

	if (!size || random_next(seed) % 16 == 0)
		return other_value(value, seed);
	at = random_next(seed) % size;
	if (json_is_array(value)) {
		child = mutate(json_array_get(value, at), seed);
		if (json_array_set_new(value, at, child))
			json_array_remove(value, at);
		return json_incref(value);
	}
	for (member = json_object_iter(value); at; at--)
		member = json_object_iter_next(value, member);
	child = mutate(json_object_iter_value(member), seed);
	json_object_iter_set_new(value, member, child ? child : json_null());
	return json_incref(value);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room,
			       unsigned int seed)
{
	json_t *old = seed % 4 ? json_loadb((char *)data, size, 0, NULL) : NULL;
	json_t *new = old ? mutate(old, &(uint64_t){ seed }) : NULL;
	char *text = json_dumps(new, JSON_COMPACT);

	if (text && strlen(text) <= room) {
		size = strlen(text);
		memcpy(data, text, size);
	} else {
		size = LLVMFuzzerMutate(data, size, room);
	}
	free(text);
	json_decref(new);
	json_decref(old);
	return size;
}
