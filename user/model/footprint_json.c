// SPDX-License-Identifier: GPL-2.0-only
#include "model/recording_json.h"

#define FOOTPRINTS "footprints"
#define MAX_FOOTPRINTS 256
#define MEMBERS                                                    \
	"engine nodes_allocated live_nodes live_bytes leaf_slots " \
	"leaf_slots_used height"

static json_t *footprint_to_json(const struct footprint *footprint)
{
	json_t *object = json_object();

	set_text(object, "engine", footprint->engine);
	if (footprint->nodes_allocated)
		set_number(object, "nodes_allocated",
			   footprint->nodes_allocated);
	set_number(object, "live_nodes", footprint->live_nodes);
	set_number(object, "live_bytes", footprint->live_bytes);
	set_number(object, "leaf_slots", footprint->leaf_slots);
	set_number(object, "leaf_slots_used", footprint->leaf_slots_used);
	set_number(object, "height", footprint->height);
	unknown_write(object, footprint->unknown);
	return object;
}

void footprints_to_json(json_t *root, const struct recording *rec)
{
	json_t *all = json_array();

	for_each_footprint(rec, footprint)
		json_array_append_new(all, footprint_to_json(footprint));
	set_array(root, FOOTPRINTS, all);
}

static void check_figures(struct reader *reader,
			  const struct footprint *footprint)
{
	if (footprint->leaf_slots_used > footprint->leaf_slots)
		reader_fault(reader, "'leaf_slots_used' is above 'leaf_slots'");
	if (footprint->live_nodes > footprint->live_bytes ||
	    (footprint->live_bytes && !footprint->live_nodes))
		reader_fault(reader, "'live_bytes' contradicts 'live_nodes'");
}

static void footprint_from_json(struct reader *reader, const json_t *object,
				struct recording *rec)
{
	struct footprint footprint = {};

	snprintf(footprint.engine, sizeof(footprint.engine), "%s",
		 get_name(reader, object, "engine"));
	if (json_has(object, "nodes_allocated"))
		footprint.nodes_allocated =
			get_number(reader, object, "nodes_allocated");
	footprint.live_nodes = get_number(reader, object, "live_nodes");
	footprint.live_bytes = get_number(reader, object, "live_bytes");
	footprint.leaf_slots = get_number(reader, object, "leaf_slots");
	footprint.leaf_slots_used =
		get_number(reader, object, "leaf_slots_used");
	footprint.height = get_number(reader, object, "height");
	check_figures(reader, &footprint);
	if (footprints_find(rec, footprint.engine))
		reader_fault(reader, "engine %s already has one",
			     footprint.engine);
	footprint.unknown = unknown_read(object, MEMBERS);
	*APPEND(rec->footprints, rec->nr_footprints) = footprint;
}

static void list_from_json(struct reader *reader, json_t *list,
			   struct recording *rec)
{
	json_t *holder = json_pack("{sO}", FOOTPRINTS, list), *object;
	json_t *checked = get_array(reader, holder, FOOTPRINTS, MAX_FOOTPRINTS);
	size_t i;

	json_array_foreach(checked, i, object) {
		snprintf(reader->place, sizeof(reader->place),
			 "footprint %zu: ", i + 1);
		footprint_from_json(reader, object, rec);
	}
	*reader->place = '\0';
	json_decref(holder);
}

/* A sum that an older maplescope made has a list for each run that had one. */
void footprints_from_json(struct reader *reader, const json_t *root,
			  struct recording *rec)
{
	json_t *lists = unknown_take_values(&rec->unknown, root, FOOTPRINTS);

	if (json_array_size(lists))
		list_from_json(reader, json_array_get(lists, 0), rec);
	for (size_t i = 1; i < json_array_size(lists); i++) {
		struct recording *run = recording_create();

		list_from_json(reader, json_array_get(lists, i), run);
		footprints_merge(rec, run);
		recording_destroy(run);
	}
	if (unknown_is_listed(root, FOOTPRINTS) &&
	    json_array_size(lists) != rec->nr_parts)
		footprints_free(rec);
	json_decref(lists);
}
