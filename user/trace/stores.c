// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "trace/stores.h"
#include "trace/subjects.h"

#define EXERCISE_ROUNDS 200

static struct series *numbered(struct recording *rec,
			       const struct session *session,
			       const struct ms_engine_info *engine,
			       unsigned int index)
{
	enum path_kind path = index % NR_STORE_PATHS;

	return subject_series(rec, engine, OP_STORE, index / NR_STORE_PATHS,
			      path,
			      store_function(path, session->kernel.big_node));
}

static struct series *series_of(struct probe *probe, struct recording *rec,
				unsigned int index)
{
	return numbered(rec, probe->object.session, probe->engine, index);
}

void stores_read(struct probe *probe, struct recording *rec)
{
	for (unsigned int i = 0; i < 2 * NR_STORE_PATHS; i++) {
		struct series *series = series_of(probe, rec, i);

		probe_fill(probe,
			   STORE_TALLY(NUMBER(series->key.tree, name_of_tree),
				       NUMBER(series->key.path, name_of_path)),
			   series);
	}
}

uint64_t stores_untimed(struct probe *probe, struct recording *rec)
{
	uint64_t untimed = 0;

	for (unsigned int i = 0; i < 2 * NR_STORE_PATHS; i++) {
		const struct series *series = series_of(probe, rec, i);

		untimed += series->count - series->hist.timed;
	}
	return untimed;
}

void stores_list_series(struct recording *rec, struct session *session,
			const struct ms_engine_info *engine)
{
	for (unsigned int i = 0; i < 2 * NR_STORE_PATHS; i++)
		numbered(rec, session, engine, i);
}

/* A failure here only leaves the probe uncalibrated, which the report shows. */
void stores_exercise(void)
{
	size_t page = getpagesize();
	pid_t child;

	for (int i = 0; i < EXERCISE_ROUNDS; i++) {
		void *area = mmap(NULL, page, PROT_NONE,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (area != MAP_FAILED)
			munmap(area, page);
	}
	child = fork();
	if (!child)
		_exit(0);
	if (child > 0)
		waitpid(child, NULL, 0);
}
