// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/phrase.h"
#include "base/text.h"
#include "model/unknown.h"

#define NOT_SUMMED "not_summed"
#define MAX_LIST_LENGTH 200

static bool is_among(const char *name, const char *words)
{
	size_t length = strlen(name);

	for (const char *at = words; *at; at += strspn(at, " ")) {
		if (strcspn(at, " ") == length && !strncmp(at, name, length))
			return true;
		at += strcspn(at, " ");
	}
	return false;
}

/* A deep copy whose strings and keys are escaped, as all of a recording's are. */
static json_t *escaped_copy(json_t *value)
{
	json_t *copy = json_is_object(value) ? json_object() : json_copy(value);
	const char *key;
	char *text = NULL;
	json_t *child;
	size_t i;

	if (json_is_string(value)) {
		text_replace(&text, json_string_value(value));
		json_string_set(copy, text);
	}
	json_array_foreach(value, i, child)
		json_array_set_new(copy, i, escaped_copy(child));
	json_object_foreach(value, key, child) {
		text_replace(&text, key);
		json_object_set_new(copy, text, escaped_copy(child));
	}
	free(text);
	return copy;
}

json_t *unknown_read(const json_t *object, const char *known)
{
	json_t *found = json_object(), *unknown, *value;
	const char *name;

	json_object_foreach((json_t *)object, name, value)
		if (!is_among(name, known))
			json_object_set(found, name, value);
	unknown = json_object_size(found) ? escaped_copy(found) : NULL;
	json_decref(found);
	return unknown;
}

/* A copy, because json_write_lines() abbreviates strings where they stand. */
void unknown_write(json_t *object, const json_t *unknown)
{
	json_object_update_new(object, json_deep_copy(unknown));
}

/* Adds the values of one run, or those that an earlier merge listed, to @lists. */
static void list_values(json_t *lists, const json_t *unknown)
{
	json_t *earlier = json_object_get(unknown, NOT_SUMMED);
	json_t *all = json_copy((json_t *)unknown), *value;
	const char *name;

	json_object_del(all, NOT_SUMMED);
	json_object_update(all, earlier);
	json_object_foreach(all, name, value) {
		if (!json_object_get(lists, name))
			json_object_set_new(lists, name, json_array());
		if (json_is_array(json_object_get(earlier, name)))
			json_array_extend(json_object_get(lists, name), value);
		else
			json_array_append(json_object_get(lists, name), value);
	}
	json_decref(all);
}

void unknown_merge(json_t **into, const json_t *from)
{
	json_t *sum, *lists, *value;
	const char *name;

	if (!*into && !from)
		return;
	sum = json_object();
	lists = json_object();
	list_values(lists, *into);
	list_values(lists, from);
	json_object_foreach(*into, name, value)
		if (json_equal(value, json_object_get(from, name)))
			json_object_set(sum, name, value);
	json_object_set_new(sum, NOT_SUMMED, lists);
	json_decref(*into);
	*into = sum;
}

json_t *unknown_take_values(json_t **unknown, const json_t *object,
			    const char *name)
{
	json_t *lists = json_object_get(*unknown, NOT_SUMMED);
	json_t *values = json_incref(json_object_get(lists, name));

	if (values) {
		json_object_del(lists, name);
		if (!json_object_size(lists))
			json_object_del(*unknown, NOT_SUMMED);
		if (!json_object_size(*unknown)) {
			json_decref(*unknown);
			*unknown = NULL;
		}
	}
	if (json_is_array(values))
		return values;
	json_decref(values);
	return json_has(object, name) ?
		       json_pack("[O]", json_object_get(object, name)) :
		       json_array();
}

bool unknown_is_listed(const json_t *object, const char *name)
{
	return json_has(json_object_get(object, NOT_SUMMED), name);
}

uint64_t unknown_take_greatest(struct reader *reader, json_t **unknown,
			       const json_t *object, const char *name)
{
	json_t *values = unknown_take_values(unknown, object, name), *value;
	uint64_t greatest = 0;
	size_t i;

	json_array_foreach(values, i, value) {
		uint64_t number = as_number(reader, value, name);

		greatest = MAX(greatest, number);
	}
	json_decref(values);
	return greatest;
}

void unknown_list_names(const char **list, const json_t *unknown)
{
	json_t *lists = json_object(), *values;
	const char *name;

	list_values(lists, unknown);
	json_object_foreach(lists, name, values)
		if (strlen(*list) < MAX_LIST_LENGTH)
			phrase_append_once(list, ", ", phrase("%.64s", name));
	json_decref(lists);
}
