// SPDX-License-Identifier: GPL-2.0-only
/* One engine's IOVA allocators, by fentry or kprobe. */

#include "trace/calls.h"
#include "trace/subjects.h"

static const struct {
	enum op op;
	enum path_kind path;
} keys[NR_IOVA_TALLIES] = {
	[TALLY_ALLOC_OK] = { OP_ALLOC_IOVA, PATH_OK },
	[TALLY_ALLOC_FAILED] = { OP_ALLOC_IOVA, PATH_FAILED },
	[TALLY_FAST_HIT] = { OP_ALLOC_IOVA_FAST, PATH_CACHE_HIT },
	[TALLY_FAST_MISS] = { OP_ALLOC_IOVA_FAST, PATH_CACHE_MISS },
	[TALLY_FAST_OVERSIZE] = { OP_ALLOC_IOVA_FAST, PATH_OVERSIZE },
	[TALLY_FAST_FAILED] = { OP_ALLOC_IOVA_FAST, PATH_FAILED },
	[TALLY_FAST_UNKNOWN] = { OP_ALLOC_IOVA_FAST, PATH_UNKNOWN },
	[TALLY_FREE_OK] = { OP_FREE_IOVA, PATH_OK },
	[TALLY_FREE_DEFERRED] = { OP_FREE_IOVA, PATH_DEFERRED },
};

/* The maple tree allocator comes with the module. */
static int count_allocators(const struct ms_engine_info *engine)
{
	return engine->flags & MS_ENGINE_MAPLE_IOVA ? MS_NR_ALLOCATORS : 1;
}

#define NR_IOVA_OPS 3

/* A probe has a site for each of these, for each allocator. */
static const enum op ops[NR_IOVA_OPS] = { OP_ALLOC_IOVA, OP_ALLOC_IOVA_FAST,
					  OP_FREE_IOVA };

static struct series *series_of(struct recording *rec,
				const struct ms_engine_info *engine,
				int allocator, enum op op, enum path_kind path)
{
	struct series *series = subject_series(
		rec, engine, op, TREE_RBTREE + allocator, path, name_of_op[op]);

	series->machine_wide = true;
	return series;
}

/* Where a call is counted if its outcome was not seen. The rbtree's free has only one. */
static enum path_kind unseen_path(int allocator, enum op op)
{
	return allocator == MS_RBTREE && op == OP_FREE_IOVA ? PATH_OK :
							      PATH_UNKNOWN;
}

static void visit_op(struct recording *rec, const struct ms_engine_info *engine,
		     int allocator, int nth_op, struct call_probe *self)
{
	enum op op = ops[nth_op];
	struct series *unseen;
	bool has_tally = false;

	for (int tally = 0; tally < NR_IOVA_TALLIES; tally++) {
		struct series *series;

		if (keys[tally].op != op ||
		    (tally == TALLY_FREE_DEFERRED && allocator != MS_MAPLE))
			continue;
		series =
			series_of(rec, engine, allocator, op, keys[tally].path);
		has_tally |= keys[tally].path == unseen_path(allocator, op);
		if (self)
			probe_fill(&self->probe, IOVA_TALLY(allocator, tally),
				   series);
	}
	unseen = series_of(rec, engine, allocator, op,
			   unseen_path(allocator, op));
	if (!self)
		return;
	probe_describe(&self->probe, unseen);
	unseen->count = (has_tally ? unseen->count : 0) +
			self->sites[allocator * NR_IOVA_OPS + nth_op].missed;
}

static void visit_series(struct recording *rec,
			 const struct ms_engine_info *engine,
			 struct call_probe *self)
{
	for (int allocator = 0; allocator < count_allocators(engine);
	     allocator++)
		for (int nth_op = 0; nth_op < NR_IOVA_OPS; nth_op++)
			visit_op(rec, engine, allocator, nth_op, self);
}

void iova_list_series(struct recording *rec, struct session *session,
		      const struct ms_engine_info *engine)
{
	visit_series(rec, engine, NULL);
}

static void read_series(struct probe *probe, struct recording *rec)
{
	calls_read_missed((struct call_probe *)probe);
	visit_series(rec, probe->engine, (struct call_probe *)probe);
}

