// SPDX-License-Identifier: GPL-2.0-only
#include "trace/calls.h"
#include "trace/iova.h"

#include "iova.skel.h"

/* Inner functions first: an outer call must never miss the one inside it. */
static const struct call_site sites[] = {
	{ "alloc", "alloc_iova" },
	{ "fast", "alloc_iova_fast" },
	{ "free", "free_iova" },
};

static const struct {
	enum op op;
	enum path path;
} keys[NR_IOVA_TALLIES] = {
	[TALLY_ALLOC_OK] = { OP_ALLOC_IOVA, PATH_OK },
	[TALLY_ALLOC_FAILED] = { OP_ALLOC_IOVA, PATH_FAILED },
	[TALLY_FAST_HIT] = { OP_ALLOC_IOVA_FAST, PATH_CACHE_HIT },
	[TALLY_FAST_MISS] = { OP_ALLOC_IOVA_FAST, PATH_CACHE_MISS },
	[TALLY_FAST_OVERSIZE] = { OP_ALLOC_IOVA_FAST, PATH_OVERSIZE },
	[TALLY_FAST_FAILED] = { OP_ALLOC_IOVA_FAST, PATH_FAILED },
	[TALLY_FAST_UNKNOWN] = { OP_ALLOC_IOVA_FAST, PATH_UNKNOWN },
	[TALLY_FREE_OK] = { OP_FREE_IOVA, PATH_OK },
};

#define for_each_tally(tally)                                                \
	for (unsigned int tally = TALLY_ALLOC_OK; (tally) < NR_IOVA_TALLIES; \
	     (tally)++)

static struct series *series_of(struct recording *rec, unsigned int tally)
{
	struct series_key key = { KERNEL_ENGINE, keys[tally].op, TREE_RBTREE,
				  keys[tally].path };
	struct series *series = recording_series(rec, &key);

	if (!series->function)
		series->function = xstrdup(op_names[key.op]);
	series->machine_wide = true;
	return series;
}

static int attach(struct probe *probe, const struct session *session,
		  struct error *err)
{
	if (!session->kernel.iova)
		return fail(err, "use a kernel with CONFIG_IOMMU_IOVA=y",
			    "this kernel has no IOVA allocator built in");
	if (object_open(&probe->object, session, iova, NR_IOVA_TALLIES, err))
		return -1;
	return calls_attach(probe, sites, ARRAY_SIZE(sites), err);
}

static void read_series(struct probe *probe, struct recording *rec)
{
	for_each_tally(tally)
		probe_fill(probe, tally, series_of(rec, tally));
}

static void finish(struct probe *probe, struct recording *rec)
{
	const struct session *session = probe->object.session;

	for_each_tally(tally) {
		struct series *series = series_of(rec, tally);

		if (session->config.timing)
			probe_add_unmatched(rec,
					    series->count - series->hist.timed);
	}
	recording_add_loss(
		rec, "unseen_allocations",
		"oversize requests whose alloc_iova call was not seen (inlined, or its probe missed), so some cache hits may be misses",
		session->shared->unseen_allocs);
}

void iova_unobservable(struct recording *rec, const struct error *why)
{
	for_each_tally(tally) {
		struct series *series = series_of(rec, tally);

		series->coverage = COVERAGE_NONE;
		series_set_limit(series, why->cause, why->remedy);
	}
}

#define IOVA_OPS(how)                                                    \
	{                                                                \
		.source = (how), .size = sizeof(struct probe),           \
		.attach = attach, .read = read_series, .finish = finish, \
	}

const struct probe_ops iova_fentry_ops = IOVA_OPS(SOURCE_FENTRY);
const struct probe_ops iova_kprobe_ops = IOVA_OPS(SOURCE_KPROBE);
