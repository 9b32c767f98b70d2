// SPDX-License-Identifier: GPL-2.0-only
/* Changed bytes seldom get past the JSON parser, so most changes are to one value. */
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/base.h"
#include "tests/fuzz/fuzz.h"

#define PICK(choices, seed) ((choices)[random_next(seed) % ARRAY_SIZE(choices)])

/* What a newer maplescope might write: a name, or a member, that this one lacks. */
static void add_unknown(json_t *object, uint64_t *seed)
{
	static const char *const named[] = { "op", "tree", "path", "source",
					     "context" };
	static const char *const names[] = {
		"gap_search", "store", "free_iova", "vma",     "maple",
		"ok",	      "split", "unknown",   "New-1.x",
	};
	static const char *const members[] = { "new", "newer", "not_summed", "",
					       "\"\x1b\x7f" };
	static const char *const values[] = {
		"1",
		"0.1",
		"1e300",
		"null",
		"\"\\u202e\"",
		"{\"new\":[1]}",
		"{\"new\":[1,null]}",
		"[[[[[[[[{}]]]]]]]]",
	};
	const char *key = PICK(named, seed);

	if (json_object_get(object, key))
		json_object_set_new(object, key,
				    json_string(PICK(names, seed)));
	else
		json_object_set_new(object, PICK(members, seed),
				    json_loads(PICK(values, seed),
					       JSON_DECODE_ANY, NULL));
}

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

	if (json_is_object(value) && random_next(seed) % 6 == 0) {
		add_unknown(value, seed);
		return json_incref(value);
	}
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
