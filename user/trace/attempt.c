// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "trace/affordable.h"
#include "trace/attempt.h"
#include "trace/clock.h"

static void pass_over(struct attempt *attempt, const struct source *source,
		      const struct error *err)
{
	size_t used = strlen(attempt->why.cause);

	if (!attempt->passed_over) {
		attempt->passed_over = source;
		attempt->why = *err;
	} else if (strcmp(attempt->why.cause, err->cause) != 0) {
		snprintf(attempt->why.cause + used,
			 sizeof(attempt->why.cause) - used, ", and %.200s",
			 err->cause);
	}
}

/* The name that the options demand of a source of this kind, or NULL for any. */
static const char *demanded_name(const struct probe_plan *plan,
				 const struct source *source,
				 const struct trace_options *options)
{
	if (source->probes_functions)
		return options->function_source;
	/* --timing and --fraction are for one operation. */
	if (!plan->op->sources->with_fraction)
		return NULL;
	if (options->fraction)
		return SOURCE_BREAKPOINT;
	return options->counts_only ? SOURCE_TRACEPOINT :
				      options->timing_source;
}

static struct probe *create_with_fraction(const struct probe_plan *plan,
					  struct session *session)
{
	struct config before = session->config;
	struct error ignored;
	struct probe *probe;

	session_set_fraction(session, AFFORDABLE_FRACTION);
	probe = probe_create(plan->op->sources->with_fraction[0], plan, session,
			     &ignored);
	if (!probe) {
		session->fraction = 0;
		session->config = before;
	}
	return probe;
}

/* Replaces the probe, or takes it away, if its breakpoints are too dear to leave on. */
static void keep_if_affordable(struct attempt *attempt, struct session *session)
{
	struct probe *probe = attempt->probe;
	struct error why;
	enum breakpoint_use use =
		weigh_breakpoints(probe_calibration(probe), clock_detect(),
				  session->config.detail, &why);

	if (use == TIME_EVERY_STORE)
		return;
	pass_over(attempt, probe->source, &why);
	probe_destroy(probe);
	/* Windows would time the capture's tracepoint programs along with the stores. */
	attempt->probe = use == TIME_A_FRACTION && !session->capturing ?
				 create_with_fraction(&attempt->plan, session) :
				 NULL;
}

int attempt_sources(struct attempt *attempt, struct session *session,
		    const struct trace_options *options, struct error *err)
{
	for (size_t i = 0; attempt->plan.sources[i] && !attempt->probe; i++) {
		const struct source *source = attempt->plan.sources[i];
		const char *demanded =
			demanded_name(&attempt->plan, source, options);

		if (demanded && strcmp(source->name, demanded) != 0)
			continue;
		if (!demanded && source->needs_module &&
		    session->control.fd < 0)
			continue;
		attempt->probe =
			probe_create(source, &attempt->plan, session, err);
		/* A shortage of memory says nothing of what this kernel allows. */
		if (!attempt->probe && (demanded || session->short_of_memory))
			return -1;
		if (!attempt->probe)
			pass_over(attempt, source, err);
		else if (!demanded && source == &breakpoint_source)
			keep_if_affordable(attempt, session);
	}
	return 0;
}

void attempt_add_note(const struct attempt *attempt, struct recording *rec)
{
	const struct source *used = attempt->probe->source;

	if (!attempt->passed_over)
		return;
	if (used == &windows_source)
		recording_add_note(
			rec,
			"Only a fraction of the stores was timed, as with --fraction %g%%: %s; %s.",
			100 * AFFORDABLE_FRACTION, attempt->why.cause,
			attempt->why.remedy);
	else
		recording_add_note(rec,
				   "The %s" SUBSTITUTE_SOURCE_PHRASE
				   "%s: %s; %s.",
				   used->name, attempt->passed_over->name,
				   attempt->why.cause, attempt->why.remedy);
}
