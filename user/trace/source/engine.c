// SPDX-License-Identifier: GPL-2.0-only
/* A carried engine's stores, by its hooks, or by fentry or kprobe on each path's function. */

#include "trace/probe/hooks.h"
#include "trace/probe/stores.h"

#include "engine.skel.h"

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
	/* The path under which each site's withheld calls are counted. */
	enum path_kind withheld_as[NR_STORE_PATHS];
	uint64_t bare_store_ns;
};

/* In an engine, exact fits have a function of their own. */
static const char *function_of(const struct probe_plan *plan,
			       enum path_kind path)
{
	if (path == PATH_EXACT_FIT)
		return "mas_wr_exact_fit";
	return store_function(plan->op, path,
			      plan->engine->flags & MS_ENGINE_BIG_NODE);
}

static struct series *series_of(const struct probe_plan *plan,
				struct recording *rec, enum path_kind path)
{
	const struct operation *op = plan->op;
	struct series *series =
		engine_series(rec, plan->engine, op, op->trees[OTHER_TREE].name,
			      op->paths[path].name, function_of(plan, path));

	series->machine_wide = true;
	return series;
}

static void list_series(const struct probe_plan *plan,
			const struct session *session, struct recording *rec)
{
	for (enum path_kind path = 0; path < NR_STORE_PATHS; path++)
		series_of(plan, rec, path);
}

static void add_site(struct probe *probe, struct call_programs programs,
		     enum path_kind path, enum path_kind withheld_as)
{
	struct engine_probe *self = (struct engine_probe *)probe;

	self->withheld_as[self->calls.nr_sites] = withheld_as;
	calls_add_site(probe, programs,
		       phrase("%s__%s", probe->engine->name,
			      function_of(probe->plan, path)));
}

static void add_sites(struct probe *probe, const struct engine_bpf *skel)
{
	add_site(probe, PROGRAMS_OF(skel, exact_fit), PATH_EXACT_FIT,
		 PATH_EXACT_FIT);
	add_site(probe, PROGRAMS_OF(skel, append), PATH_APPEND, PATH_APPEND);
	add_site(probe, PROGRAMS_OF(skel, slot_store), PATH_SLOT_STORE,
		 PATH_SLOT_STORE);
	add_site(probe, PROGRAMS_OF(skel, node_store), PATH_NODE_STORE,
		 PATH_NODE_STORE);
	if (probe->engine->flags & MS_ENGINE_BIG_NODE) {
		/* One function both splits and rebalances. */
		add_site(probe, PROGRAMS_OF(skel, big_node), PATH_SPLIT,
			 PATH_UNKNOWN);
	} else {
		add_site(probe, PROGRAMS_OF(skel, split), PATH_SPLIT,
			 PATH_SPLIT);
		add_site(probe, PROGRAMS_OF(skel, rebalance), PATH_REBALANCE,
			 PATH_REBALANCE);
	}
	add_site(probe, PROGRAMS_OF(skel, spanning), PATH_SPANNING,
		 PATH_SPANNING);
	/* A call to one of these may be part of another store. */
	add_site(probe, PROGRAMS_OF(skel, store_root), PATH_STORE_ROOT,
		 PATH_UNKNOWN);
	add_site(probe, PROGRAMS_OF(skel, new_root), PATH_NEW_ROOT,
		 PATH_UNKNOWN);
}

static int engine_open(struct probe *probe, struct error *err)
{
	struct engine_bpf *skel =
		CALLS_OPEN(probe, engine, NR_ENGINE_TALLIES, err);

	if (!skel)
		return -1;
	probe->machine_wide = true;
	probe->object.config.offsets = probe->engine->layout;
	if (calls_method(probe) == BY_HOOK)
		HOOKS_USE(probe, skel, "store");
	else
		add_sites(probe, skel);
	/* Calibration may attach some of the sites, so this cannot wait until then. */
	((struct engine_probe *)probe)->bare_store_ns = probe_time_store(probe);
	return 0;
}

/* Learns what the probe adds to an IOVA call that makes a store. */
static int engine_calibrate_attached(struct probe *probe, struct error *err)
{
	uint64_t bare = ((struct engine_probe *)probe)->bare_store_ns;
	uint64_t probed = probe_time_store(probe);

	if (probed > bare)
		probe->session->shared->store_cost_ns[calls_method(probe)] =
			probed - bare;
	return 0;
}

static void engine_read(struct probe *probe, struct recording *rec)
{
	struct engine_probe *self = (struct engine_probe *)probe;

	for (enum path_kind path = 0; path < NR_STORE_PATHS; path++)
		probe_fill(probe, STORE_TALLY(0, path),
			   series_of(probe->plan, rec, path));
	for (size_t i = 0; i < self->calls.nr_sites; i++)
		series_of(probe->plan, rec, self->withheld_as[i])->count +=
			calls_withheld(probe, i);
	for (unsigned int tally = TALLY_APPEND_START; tally < NR_ENGINE_TALLIES;
	     tally++) {
		struct series *series =
			series_of(probe->plan, rec, cases[tally].path);
		struct series_case *part;
		struct hist hist;
		uint64_t count;

		probe->series[tally] = series;
		tallies_read(&probe->object, tally, &count, &hist);
		if (!count)
			continue;
		part = series_case(series, cases[tally].name);
		part->count = count;
		part->hist = hist;
		series->count += count;
		hist_merge(&series->hist, &hist);
	}
}

static void engine_finish(struct probe *probe, struct recording *rec)
{
	const struct ms_engine_info *engine = probe->engine;

	if (series_of(probe->plan, rec, PATH_UNKNOWN)->count)
		probe_mark_partial(
			probe, rec,
			"the probe missed the path of some stores, which are counted as unknown",
			calls_remedy(probe));
	calls_finish(probe, rec);
	recording_add_note(
		rec, ENGINE_NOTE_START "%s.%s", engine->name, engine->source,
		engine->flags & MS_ENGINE_SHEAF_SHIM ?
			" A stand-in serves its slab sheaves, so its node allocation cost is not the kernel's." :
			"");
}

static uint64_t engine_added_ns(struct probe *probe,
				const struct recording *rec)
{
	return probe_events(probe, rec) *
	       probe->session->shared->store_cost_ns[calls_method(probe)];
}

#define ENGINE_STEPS                                                           \
	.probe_size = sizeof(struct engine_probe), .list_series = list_series, \
	.open = engine_open, .calibrate_attached = engine_calibrate_attached,  \
	.read = engine_read, .finish = engine_finish,                          \
	.added_ns = engine_added_ns, .close = calls_close

const struct source engine_hook_source = { HOOK_STEPS, ENGINE_STEPS };
const struct source engine_fentry_source = { CALL_STEPS(SOURCE_FENTRY),
					     ENGINE_STEPS };
const struct source engine_kprobe_source = { CALL_STEPS(SOURCE_KPROBE),
					     ENGINE_STEPS };
