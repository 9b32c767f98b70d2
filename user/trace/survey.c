// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "trace/session.h"
#include "trace/subjects.h"
#include "trace/survey.h"

static void try_source(struct session *session, const struct watch *watch,
		       const struct probe_ops *ops, struct trial *trial)
{
	struct probe *probe =
		probe_create(ops, watch->engine, session, &trial->why_not);
	bool carried = is_carried(watch->engine);

	snprintf(trial->subject, sizeof(trial->subject), "%s%s%s",
		 watch->subject->name, carried ? " of engine " : "",
		 carried ? watch->engine->name : "");
	trial->source = ops->source;
	trial->works = probe;
	trial->calibrated = session->calibrations[ops->source].done;
	trial->probe_ns = session->calibrations[ops->source].ns;
	probe_destroy(probe);
}

struct trial *survey(size_t *count, struct error *err)
{
	const struct trace_options all = { .target.kind = TARGET_ALL };
	struct watch *watches = NULL;
	struct trial *trials = NULL;
	struct session session;
	size_t nr_watches = 0;

	*count = 0;
	if (!session_open(&session, &all, err))
		watches = subjects_list(&session, &nr_watches);
	for (size_t i = 0; i < nr_watches; i++) {
		const struct probe_ops *const *sources =
			watches[i].subject->sources;

		for (int source = 0; source < MAX_SOURCES && sources[source];
		     source++)
			try_source(&session, &watches[i], sources[source],
				   APPEND(trials, *count));
	}
	free(watches);
	session_close(&session);
	return trials;
}
