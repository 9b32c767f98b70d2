// SPDX-License-Identifier: GPL-2.0-only
/* The three IOVA operations of all of an engine's allocators, by hooks, fentry or kprobe. */

#include <string.h>

#include "ops/allocators.h"
#include "trace/probe/hooks.h"
#include "trace/probe/domains.h"

#include "iova.skel.h"

/*
 * A probe has a site for each of these in each slot. They are attached in this
 * order, so that alloc_iova_fast never misses the alloc_iova inside it.
 */
enum iova_call {
	ALLOC,
	ALLOC_FAST,
	FREE,
	NR_IOVA_CALLS,
};

static const char *const op_of_call[NR_IOVA_CALLS] = {
	[ALLOC] = "alloc_iova",
	[ALLOC_FAST] = "alloc_iova_fast",
	[FREE] = "free_iova",
};

static const struct {
	const char *path;
	enum iova_call call;
} tallies[NR_IOVA_TALLIES] = {
	[TALLY_ALLOC_OK] = { "ok", ALLOC },
	[TALLY_ALLOC_FAILED] = { "failed", ALLOC },
	[TALLY_FAST_HIT] = { "cache_hit", ALLOC_FAST },
	[TALLY_FAST_MISS] = { "cache_miss", ALLOC_FAST },
	[TALLY_FAST_OVERSIZE] = { "oversize", ALLOC_FAST },
	[TALLY_FAST_FAILED] = { "failed", ALLOC_FAST },
	[TALLY_FAST_UNKNOWN] = { UNKNOWN_PATH, ALLOC_FAST },
	[TALLY_FREE_OK] = { "ok", FREE },
	[TALLY_FREE_DEFERRED] = { "deferred", FREE },
};

/* The engine's allocators take the slots in the order of their numbers, so to the hooks, which only engines
 * with every allocator have, a number is a slot. NULL past the last. */
static const struct allocator *allocator_in(const struct ms_engine_info *engine,
					    unsigned int slot)
{
	unsigned int next_slot = 0;

	for (unsigned int number = 0; number < MS_NR_ALLOCATORS; number++)
		for_each_allocator(allocator)
			if (allocator->module_number == number &&
			    MS_ENGINE_HAS_ALLOCATOR(engine->flags, number) &&
			    next_slot++ == slot)
				return allocator;
	return NULL;
}

static struct series *series_of(struct recording *rec,
				const struct ms_engine_info *engine,
				unsigned int slot, enum iova_call call,
				const char *path)
{
	const struct operation *op = operation_named(op_of_call[call]);
	struct series *series = engine_series(rec, engine, op,
					      allocator_in(engine, slot)->name,
					      path, op->function);

	series->machine_wide = true;
	return series;
}

/* Whether it is the running kernel's own, with the functions of its iova.h. */
static bool is_in_kernel(const struct ms_engine_info *engine,
			 const struct session *session,
			 const struct allocator *allocator)
{
	return !is_carried(engine) && allocator == session->kernel.allocator;
}

/* The kernel's free_iova() returns nothing, so there a deferred free counts as ok. */
static bool tells_of_deferral(const struct ms_engine_info *engine,
			      const struct session *session,
			      const struct allocator *allocator)
{
	return allocator->free_can_be_deferred &&
	       !is_in_kernel(engine, session, allocator);
}

/* The series of a tally, or NULL if the slot's allocator has no such path. */
static struct series *series_of_tally(struct recording *rec,
				      const struct session *session,
				      const struct ms_engine_info *engine,
				      unsigned int slot, enum iova_tally tally)
{
	if (tally == TALLY_FREE_DEFERRED &&
	    !tells_of_deferral(engine, session, allocator_in(engine, slot)))
		return NULL;
	return series_of(rec, engine, slot, tallies[tally].call,
			 tallies[tally].path);
}

/* Where a call is counted if its return was withheld. Most frees have only one outcome. */
static struct series *series_of_withheld(struct recording *rec,
					 const struct session *session,
					 const struct ms_engine_info *engine,
					 unsigned int slot, enum iova_call call)
{
	bool always_ok =
		call == FREE &&
		!tells_of_deferral(engine, session, allocator_in(engine, slot));

	return series_of(rec, engine, slot, call,
			 always_ok ? "ok" : UNKNOWN_PATH);
}

