// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <time.h>

#include "base/text.h"
#include "cmd/live.h"
#include "model/recording_file.h"
#include "trace/machine.h"
#include "view/export/exports.h"

struct recording *live_recording(const struct record_options *options)
{
	struct recording *rec = recording_create();

	machine_describe(rec);
	rec->target = target_describe(&options->trace.target);
	rec->command = options->command ? text_command_line(options->command) :
					  NULL;
	rec->started = time(NULL);
	return rec;
}

/* An event in progress can be counted and taken back. Prometheus would see a restart. */
static void never_fall(struct recording *now, const struct recording *before)
{
	recording_for_each_series(now, series) {
		const struct series *old = recording_find(before, &series->key);

		series->count = MAX(series->count, old ? old->count : 0);
		series->hist.sum =
			MAX(series->hist.sum, old ? old->hist.sum : 0);
	}
	now->added.ns = MAX(now->added.ns, before->added.ns);
	for (size_t i = 0; i < now->nr_losses && i < before->nr_losses; i++)
		if (!strcmp(now->losses[i].name, before->losses[i].name))
			now->losses[i].count = MAX(now->losses[i].count,
						   before->losses[i].count);
}

int live_publish(struct tracer *tracer, const struct record_options *options,
		 struct recording **last, struct error *err)
{
	struct recording *now = live_recording(options);

	tracer_snapshot(tracer, now);
	if (*last)
		never_fall(now, *last);
	recording_destroy(*last);
	*last = now;
	return recording_save(options->textfile, prometheus_export, now, err);
}
