// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "trace/probe/cost.h"
#include "trace/probe/probe.h"

struct probe *probe_create(const struct source *source,
			   const struct probe_plan *plan,
			   struct session *session, struct error *err)
{
	int (*const steps[])(struct probe *, struct error *) = {
		source->open,
		source->load,
		source->calibrate,
		source->attach,
		source->calibrate_attached,
	};
	struct probe *probe = xcalloc(1, source->probe_size);

	*probe = (struct probe){ .source = source,
				 .session = session,
				 .plan = plan,
				 .op = plan->op,
				 .engine = plan->engine };
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		errno = 0;
		if (steps[i] && steps[i](probe, err)) {
			blame_shortage(session, source->name, err);
			probe_destroy(probe);
			return NULL;
		}
	}
	return probe;
}

void probe_destroy(struct probe *probe)
{
	if (!probe)
		return;
	if (probe->source->close)
		probe->source->close(probe);
	object_close(&probe->object);
	free(probe);
}

void probe_size_maps(struct probe *probe, struct bpf_map *tallies,
		     unsigned int nr_tallies, struct detail_maps details)
{
	const struct config *config = &probe->session->config;
	struct bpf_map *for_stacks[] = { details.culprit_sets, details.stacks,
					 details.processes };

	tallies_size(&probe->object, tallies, nr_tallies);
	probe->details = details;
	bpf_map__set_autocreate(details.slow, config->detail);
	for_each_in(map, for_stacks, ARRAY_SIZE(for_stacks)) {
		bpf_map__set_autocreate(*map, config->detail);
		/* Under --slow alone the programs name them, but never get there. */
		if (!config->stacks)
			bpf_map__set_max_entries(*map, 1);
	}
}

void probe_clear_details(struct probe *probe)
{
	if (probe->session->config.slow_ns)
		map_clear(probe->details.slow);
	/* A slot whose count is 0 is not read, so its key can stay. */
	if (probe->session->config.stacks)
		map_clear(probe->details.culprit_sets);
}

struct calibration *probe_calibration(const struct probe *probe)
{
	return session_calibration(probe->session, probe->source->name);
}

struct calibration probe_measured_cost(const struct probe *probe,
				       unsigned int tally)
{
	struct hist hist;
	uint64_t count;

	tallies_read(&probe->object, tally, &count, &hist);
	return cost_from_readings(&hist, probe->session->clock_step_ns);
}

void probe_keep_calibration(struct probe *probe)
{
	struct calibration *kept = probe_calibration(probe);
	struct calibration found =
		probe_measured_cost(probe, TALLY_CALIBRATION);

	if (!found.done)
		return;
	kept->done = true;
	kept->ns = found.ns;
	kept->jitter_ns = found.jitter_ns;
	kept->margin_ns = found.margin_ns;
}

uint64_t probe_time_job(const struct probe *probe, const char *job)
{
	const uint64_t args[MS_NR_ARGS] = {
		[MS_ARG_OPS] = 32, [MS_ARG_ENTRIES] = 1
	};
	uint64_t best = UINT64_MAX;
	struct ms_result result;
	struct error ignored;

	for (int batch = 0; batch < 10; batch++) {
		if (control_run(&probe->session->control, probe->engine->name,
				job, args, &result, &ignored))
			return 0;
		best = MIN(best, result.ns / args[MS_ARG_OPS]);
	}
	return best;
}

uint64_t probe_time_store(const struct probe *probe)
{
	return probe_time_job(probe, "probe-cost");
}

bool probe_owns(const struct probe *probe, const struct series *series)
{
	return operation_named(series->key.op)->sources == probe->op->sources &&
	       !strcmp(series->key.engine, probe->engine->name);
}

uint64_t probe_events(const struct probe *probe, const struct recording *rec)
{
	uint64_t events = 0;

	recording_for_each_series(rec, series)
		if (probe_owns(probe, series))
			events += series->count;
	return events;
}

uint64_t probe_untimed(const struct probe *probe, const struct recording *rec)
{
	uint64_t untimed = 0;

	recording_for_each_series(rec, series)
		if (probe_owns(probe, series))
			untimed += series->count - series->hist.timed;
	return untimed;
}

void probe_mark_partial(const struct probe *probe, struct recording *rec,
			const char *limit, const char *remedy)
{
	recording_for_each_series(rec, series) {
		if (probe_owns(probe, series) &&
		    series->coverage != COVERAGE_NONE) {
			series_mark(series, COVERAGE_PARTIAL, limit, remedy);
		}
	}
}

void probe_fill(struct probe *probe, unsigned int tally, struct series *series)
{
	tallies_read(&probe->object, tally, &series->count, &series->hist);
	probe->series[tally] = series;
	probe_describe(probe, series);
}

void probe_describe(const struct probe *probe, struct series *series)
{
	series_set_source(series, probe->source->name);
	series->calibrated = probe_calibration(probe)->done;
	series->probe_ns = probe_calibration(probe)->ns;
	series->probe_margin_ns = probe_calibration(probe)->margin_ns;
	series->jitter_ns = probe_calibration(probe)->jitter_ns;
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
