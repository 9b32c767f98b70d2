// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "trace/probe.h"

#define MIN_CALIBRATION_SAMPLES 50

struct probe *probe_create(const struct probe_ops *ops,
			   const struct ms_engine_info *engine,
			   struct session *session, struct error *err)
{
	struct probe *probe = xcalloc(1, ops->size);

	probe->ops = ops;
	probe->engine = engine;
	session->config.layout = engine->layout;
	if (!ops->attach(probe, session, err))
		return probe;
	probe_destroy(probe);
	return NULL;
}

void probe_destroy(struct probe *probe)
{
	if (!probe)
		return;
	if (probe->ops->release)
		probe->ops->release(probe);
	object_close(&probe->object);
	free(probe);
}

struct calibration *probe_calibration(const struct probe *probe)
{
	return &probe->object.session->calibrations[probe->ops->source];
}

/* The lower quartile: cold caches and interrupts only ever add. */
struct calibration calibration_read(const struct object *object,
				    unsigned int tally)
{
	struct hist hist;
	uint64_t count, ns;

	object_read(object, tally, &count, &hist);
	if (hist.timed < MIN_CALIBRATION_SAMPLES)
		return (struct calibration){};
	ns = hist_percentile(&hist, 25);
	return (struct calibration){
		true, bucket_of(ns) == bucket_of(hist.min) ? hist.min : ns
	};
}

void probe_calibrate(struct probe *probe)
{
	struct calibration found =
		calibration_read(&probe->object, TALLY_CALIBRATION);

	if (found.done)
		*probe_calibration(probe) = found;
}

uint64_t probe_time_store(const struct probe *probe)
{
	const uint64_t args[MS_NR_ARGS] = {
		[MS_ARG_OPS] = 32, [MS_ARG_ENTRIES] = 1
	};
	uint64_t best = UINT64_MAX;
	struct ms_result result;
	struct error ignored;

	for (int batch = 0; batch < 10; batch++) {
		if (control_run(&probe->object.session->control,
				probe->engine->name, "probe-cost", args,
				&result, &ignored))
			return 0;
		best = MIN(best, result.ns / args[MS_ARG_OPS]);
	}
	return best;
}

bool probe_owns(const struct probe *probe, const struct series *series)
{
	return (NUMBER(series->key.op, name_of_op) != OP_STORE) ==
		       probe->ops->iova &&
	       !strcmp(series->key.engine, probe->engine->name);
}

void probe_undercounts(const struct probe *probe, struct recording *rec,
		       const char *limit, const char *remedy)
{
	recording_for_each_series(rec, series) {
		if (probe_owns(probe, series) &&
		    series->coverage != COVERAGE_NONE) {
			series->coverage = COVERAGE_PARTIAL;
			series_set_limit(series, limit, remedy);
		}
	}
}

void probe_fill(struct probe *probe, unsigned int tally, struct series *series)
{
	object_read(&probe->object, tally, &series->count, &series->hist);
	probe->series[tally] = series;
	probe_describe(probe, series);
}

void probe_describe(const struct probe *probe, struct series *series)
{
	series_set_source(series, name_of_source[probe->ops->source]);
	series->calibrated = probe_calibration(probe)->done;
	series->probe_ns = probe_calibration(probe)->ns;
}

void probe_add_unmatched(struct recording *rec, uint64_t count)
{
	recording_add_loss(
		rec, "unmatched",
		"calls counted but not timed, because only one end was seen",
		count);
}

void probe_mark_unmatched(const struct probe *probe, struct recording *rec,
			  const char *remedy)
{
	recording_for_each_series(rec, series)
		if (probe_owns(probe, series) && !series->limit &&
		    series->hist.timed < series->count)
			series_set_limit(
				series,
				"the probe missed one end of some of these, so they are counted but not timed",
				remedy);
}
