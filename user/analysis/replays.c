// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/replays.h"

static const struct {
	enum item_kind kind;
	enum metric metric;
} rows[NR_REPLAY_TIMES] = {
	[REPLAY_COPY] = { ITEM_WHOLE_TREES, METRIC_COPY },
	[REPLAY_DESTROY] = { ITEM_WHOLE_TREES, METRIC_DESTROY },
	[REPLAY_LOOKUP] = { ITEM_READS, METRIC_LOOKUP },
	[REPLAY_ITERATION] = { ITEM_READS, METRIC_ITERATION },
	[REPLAY_GAP_SEARCH] = { ITEM_READS, METRIC_GAP_SEARCH },
};

static void add_figure(struct comparison *cmp, enum item_kind kind,
		       enum metric metric, enum side_name side, double value)
{
	for_each_item_of(cmp, kind, item)
		sample_add(&item->results[metric].runs[side], value);
}

void replay_add_run(struct comparison *cmp, enum side_name side,
		    const struct recording *rec)
{
	const struct replay_figures *replay = &rec->replay;
	struct side *mine = &cmp->sides[side];

	if (!replay->batch)
		return;
	mine->batch = !mine->replayed_runs++ || mine->batch == replay->batch ?
			      replay->batch :
			      0;
	for_each_in(note, rec->notes, rec->nr_notes)
		if (!strlist_has(&mine->replay_notes, *note))
			strlist_add(&mine->replay_notes, *note);
	for (enum replay_time time = 0; time < NR_REPLAY_TIMES; time++)
		if (replay->ns[time] > 0)
			add_figure(cmp, rows[time].kind, rows[time].metric,
				   side, replay->ns[time]);
	if (replay->stores_with_path)
		sample_add(&comparison_total(cmp, replayed_operation)
				    ->results[METRIC_ON_PATH]
				    .runs[side],
			   100 * (double)replay->stores_on_path /
				   (double)replay->stores_with_path);
}

bool sides_are_of_one_replay(const struct comparison *cmp)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	return side_is_replayed(base) && side_is_replayed(new) && base->batch &&
	       base->batch == new->batch;
}
