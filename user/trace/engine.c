// SPDX-License-Identifier: GPL-2.0-only
/* A carried engine's stores, by fentry or kprobe on each path's function. */

#include <string.h>

#include "trace/calls.h"
#include "trace/subjects.h"

static const struct {
	enum path_kind path;
	const char *name;
} cases[NR_ENGINE_TALLIES] = {
	[TALLY_APPEND_START] = { PATH_APPEND, "start" },
	[TALLY_APPEND_MIDDLE] = { PATH_APPEND, "middle" },
	[TALLY_APPEND_END] = { PATH_APPEND, "end" },
	[TALLY_ONE_PIVOT] = { PATH_SLOT_STORE, "one pivot" },
	[TALLY_TWO_PIVOTS] = { PATH_SLOT_STORE, "two pivots" },
	[TALLY_HEIGHT_1] = { PATH_SPLIT, "height 1" },
	{ PATH_SPLIT, "height 2" },
	{ PATH_SPLIT, "height 3" },
	{ PATH_SPLIT, "height 4" },
	{ PATH_SPLIT, "height 5" },
	{ PATH_SPLIT, "height 6" },
	{ PATH_SPLIT, "height 7" },
	{ PATH_SPLIT, "height 8+" },
};

struct engine_probe {
	struct call_probe calls;
	/* The path under which each site's missed calls are counted. */
	enum path_kind missed_as[MAX_CALL_SITES];
};

/* mas_wr_bnode() also rebalances, and a root function may be part of another store. */
static enum path_kind missed_path(enum path_kind path, bool big_node)
{
	return (big_node && path == PATH_SPLIT) || path == PATH_STORE_ROOT ||
			       path == PATH_NEW_ROOT ?
		       PATH_UNKNOWN :
		       path;
}

static const char *function_of(const struct ms_engine_info *engine,
			       enum path_kind path)
{
	return path == PATH_EXACT_FIT ?
		       "mas_wr_exact_fit" :
		       store_function(path, engine->flags & MS_ENGINE_BIG_NODE);
}

static struct series *series_of(const struct ms_engine_info *engine,
				struct recording *rec, enum path_kind path)
{
	struct series *series = subject_series(rec, engine, OP_STORE,
					       TREE_OTHER, path,
					       function_of(engine, path));

	series->machine_wide = true;
	return series;
}

void engine_list_series(struct recording *rec, struct session *session,
			const struct ms_engine_info *engine)
{
	for (enum path_kind path = 0; path < NR_STORE_PATHS; path++)
		series_of(engine, rec, path);
}

static int attach(struct probe *probe, struct session *session,
		  struct error *err)
{
	struct engine_probe *self = (struct engine_probe *)probe;
	const struct ms_engine_info *engine = probe->engine;
	bool big_node = engine->flags & MS_ENGINE_BIG_NODE;
	uint64_t bare, probed;

	for (enum path_kind path = 0; path < PATH_UNKNOWN; path++) {
		struct call_site *site =
			&self->calls.sites[self->calls.nr_sites];

		if (big_node && path == PATH_REBALANCE)
			continue;
		snprintf(site->programs, sizeof(site->programs), "%s",
			 name_of_path[big_node && path == PATH_SPLIT ?
					      PATH_UNKNOWN :
					      path]);
		snprintf(site->function, sizeof(site->function), "%s__%s",
			 engine->name, function_of(engine, path));
		self->missed_as[self->calls.nr_sites++] =
			missed_path(path, big_node);
	}
	if (object_open(&probe->object, session, PROGRAMS_ENGINE,
			NR_ENGINE_TALLIES, err))
		return -1;
	bare = probe_time_store(probe);
	if (calls_attach(&self->calls, err))
		return -1;
	probed = probe_time_store(probe);
	if (probed > bare)
		session->shared->store_cost_ns[probe->ops->source == BY_KPROBE] =
			probed - bare;
	return 0;
}

static void read_series(struct probe *probe, struct recording *rec)
{
	struct engine_probe *self = (struct engine_probe *)probe;

	for (enum path_kind path = 0; path < NR_STORE_PATHS; path++)
		probe_fill(probe, STORE_TALLY(0, path),
			   series_of(probe->engine, rec, path));
	calls_read_missed(&self->calls);
	for (size_t i = 0; i < self->calls.nr_sites; i++)
		series_of(probe->engine, rec, self->missed_as[i])->count +=
			self->calls.sites[i].missed;
	for (unsigned int tally = TALLY_APPEND_START; tally < NR_ENGINE_TALLIES;
	     tally++) {
		struct series *series =
			series_of(probe->engine, rec, cases[tally].path);
		struct series_case *part;
		struct hist hist;
		uint64_t count;

		probe->series[tally] = series;
		object_read(&probe->object, tally, &count, &hist);
		if (!count)
			continue;
		part = series_case(series, cases[tally].name);
		part->count = count;
		part->hist = hist;
		series->count += count;
		hist_merge(&series->hist, &hist);
	}
}

static void finish(struct probe *probe, struct recording *rec)
{
	const struct ms_engine_info *engine = probe->engine;

	if (series_of(engine, rec, PATH_UNKNOWN)->count)
		probe_undercounts(
			probe, rec,
			"the probe missed the path of some stores, which are counted as unknown",
			calls_remedy(probe));
	calls_finish(probe, rec);
	recording_add_note(
		rec, "Engine %s is %s.%s", engine->name, engine->source,
		engine->flags & MS_ENGINE_SHEAF_SHIM ?
			" A stand-in serves its slab sheaves, so its node allocation cost is not the kernel's." :
			"");
}

#define ENGINE_OPS(how)                                                     \
	{                                                                   \
		.source = (how), .size = sizeof(struct engine_probe),       \
		.start = calls_start, .stop = calls_stop, .attach = attach, \
		.read = read_series, .finish = finish                       \
	}

const struct probe_ops engine_fentry_ops = ENGINE_OPS(BY_FENTRY);
const struct probe_ops engine_kprobe_ops = ENGINE_OPS(BY_KPROBE);