/* Whether @key's engine and allocator have any call of @op by @path. */
static bool has_calls(const struct recording *rec, struct series_key key,
		      enum op op, enum path_kind path)
{
	const struct series *series;

	key = series_key_of(key.engine, name_of_op[op], key.tree,
			    name_of_path[path]);
	series = recording_find(rec, &key);
	return series && series->count;
}

/* Why the series may lack calls that its operation's total has; or NULL. */
static const char *doubt_about(const struct probe *probe,
			       const struct recording *rec,
			       const struct series *series)
{
	const struct series_key *key = &series->key;
	bool inner_calls_unseen =
		probe->object.session->shared->unseen_allocs &&
		has_calls(rec, *key, OP_ALLOC_IOVA_FAST, PATH_OVERSIZE);

	if (NUMBER(key->path, name_of_path) == PATH_UNKNOWN)
		return NULL;
	/* A miss is known by the call to alloc_iova inside it. */
	if ((NUMBER(key->path, name_of_path) == PATH_CACHE_HIT ||
	     NUMBER(key->path, name_of_path) == PATH_CACHE_MISS) &&
	    (inner_calls_unseen ||
	     has_calls(rec, *key, OP_ALLOC_IOVA, PATH_UNKNOWN)))
		return "the probe missed some calls to alloc_iova, and a cache miss around such a call passes for a hit";
	if (has_calls(rec, *key, NUMBER(key->op, name_of_op), PATH_UNKNOWN))
		return "the probe missed the outcome of some calls, which are counted as unknown";
	if (NUMBER(key->op, name_of_op) == OP_ALLOC_IOVA && inner_calls_unseen)
		return "some calls to alloc_iova were inlined, or missed by the probe";
	return NULL;
}

static void finish(struct probe *probe, struct recording *rec)
{
	recording_for_each_series(rec, series) {
		if (probe_owns(probe, series) &&
		    doubt_about(probe, rec, series)) {
			series->coverage = COVERAGE_PARTIAL;
			series_set_limit(series,
					 doubt_about(probe, rec, series),
					 calls_remedy(probe));
		}
	}
	calls_finish(probe, rec);
}

static void name_site(struct call_site *site,
		      const struct ms_engine_info *engine, int allocator,
		      enum op op)
{
	static const char *const programs[NR_OPS] = { [OP_ALLOC_IOVA] = "alloc",
						      [OP_ALLOC_IOVA_FAST] =
							      "fast",
						      [OP_FREE_IOVA] = "free" };

	snprintf(site->programs, sizeof(site->programs), "%s_%s",
		 name_of_tree[TREE_RBTREE + allocator], programs[op]);
	if (allocator == MS_RBTREE && !is_carried(engine))
		snprintf(site->function, sizeof(site->function), "%s",
			 name_of_op[op]);
	else
		snprintf(site->function, sizeof(site->function), "%s__%s%s",
			 engine->name, allocator == MS_MAPLE ? "maple_" : "",
			 name_of_op[op]);
}

static int attach(struct probe *probe, struct session *session,
		  struct error *err)
{
	struct call_probe *self = (struct call_probe *)probe;

	if (!session->kernel.iova && session->control.fd < 0)
		return fail(err, "use a kernel with CONFIG_IOMMU_IOVA=y",
			    "this kernel has no IOVA allocator built in");
	/* Inner functions first: an outer call must never miss the one inside it. */
	for (int allocator = 0; allocator < count_allocators(probe->engine);
	     allocator++)
		for (int nth_op = 0; nth_op < NR_IOVA_OPS; nth_op++)
			name_site(&self->sites[self->nr_sites++], probe->engine,
				  allocator, ops[nth_op]);
	if (object_open(&probe->object, session, PROGRAMS_IOVA,
			IOVA_TALLY(count_allocators(probe->engine), 0), err))
		return -1;
	return calls_attach(self, err);
}

#define IOVA_OPS(how)                                                      \
	{                                                                  \
		.source = (how), .iova = true,                             \
		.size = sizeof(struct call_probe), .start = calls_start,   \
		.stop = calls_stop, .attach = attach, .read = read_series, \
		.finish = finish                                           \
	}

const struct probe_ops iova_fentry_ops = IOVA_OPS(BY_FENTRY);
const struct probe_ops iova_kprobe_ops = IOVA_OPS(BY_KPROBE);
