/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_H
#define TRACE_PROBE_H

/* A way of observing one subject. A new one is a file and a row in subjects.c. */

#include "trace/object.h"

#define MAX_TALLIES 32

/* Sources embed this as their first member. */
struct probe {
	const struct probe_ops *ops;
	struct object object;
	const struct ms_engine_info *engine;
	uint64_t engine_load; /* tells one load of its module from the next */
	/* Where each tally was last read into. */
	struct series *series[MAX_TALLIES];
};

struct probe_ops {
	enum source_kind source;
	bool iova; /* else stores */
	size_t size; /* of the structure that embeds the probe */

	/* Loads, calibrates and attaches. Nothing is counted yet. */
	int (*attach)(struct probe *probe, struct session *session,
		      struct error *err);
	/* Brings the series up to date, while running or after the stop. */
	void (*read)(struct probe *probe, struct recording *rec);
	/* After the last read: adds the losses and the limits. */
	void (*finish)(struct probe *probe, struct recording *rec);

	/* The rest are optional. */
	void (*start)(struct probe *probe);
	void (*stop)(struct probe *probe);
	/* Frees what the object does not hold, also after a failed attach. */
	void (*release)(struct probe *probe);
};

extern const struct probe_ops module_ops, breakpoint_ops, tracepoint_ops;
extern const struct probe_ops windows_ops;
extern const struct probe_ops engine_fentry_ops, engine_kprobe_ops;
extern const struct probe_ops iova_fentry_ops, iova_kprobe_ops;

struct probe *probe_create(const struct probe_ops *ops,
			   const struct ms_engine_info *engine,
			   struct session *session, struct error *err);
void probe_destroy(struct probe *probe);

struct calibration *probe_calibration(const struct probe *probe);
/* The typical least duration in a tally; not done if it has too few. */
struct calibration calibration_read(const struct object *object,
				    unsigned int tally);
/* Takes the probe's cost from its calibration tally, if that has enough. */
void probe_calibrate(struct probe *probe);

/* Copies a tally, and what is known of the probe, into a series. */
void probe_fill(struct probe *probe, unsigned int tally, struct series *series);

/* The same for a series that has no tally. */
void probe_describe(const struct probe *probe, struct series *series);

/* What one of the engine's stores takes now, probes and all; 0 if that is unknown. */
uint64_t probe_time_store(const struct probe *probe);

/* Whether @series is one that this probe fills. */
bool probe_owns(const struct probe *probe, const struct series *series);
/* Marks the probe's counts as lower bounds. */
void probe_undercounts(const struct probe *probe, struct recording *rec,
		       const char *limit, const char *remedy);

/* Events that were counted, and should have been timed, but were not. */
void probe_add_unmatched(struct recording *rec, uint64_t count);
/* Says so on each of the probe's series that lacks some durations. */
void probe_mark_unmatched(const struct probe *probe, struct recording *rec,
			  const char *remedy);

#endif
