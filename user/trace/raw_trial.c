// SPDX-License-Identifier: GPL-2.0-only
#include "trace/raw_trial.h"
#include "trace/stores.h"

/* Adds one program to those that are attached, for a few hundred stores. */
static int exercise_with(struct object *object, const char *program)
{
	size_t links = object->nr_links;

	if (object_attach(object, program))
		return -1;
	stores_exercise();
	object_detach_since(object, links);
	return 0;
}

static int try_programs(struct object *object, bool timing)
{
	object_use(object, "try_preemption");
	if (timing) {
		object_use(object, "idle_begin");
		object_use(object, "idle_end");
		object_use(object, "prelude_end");
	}
	if (object_load(object))
		return -1;
	/* The prelude first, while each tracepoint has one program, as in a recording. */
	if (timing && (object_attach(object, "idle_begin") ||
		       exercise_with(object, "prelude_end") ||
		       exercise_with(object, "idle_end")))
		return -1;
	return exercise_with(object, "try_preemption");
}

struct raw_trial raw_trial_run(struct session *session, bool timing)
{
	struct raw_trial trial = {};
	struct object object;
	struct error ignored;

	if (!object_open(&object, session, PROGRAMS_TRACEPOINT,
			 TALLY_PRELUDE + 1, &ignored) &&
	    !try_programs(&object, timing))
		trial = (struct raw_trial){
			!session->shared->raw_programs_are_atomic,
			calibration_read(&object, TALLY_CALIBRATION),
			calibration_read(&object, TALLY_PRELUDE),
		};
	object_close(&object);
	return trial;
}
