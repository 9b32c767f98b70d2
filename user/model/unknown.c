// SPDX-License-Identifier: GPL-2.0-only
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/phrase.h"
#include "base/text.h"
#include "model/unknown.h"

#define NOT_SUMMED "not_summed"
#define MAX_NAMES_SHOWN 5

void unknown_pool_init(struct unknown_pool *pool)
{
	pool->summed = must(json_array());
	pool->merging = must(json_array());
	pool->separate = must(json_array());
}

void unknown_pool_free(struct unknown_pool *pool)
{
	json_decref(pool->summed);
	json_decref(pool->merging);
	json_decref(pool->separate);
}

/* Only the keys of @names matter: it serves as a set. */
static void collect_names(json_t *names, const json_t *owner)
{
	json_t *unknown;
	size_t i;

	json_array_foreach(owner, i, unknown) {
		json_object_update(names, unknown);
		if (!json_object_update(names,
					json_object_get(unknown, NOT_SUMMED)))
			json_object_del(names, NOT_SUMMED);
	}
}

const char *unknown_pool_names(const struct unknown_pool *pool)
{
	json_t *names = json_object(), *value;
	const char *list = "", *name;
	size_t count = 0;

	collect_names(names, pool->summed);
	collect_names(names, pool->separate);
	json_object_foreach(names, name, value) {
		char *text;

		if (++count > MAX_NAMES_SHOWN)
			continue;
		text = text_escape(phrase("%.64s", *name ? name : "\"\""));
		phrase_append(&list, ", ", text);
		free(text);
	}
	json_decref(names);
	if (count > MAX_NAMES_SHOWN)
		return phrase("%s and %s more", list,
			      count_text(count - MAX_NAMES_SHOWN));
	return list;
}

static bool is_among(const char *name, const char *const names[])
{
	for (; *names; names++)
		if (*name == **names && !strcmp(name, *names))
			return true;
	return false;
}

json_t *unknown_read(json_t *owner, const json_t *object,
		     const char *const known[])
{
	json_t *unknown = NULL, *value;
	const char *name;

	json_object_foreach((json_t *)object, name, value) {
		if (is_among(name, known))
			continue;
		if (!unknown) {
			unknown = must(json_object());
			json_array_append_new(owner, unknown);
		}
		json_object_set(unknown, name, value);
	}
	return unknown;
}

/* A copy, because json_write_lines() abbreviates strings where they stand. */
void unknown_write(json_t *object, const json_t *unknown)
{
	if (unknown)
		json_object_update_new(object, must(json_deep_copy(unknown)));
}

static json_t *pad_with_nulls(json_t *list, size_t size)
{
	for (size_t i = json_array_size(list); i < size; i++)
		json_array_append_new(list, json_null());
	return list;
}

/* The lists of an earlier merge. Anything else of that name is one more unknown member. */
static json_t *earlier_lists(const json_t *unknown, size_t nr_runs)
{
	json_t *lists = json_object_get(unknown, NOT_SUMMED), *list;
	const char *name;

	json_object_foreach(lists, name, list) {
		json_t *in_place = json_object_get(unknown, name);

		if (json_array_size(list) != nr_runs ||
		    (in_place && in_place != lists &&
		     !json_equal(in_place, json_array_get(list, 0))))
			return NULL;
	}
	return json_is_object(lists) ? lists : NULL;
}

static void move_to_lists(json_t *unknown, size_t first_run, size_t nr_runs)
{
	json_t *earlier = earlier_lists(unknown, nr_runs);
	json_t *lists = json_object(), *list, *value;
	const char *name;

	json_object_foreach(earlier, name, value) {
		list = pad_with_nulls(json_array(), first_run);
		json_array_extend(list, value);
		json_object_set_new(lists, name, list);
	}
	json_object_foreach(unknown, name, value) {
		if (value == earlier || json_object_get(earlier, name))
			continue;
		list = pad_with_nulls(json_array(), first_run);
		json_array_append(list, value);
		json_object_set_new(lists, name, list);
	}
	json_object_clear(unknown);
	json_object_set_new(unknown, NOT_SUMMED, lists);
}

static void move_all(json_t *into, json_t *from)
{
	if (into == from)
		return;
	json_array_extend(into, from);
	json_array_clear(from);
}

void unknown_begin_merge(struct unknown_pool *sum, struct unknown_pool *from,
			 size_t first_run, size_t nr_runs)
{
	json_t *unknown;
	size_t i;

	json_array_foreach(from->summed, i, unknown)
		move_to_lists(unknown, first_run, nr_runs);
	move_all(sum->merging, from->summed);
	move_all(sum->separate, from->separate);
}

static bool has_value(const json_t *list, size_t run)
{
	return run < json_array_size(list) &&
	       !json_is_null(json_array_get(list, run));
}

bool unknown_clash(json_t *a, json_t *b)
{
	json_t *a_lists = json_object_get(a, NOT_SUMMED), *list;
	const char *name;

	json_object_foreach(json_object_get(b, NOT_SUMMED), name, list)
		for (size_t run = 0; run < json_array_size(list); run++)
			if (has_value(list, run) &&
			    has_value(json_object_get(a_lists, name), run))
				return true;
	return false;
}

void unknown_merge(json_t **into, json_t *from)
{
	json_t *lists = json_object_get(*into, NOT_SUMMED), *theirs;
	const char *name;

	if (!*into) {
		*into = from;
		return;
	}
	json_object_foreach(json_object_get(from, NOT_SUMMED), name, theirs) {
		json_t *mine = json_object_get(lists, name);

		if (!mine) {
			json_object_set(lists, name, theirs);
			continue;
		}
		pad_with_nulls(mine, json_array_size(theirs));
		for (size_t run = 0; run < json_array_size(theirs); run++)
			if (has_value(theirs, run))
				json_array_set(mine, run,
					       json_array_get(theirs, run));
	}
	json_object_clear(from);
}

static bool all_equal(const json_t *list)
{
	for (size_t i = 1; i < json_array_size(list); i++)
		if (!json_equal(json_array_get(list, 0),
				json_array_get(list, i)))
			return false;
	return true;
}

void unknown_finish_merge(struct unknown_pool *sum, size_t nr_runs)
{
	json_t *unknown, *list;
	const char *name;
	size_t i;

	json_array_foreach(sum->merging, i, unknown) {
		json_t *lists = json_object_get(unknown, NOT_SUMMED);

		json_object_foreach(lists, name, list) {
			pad_with_nulls(list, nr_runs);
			if (all_equal(list) && strcmp(name, NOT_SUMMED) != 0)
				json_object_set(unknown, name,
						json_array_get(list, 0));
		}
	}
	move_all(sum->summed, sum->merging);
}
