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

static void visit_series(struct recording *rec,
			 const struct ms_engine_info *engine,
			 struct probe *probe)
{
	for (int allocator = 0; allocator < count_allocators(engine);
	     allocator++) {
		for (int tally = 0; tally < NR_IOVA_TALLIES; tally++) {
			struct series *series;

			if (tally == TALLY_FREE_DEFERRED &&
			    allocator != MS_MAPLE)
				continue;
			series = subject_series(rec, engine, keys[tally].op,
						TREE_RBTREE + allocator,
						keys[tally].path,
						op_names[keys[tally].op]);
			series->machine_wide = true;
			if (probe)
				probe_fill(probe, IOVA_TALLY(allocator, tally),
					   series);
		}
	}
}

void iova_list_series(struct recording *rec, struct session *session,
		      const struct ms_engine_info *engine)
{
	visit_series(rec, engine, NULL);
}

static void read_series(struct probe *probe, struct recording *rec)
{
	visit_series(rec, probe->engine, probe);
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
		 tree_names[TREE_RBTREE + allocator], programs[op]);
	if (allocator == MS_RBTREE && !is_carried(engine))
		snprintf(site->function, sizeof(site->function), "%s",
			 op_names[op]);
	else
		snprintf(site->function, sizeof(site->function), "%s__%s%s",
			 engine->name, allocator == MS_MAPLE ? "maple_" : "",
			 op_names[op]);
}

static int attach(struct probe *probe, struct session *session,
		  struct error *err)
{
	struct call_site sites[MS_NR_ALLOCATORS * NR_OPS];
	size_t count = 0;

	if (!session->kernel.iova && session->control.fd < 0)
		return fail(err, "use a kernel with CONFIG_IOMMU_IOVA=y",
			    "this kernel has no IOVA allocator built in");
	/* Inner functions first: an outer call must never miss the one inside it. */
	for (int allocator = 0; allocator < count_allocators(probe->engine);
	     allocator++)
		for (enum op op = OP_ALLOC_IOVA; op < NR_OPS; op++)
			name_site(&sites[count++], probe->engine, allocator,
				  op);
	if (object_open(&probe->object, session, PROGRAMS_IOVA,
			IOVA_TALLY(count_allocators(probe->engine), 0), err))
		return -1;
	return calls_attach(probe, sites, count, err);
}

#define IOVA_OPS(how)                                                         \
	{                                                                     \
		.source = (how), .iova = true, .size = sizeof(struct probe),  \
		.attach = attach, .read = read_series, .finish = calls_finish \
	}

const struct probe_ops iova_fentry_ops = IOVA_OPS(SOURCE_FENTRY);
const struct probe_ops iova_kprobe_ops = IOVA_OPS(SOURCE_KPROBE);
