/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SUBJECTS_H
#define TRACE_SUBJECTS_H

/* What can be observed, and the sources for each. */

#include "trace/probe.h"

#define MAX_SOURCES 3

struct subject {
	const char *name;
	/* The best first, ending early with NULL. */
	const struct probe_ops *sources[MAX_SOURCES];
	/* Adds its series, empty, whether or not any source works. */
	void (*list_series)(struct recording *rec, struct session *session,
			    const struct ms_engine_info *engine);
	/* It is a set of named functions, so --probe chooses its source. */
	bool by_name;
};

/* One engine's stores, or its IOVA allocators. */
struct watch {
	const struct subject *subject;
	const struct ms_engine_info *engine;
	struct probe *probe; /* NULL if it cannot be observed */
	/* The best source that was tried and refused, and why. */
	enum source_kind refused;
	struct error why;
};

/* Every subject of every engine. The caller frees the array. */
struct watch *subjects_list(const struct session *session, size_t *count);

bool is_carried(const struct ms_engine_info *engine);

/* Finds or makes a series. */
struct series *subject_series(struct recording *rec,
			      const struct ms_engine_info *engine, enum op op,
			      enum tree tree, enum path_kind path,
			      const char *function);

void stores_list_series(struct recording *rec, struct session *session,
			const struct ms_engine_info *engine);
void engine_list_series(struct recording *rec, struct session *session,
			const struct ms_engine_info *engine);
void iova_list_series(struct recording *rec, struct session *session,
		      const struct ms_engine_info *engine);

#endif
