// SPDX-License-Identifier: GPL-2.0-only
/* One kernel function, by fentry or kprobe. */

#include <string.h>

#include "trace/source/function.h"

static struct series *series_of(const struct operation *op,
				const struct ms_engine_info *engine,
				struct recording *rec, const char *path)
{
	return engine_series(rec, engine, op, op->trees[0].name, path,
			     op->function);
}

static void list_series(const struct probe_plan *plan,
			const struct session *session, struct recording *rec)
{
	for (const struct op_path *path = plan->op->paths; path->name; path++)
		series_of(plan->op, plan->engine, rec, path->name);
}

/* UNKNOWN_PATH, which comes last, has only the calls that the kernel withheld. */
unsigned int function_nr_tallies(const struct operation *op)
{
	unsigned int nr_paths = 0;

	while (strcmp(op->paths[nr_paths].name, UNKNOWN_PATH) != 0)
		nr_paths++;
	return FUNCTION_TALLY(nr_paths);
}

static int function_open(struct probe *probe, struct error *err)
{
	return probe->op->sources->open_function(probe, err);
}

/* Calls that began while only their entry was probed have left frames behind. */
static int forget_early_calls(struct probe *probe, struct error *err)
{
	session_forget(probe->session, now_ns());
	return 0;
}

static void function_read(struct probe *probe, struct recording *rec)
{
	const struct operation *op = probe->op;
	uint64_t withheld = calls_withheld(probe, 0);
	struct series *unknown;

	for (unsigned int i = 0; FUNCTION_TALLY(i) < function_nr_tallies(op);
	     i++)
		probe_fill(probe, FUNCTION_TALLY(i),
			   series_of(op, probe->engine, rec,
				     op->paths[i].name));
	unknown = series_of(op, probe->engine, rec, UNKNOWN_PATH);
	probe_describe(probe, unknown);
	unknown->count = calls_count_withheld(probe) ? withheld : 0;
}

static void note_if_inlined(struct probe *probe, struct recording *rec)
{
	const struct call_site *site = ((struct call_probe *)probe)->sites;

	if (site->end_function && probe_events(probe, rec))
		recording_add_note(
			rec,
			"%s() is inlined in this kernel, so it is measured from %s() to %s().",
			probe->op->function, site->function,
			site->end_function);
}

static void function_finish(struct probe *probe, struct recording *rec)
{
	struct series *unknown =
		series_of(probe->op, probe->engine, rec, UNKNOWN_PATH);

	recording_for_each_series(rec, series) {
		if (unknown->count && series != unknown &&
		    probe_owns(probe, series)) {
			series_mark(series, COVERAGE_PARTIAL, OUTCOME_MISSED,
				    calls_remedy(probe));
		}
	}
	calls_finish(probe, rec);
	note_if_inlined(probe, rec);
}

#define FUNCTION_STEPS                                                       \
	.probe_size = sizeof(struct call_probe), .list_series = list_series, \
	.open = function_open, .calibrate_attached = forget_early_calls,     \
	.read = function_read, .finish = function_finish, .close = calls_close

const struct source function_fentry_source = { CALL_STEPS(SOURCE_FENTRY),
					       FUNCTION_STEPS };
const struct source function_kprobe_source = { CALL_STEPS(SOURCE_KPROBE),
					       FUNCTION_STEPS };
