// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "trace/affordable.h"
#include "trace/clock.h"
#include "trace/probe/probe.h"
#include "trace/profile/profiler.h"
#include "trace/survey.h"

static void say_if_dear(struct survey_result *result,
			const struct calibration *cost)
{
	struct error why;
	enum breakpoint_use use =
		weigh_breakpoints(cost, clock_detect(), false, &why);

	result->passed_over = use == TIME_OTHERWISE;
	if (use != TIME_EVERY_STORE)
		result->gives = phrase("%s; but it is used %s, because %s",
				       result->gives,
				       result->passed_over ?
					       "only on request" :
					       "for a fraction of the stores",
				       why.cause);
}

static void try_source(struct session *session, const struct probe_plan *plan,
		       const struct source *source,
		       struct survey_result *result)
{
	struct probe *probe =
		probe_create(source, plan, session, &result->why_not);
	const struct calibration *cost =
		session_calibration(session, source->name);

	result->title = plan->op->sources->title;
	if (is_carried(plan->engine))
		result->title = phrase("%s of engine %s", result->title,
				       plan->engine->name);
	result->source = source->name;
	result->gives = source->gives;
	result->works = probe;
	result->calibrated = cost->done;
	result->probe_ns = cost->ns;
	if (probe && source == &breakpoint_source)
		say_if_dear(result, cost);
	probe_destroy(probe);
}

static void try_profile(struct session *session, struct survey_result *result)
{
	struct profiler *profiler = profiler_create(session, &result->why_not);

	result->title = "profile";
	result->source = profiler ? profiler_event(profiler) : EVENT_CPU_CLOCK;
	result->gives =
		"samples the CPU time, and gives the maple tree's share";
	result->works = profiler;
	profiler_destroy(profiler);
}

struct survey_result *survey(size_t *count, struct error *err)
{
	const struct trace_options all = { .target.kind = TARGET_ALL };
	struct survey_result *results = NULL;
	struct probe_plan *plans = NULL;
	struct session session;
	size_t nr_plans = 0;

	*count = 0;
	if (!session_open(&session, &all, err))
		plans = plan_probes(&session, UINT32_MAX, &nr_plans);
	for (size_t i = 0; i < nr_plans; i++)
		for (size_t nth = 0; plans[i].sources[nth]; nth++)
			try_source(&session, &plans[i], plans[i].sources[nth],
				   APPEND(results, *count));
	if (plans)
		try_profile(&session, APPEND(results, *count));
	free(plans);
	session_close(&session);
	return results;
}
