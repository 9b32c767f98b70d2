// SPDX-License-Identifier: GPL-2.0-only
#include "model/recording_json.h"

#define REPLAY "replay"
#define MEMBERS                                                     \
	"batch stores_with_path stores_on_path copy_ns destroy_ns " \
	"lookup_ns iteration_ns gap_search_ns"

static const char *const time_names[NR_REPLAY_TIMES] = {
	[REPLAY_COPY] = "copy_ns",
	[REPLAY_DESTROY] = "destroy_ns",
	[REPLAY_LOOKUP] = "lookup_ns",
	[REPLAY_ITERATION] = "iteration_ns",
	[REPLAY_GAP_SEARCH] = "gap_search_ns",
};

void replay_to_json(json_t *root, const struct replay_figures *replay)
{
	json_t *object;

	if (!replay->batch)
		return;
	object = json_object();
	set_number(object, "batch", replay->batch);
	set_number(object, "stores_with_path", replay->stores_with_path);
	set_number(object, "stores_on_path", replay->stores_on_path);
	for (int time = 0; time < NR_REPLAY_TIMES; time++)
		if (replay->ns[time] > 0)
			set_real(object, time_names[time], replay->ns[time]);
	unknown_write(object, replay->unknown);
	json_object_set_new(root, REPLAY, object);
}

void replay_from_json(struct reader *reader, const json_t *root,
		      struct recording *rec)
{
	const json_t *object = json_object_get(root, REPLAY);
	struct replay_figures *replay = &rec->replay;

	/* A sum has none, but one that an older maplescope made lists its runs'. */
	json_decref(unknown_take_values(&rec->unknown, root, REPLAY));
	if (!json_has(root, REPLAY) || unknown_is_listed(root, REPLAY))
		return;
	replay->batch = get_number(reader, object, "batch");
	replay->stores_with_path =
		get_number(reader, object, "stores_with_path");
	replay->stores_on_path = get_number(reader, object, "stores_on_path");
	if (!replay->batch)
		reader_fault(reader, "'batch' cannot be 0");
	if (replay->stores_on_path > replay->stores_with_path)
		reader_fault(reader,
			     "'stores_on_path' is above 'stores_with_path'");
	for (int time = 0; time < NR_REPLAY_TIMES; time++)
		if (json_has(object, time_names[time]))
			replay->ns[time] = as_positive(
				reader,
				json_object_get(object, time_names[time]),
				time_names[time]);
	replay->unknown = unknown_read(object, MEMBERS);
}
