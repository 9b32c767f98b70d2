// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "trace/probe.h"

#define MIN_CALIBRATION_SAMPLES 50

struct probe *probe_create(const struct probe_ops *ops,
			   const struct session *session, struct error *err)
{
	struct probe *probe = xcalloc(1, ops->size);

	probe->ops = ops;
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

void probe_calibrate(struct probe *probe)
{
	struct hist hist;
	uint64_t count;

	object_read(&probe->object, TALLY_CALIBRATION, &count, &hist);
	probe->calibrated = hist.timed >= MIN_CALIBRATION_SAMPLES;
	if (probe->calibrated)
		probe->probe_ns = hist_percentile(&hist, 50);
}

void probe_fill(const struct probe *probe, unsigned int tally,
		struct series *series)
{
	object_read(&probe->object, tally, &series->count, &series->hist);
	series->source = probe->ops->source;
	series->calibrated = probe->calibrated;
	series->probe_ns = probe->probe_ns;
}

void probe_add_unmatched(struct recording *rec, uint64_t count)
{
	recording_add_loss(
		rec, "unmatched",
		"calls counted but not timed, because only one end was seen",
		count);
}