/* Each call's series are followed by its unknown one. */
static void add_series(struct recording *rec, const struct session *session,
		       const struct ms_engine_info *engine, unsigned int slot)
{
	for (enum iova_call call = 0; call < NR_IOVA_CALLS; call++) {
		for (enum iova_tally tally = 0; tally < NR_IOVA_TALLIES;
		     tally++)
			if (tallies[tally].call == call)
				series_of_tally(rec, session, engine, slot,
						tally);
		series_of_withheld(rec, session, engine, slot, call);
	}
}

static void list_series(const struct probe_plan *plan,
			const struct session *session, struct recording *rec)
{
	for (unsigned int slot = 0; allocator_in(plan->engine, slot); slot++)
		add_series(rec, session, plan->engine, slot);
}

struct slot_programs {
	struct call_programs alloc, fast, free, deferring_free;
};

#define PROGRAMS_OF_SLOT(n)                                          \
	{ PROGRAMS_OF(skel, alloc_##n), PROGRAMS_OF(skel, fast_##n), \
	  PROGRAMS_OF(skel, free_##n),                               \
	  PROGRAMS_OF(skel, deferring_free_##n) },

static struct call_programs programs_for(const struct slot_programs *slot,
					 const struct allocator *allocator,
					 const struct probe *probe,
					 enum iova_call call)
{
	if (call == ALLOC)
		return slot->alloc;
	if (call == ALLOC_FAST)
		return slot->fast;
	if (tells_of_deferral(probe->engine, probe->session, allocator))
		return slot->deferring_free;
	return slot->free;
}

static struct allocator_prefixes prefixes_of(const struct probe *probe)
{
	struct allocator_prefixes prefixes = {};
	const struct allocator *allocator;

	while (prefixes.count < NR_ALLOCATOR_SLOTS &&
	       (allocator = allocator_in(probe->engine, prefixes.count)))
		prefixes.of_slot[prefixes.count++] =
			is_in_kernel(probe->engine, probe->session, allocator) ?
				"" :
				phrase("%s__%s", probe->engine->name,
				       allocator->function_prefix);
	return prefixes;
}

static void add_sites(struct probe *probe, const struct slot_programs *programs,
		      unsigned int slot)
{
	const struct allocator *allocator = allocator_in(probe->engine, slot);
	const char *prefix = prefixes_of(probe).of_slot[slot];

	for (enum iova_call call = 0; call < NR_IOVA_CALLS; call++)
		calls_add_site(
			probe, programs_for(programs, allocator, probe, call),
			phrase("%s%s", prefix,
			       operation_named(op_of_call[call])->function));
}

static int fill_slots(struct probe *probe, const struct iova_bpf *skel,
		      unsigned int count, struct error *err)
{
	const struct slot_programs slots[] = { FOR_EACH_ALLOCATOR_SLOT(
		PROGRAMS_OF_SLOT) };

	_Static_assert(ARRAY_SIZE(slots) == NR_ALLOCATOR_SLOTS,
		       "change NR_ALLOCATOR_SLOTS too");
	_Static_assert(IOVA_TALLY(ARRAY_SIZE(slots), 0) <= MAX_TALLIES,
		       "raise MAX_TALLIES");
	if (count > ARRAY_SIZE(slots))
		return fail(
			err,
			"add to FOR_EACH_ALLOCATOR_SLOT(), and rebuild maplescope",
			"the engine has more IOVA allocators than there are programs for");
	for (unsigned int slot = 0; slot < count; slot++)
		add_sites(probe, &slots[slot], slot);
	return 0;
}

static int iova_open(struct probe *probe, struct error *err)
{
	const struct session *session = probe->session;
	unsigned int count = 0;
	struct iova_bpf *skel;

	if (!session->kernel.iova && session->control.fd < 0)
		return fail(err, "use a kernel with CONFIG_IOMMU_IOVA=y",
			    "this kernel has no IOVA allocator built in");
	while (allocator_in(probe->engine, count))
		count++;
	skel = CALLS_OPEN(probe, iova, IOVA_TALLY(count, 0), err);
	if (!skel || domains_prepare(probe, prefixes_of(probe), err))
		return -1;
	probe->machine_wide = true;
	if (calls_method(probe) == BY_HOOK) {
		HOOKS_USE(probe, skel, "iova");
		return 0;
	}
	return fill_slots(probe, skel, count, err);
}

static void iova_attach_details(struct probe *probe)
{
	domains_attach(probe, prefixes_of(probe));
}

static void read_slot(struct probe *probe, struct recording *rec,
		      unsigned int slot)
{
	const struct ms_engine_info *engine = probe->engine;
	const struct session *session = probe->session;

	add_series(rec, session, engine, slot);
	/* Some of these have no tally to replace what the last read left. */
	for (enum iova_call call = 0; call < NR_IOVA_CALLS; call++)
		series_of_withheld(rec, session, engine, slot, call)->count = 0;
	for (enum iova_tally tally = 0; tally < NR_IOVA_TALLIES; tally++) {
		struct series *series =
			series_of_tally(rec, session, engine, slot, tally);

		if (series)
			probe_fill(probe, IOVA_TALLY(slot, tally), series);
	}
	for (enum iova_call call = 0; call < NR_IOVA_CALLS; call++) {
		struct series *series =
			series_of_withheld(rec, session, engine, slot, call);

		probe_describe(probe, series);
		series->count +=
			calls_withheld(probe, slot * NR_IOVA_CALLS + call);
	}
}

static void iova_read(struct probe *probe, struct recording *rec)
{
	for (unsigned int slot = 0; allocator_in(probe->engine, slot); slot++)
		read_slot(probe, rec, slot);
}

/* Whether @of's engine and allocator have any call of @op by @path. */
static bool has_calls(const struct recording *rec, const struct series_key *of,
		      const char *op, const char *path)
{
	struct series_key key = series_key_of(of->engine, op, of->tree, path);
	const struct series *series = recording_find(rec, &key);

	return series && series->count;
}

/* Why the series may lack calls that its operation's total has; or NULL. */
static const char *doubt_about(const struct probe *probe,
			       const struct recording *rec,
			       const struct series_key *key)
{
	bool inner_calls_unseen =
		probe->session->shared->unseen_allocs &&
		has_calls(rec, key, op_of_call[ALLOC_FAST], "oversize");

	if (!strcmp(key->path, UNKNOWN_PATH))
		return NULL;
	/* A miss is known by the call to alloc_iova inside it. */
	if ((!strcmp(key->path, "cache_hit") ||
	     !strcmp(key->path, "cache_miss")) &&
	    (inner_calls_unseen ||
	     has_calls(rec, key, op_of_call[ALLOC], UNKNOWN_PATH)))
		return "the probe missed some calls to alloc_iova, and a cache miss around such a call passes for a hit";
	if (has_calls(rec, key, key->op, UNKNOWN_PATH))
		return OUTCOME_MISSED;
	if (!strcmp(key->op, op_of_call[ALLOC]) && inner_calls_unseen)
		return "some calls to alloc_iova were inlined, or missed by the probe";
	return NULL;
}

static void iova_finish(struct probe *probe, struct recording *rec)
{
	recording_for_each_series(rec, series) {
		const char *doubt =
			probe_owns(probe, series) ?
				doubt_about(probe, rec, &series->key) :
				NULL;

		if (doubt) {
			series_mark(series, COVERAGE_PARTIAL, doubt,
				    calls_remedy(probe));
		}
	}
	calls_finish(probe, rec);
}

/* Only the module's programs tell an IOVA call what they have added to it. */
static bool kernel_stores_add_time(const struct recording *rec)
{
	recording_for_each_series(rec, series)
		if (series_source_is(series, SOURCE_BREAKPOINT) ||
		    series_source_is(series, SOURCE_TRACEPOINT))
			return true;
	return false;
}

static void iova_conclude(struct probe *probe, struct recording *rec)
{
	if (is_carried(probe->engine) || !kernel_stores_add_time(rec))
		return;
	recording_for_each_series(rec, series) {
		const struct allocator *allocator =
			allocator_named(series->key.tree);

		if (probe_owns(probe, series) &&
		    allocator->stores_to_maple_tree && series->hist.timed &&
		    !series->limit)
			series_set_limit(
				series,
				phrase("the %s allocator's durations include the probes on its stores",
				       allocator->name),
				"use --timing module");
	}
}

#define IOVA_STEPS                                                           \
	.probe_size = sizeof(struct call_probe), .list_series = list_series, \
	.open = iova_open, .attach_details = iova_attach_details,            \
	.read = iova_read, .finish = iova_finish, .conclude = iova_conclude, \
	.close = calls_close

const struct source iova_hook_source = { HOOK_STEPS, IOVA_STEPS };
const struct source iova_fentry_source = { CALL_STEPS(SOURCE_FENTRY),
					   IOVA_STEPS };
const struct source iova_kprobe_source = { CALL_STEPS(SOURCE_KPROBE),
					   IOVA_STEPS };
