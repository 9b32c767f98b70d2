/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_PROBE_H
#define TRACE_PROBE_PROBE_H

/* A probe is a source that has been attached for one engine. */

#include "base/phrase.h"
#include "trace/plan.h"
#include "trace/probe/tallies.h"

#define MAX_TALLIES 64

/* A source's own structure starts with this. */
struct probe {
	const struct source *source;
	struct session *session;
	const struct probe_plan *plan; /* which outlives it */
	const struct operation *op; /* the plan's */
	const struct ms_engine_info *engine; /* the plan's */

	struct object object;
	/* What --stacks and --slow fill; see bpf/collect.h. */
	struct detail_maps {
		struct bpf_map *slow, *culprit_sets, *stacks, *processes;
	} details;
	/* It counts every task's events, whatever the target. Set by the open step. */
	bool machine_wide;
	/* Where each tally was last read into. */
	struct series *series[MAX_TALLIES];
};

/* Runs the source's steps up to calibrate_attached. Nothing is counted yet. */
struct probe *probe_create(const struct source *source,
			   const struct probe_plan *plan,
			   struct session *session, struct error *err);
void probe_destroy(struct probe *probe);

/* OBJECT_OPEN() for programs that include tally.h and collect.h. */
#define PROBE_OPEN(probe, name, nr_tallies, err)                            \
	({                                                                  \
		struct name##_bpf *opened_ = OBJECT_OPEN(                   \
			&(probe)->object, name, (probe)->session, err);     \
                                                                            \
		if (opened_)                                                \
			probe_size_maps(probe, opened_->maps.tallies,       \
					nr_tallies,                         \
					(struct detail_maps){               \
						opened_->maps.slow,         \
						opened_->maps.culprit_sets, \
						opened_->maps.stacks,       \
						opened_->maps.processes }); \
		opened_;                                                    \
	})

void probe_size_maps(struct probe *probe, struct bpf_map *tallies,
		     unsigned int nr_tallies, struct detail_maps details);

/* Before another start: empties what --stacks and --slow have collected. */
void probe_clear_details(struct probe *probe);

struct calibration *probe_calibration(const struct probe *probe);
/* The typical least duration in a tally; not done if it has too few. */
struct calibration probe_measured_cost(const struct probe *probe,
				       unsigned int tally);
/* Takes the source's cost from TALLY_CALIBRATION, if that has enough. */
void probe_keep_calibration(struct probe *probe);
/* What one operation of the engine's @job takes now, probes and all; 0 if that is unknown. */
uint64_t probe_time_job(const struct probe *probe, const char *job);
/* The same for one of its stores. */
uint64_t probe_time_store(const struct probe *probe);

/* Copies a tally, and what is known of the probe, into a series. */
void probe_fill(struct probe *probe, unsigned int tally, struct series *series);
/* The same for a series that has no tally. */
void probe_describe(const struct probe *probe, struct series *series);

/* Whether @series is one that this probe fills. */
bool probe_owns(const struct probe *probe, const struct series *series);
/* How many events it has counted. */
uint64_t probe_events(const struct probe *probe, const struct recording *rec);
/* How many of its events were counted but have no duration. */
uint64_t probe_untimed(const struct probe *probe, const struct recording *rec);
/* Marks the probe's counts as lower bounds. */
void probe_mark_partial(const struct probe *probe, struct recording *rec,
			const char *limit, const char *remedy);

/* Adds a loss of events that were counted, and should have been timed, but were not. */
void probe_add_unmatched(struct recording *rec, uint64_t count);
/* Says so on each of the probe's series that lacks some durations. */
void probe_mark_unmatched(const struct probe *probe, struct recording *rec,
			  const char *remedy);

#endif
