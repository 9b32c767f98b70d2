// SPDX-License-Identifier: GPL-2.0-only
/* Chrome's trace event format, for Perfetto: the slow events and the intervals. */

#include <stdlib.h>

#include "model/json.h"
#include "view/export/exports.h"
#include "view/words.h"

/* No process has this id. */
#define COUNTERS_PID (1 << 22)

static json_t *add_event(json_t *events, const char *phase, const char *name,
			 uint64_t pid, uint64_t tid, uint64_t ns, json_t *args)
{
	json_t *event = json_pack("{sssssIsIsfso}", "ph", phase, "name", name,
				  "pid", (json_int_t)pid, "tid",
				  (json_int_t)tid, "ts", (double)ns / 1000,
				  "args", args);

	json_array_append_new(events, event);
	return event;
}

static void add_slice(json_t *events, const struct slow_event *slow,
		      uint64_t lane)
{
	json_t *stack = json_array(), *event;

	for (size_t i = slow->stack.depth; i--;)
		json_array_append_new(
			stack, json_string(slow->stack.frames[i].function));
	event = add_event(events, "X", series_name(&slow->key), slow->pid, lane,
			  slow->at_ns,
			  json_pack("{sssIsssssIso}", "process", slow->comm,
				    "cpu", (json_int_t)slow->cpu, "context",
				    slow->context, "arguments", slow->arguments,
				    "wait_ns", (json_int_t)slow->wait_ns,
				    "stack", stack));
	json_object_set_new(event, "dur", json_real((double)slow->ns / 1000));
}

static int by_process_and_time(const void *first, const void *second)
{
	const struct slow_event *a = first, *b = second;

	return COMPARE(a->pid, b->pid) ?: COMPARE(a->at_ns, b->at_ns);
}

/* A process's events can overlap without nesting, so each takes the first free lane. */
static void add_slices(json_t *events, const struct details *details)
{
	struct slow_event *sorted = xcalloc(details->nr_slow, sizeof(*sorted));
	uint64_t *busy_until = xcalloc(details->nr_slow, sizeof(*busy_until));
	size_t lanes = 0;

	for (size_t i = 0; i < details->nr_slow; i++)
		sorted[i] = details->slow[i];
	SORT(sorted, details->nr_slow, by_process_and_time);
	for_each_in(slow, sorted, details->nr_slow) {
		size_t lane = 0;

		if (slow == sorted || slow->pid != slow[-1].pid) {
			add_event(events, "M", "process_name", slow->pid, 0, 0,
				  json_pack("{ss}", "name", slow->comm));
			lanes = 0;
		}
		while (lane < lanes && busy_until[lane] >= slow->at_ns)
			lane++;
		lanes = MAX(lanes, lane + 1);
		busy_until[lane] = slow->at_ns + slow->ns;
		add_slice(events, slow, lane + 1);
	}
	free(busy_until);
	free(sorted);
}

/* Without -i the whole recording is one interval. */
static void add_counter(json_t *events, const struct recording *rec,
			const struct series *series)
{
	const struct timeline *timeline = &rec->timeline;
	const char *name = series_name(&series->key);

	for (size_t i = 0; i < MAX(timeline->nr_intervals, 1); i++)
		add_event(
			events, "C", name, COUNTERS_PID, 0,
			i ? timeline->ends_ns[i - 1] : 0,
			json_pack("{sI}", "events",
				  (json_int_t)(timeline->nr_intervals ?
						       timeline_gain(series, i)
							       .count :
						       series->count)));
	add_event(events, "C", name, COUNTERS_PID, 0, rec->duration_ns,
		  json_pack("{si}", "events", 0));
}

/* The names of the counters that are only lower bounds. */
static json_t *lower_bounds(const struct recording *rec)
{
	json_t *names = json_array();

	recording_for_each_series(rec, series)
		if (series->count && series->coverage == COVERAGE_PARTIAL)
			json_array_append_new(
				names, json_string(series_name(&series->key)));
	return names;
}

void trace_export(FILE *out, const struct recording *rec)
{
	json_t *events = json_array();
	json_t *root = json_pack("{sosss{ssssso}}", "traceEvents", events,
				 "displayTimeUnit", "ns", "otherData", "kernel",
				 rec->kernel.release, "clock",
				 clock_names[rec->clock], "lower_bounds",
				 lower_bounds(rec));
	json_t *about = json_object_get(root, "otherData");

	set_text(about, "clocksource", rec->clocksource);
	if (rec->clock_step_ns)
		set_number(about, "clock_step_ns", rec->clock_step_ns);
	add_event(events, "M", "process_name", COUNTERS_PID, 0, 0,
		  json_pack("{ss}", "name",
			    phrase("events per interval (%s clock)",
				   clock_names[rec->clock])));
	add_slices(events, &rec->details);
	recording_for_each_series(rec, series)
		if (series->count)
			add_counter(events, rec, series);
	json_dumpf(root, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
	fputc('\n', out);
	json_decref(root);
}
