/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_RECORDING_H
#define MODEL_RECORDING_H

#include "base/pace.h"
#include "base/strlist.h"
#include "model/clock.h"
#include "model/details.h"
#include "model/footprint.h"
#include "model/profile.h"
#include "model/replay_figures.h"
#include "model/timeline.h"

/* In a sum's list of clocksources, for runs that name none. */
#define UNKNOWN_CLOCKSOURCE "unknown"

/* Notes are only text, so these words are all that tells two kinds of them apart. */
#define SUBSTITUTE_SOURCE_PHRASE " source was used in place of "
#define ENGINE_NOTE_START "Engine %s is "

/* A kernel build option: CONFIG_PREEMPT and "y". */
struct kernel_option {
	char *name, *value;
};

/* Events that were not counted or not timed, by cause. */
struct loss {
	char *name; /* stable, such as "recursion_misses" */
	char *meaning; /* words that follow the number */
	uint64_t count;
};

/*
 * Everything that tracing found. It owns its strings, which have all been
 * through text_escape(). Those marked optional may be NULL.
 */
struct recording {
	struct {
		char *release;
		char *build_id; /* optional */
		struct kernel_option *options;
		size_t nr_options;
		json_t *unknown;
	} kernel;
	struct {
		char *arch, *cpu;
		unsigned int cpus;
		uint64_t page_size; /* in bytes; 0 if unknown */
		json_t *unknown;
	} machine;
	enum clock_kind clock;
	char *clocksource; /* optional: "tsc", or in a sum perhaps "tsc, hpet" */
	/* The least by which the clock advances; 0 if that was not measured. */
	uint64_t clock_step_ns;

	char *target; /* "command", "pid 12", "cgroup /a", "comm b" or "all" */
	char *command; /* optional */
	int exit_status; /* of the command, as a shell reports it; else -1 */
	int64_t started; /* seconds since the epoch */
	uint64_t duration_ns;
	int64_t layout; /* the padding VMAs that the command was asked for; else -1 */
	/* Those that were added to the traced run's programs, all together. */
	uint64_t padded_vmas;
	/* One more run of the command, with no probe. Any of these may be 0. */
	struct {
		/*
		 * The time of bench's operations, and their number. Without those, the
		 * command's elapsed time, or on the instruction clock its CPU time.
		 */
		uint64_t ns, ops;
		uint64_t cpu_ns; /* of the command and its descendants */
	} untraced;
	/* The operations a second that the command printed, for --rate; else 0. */
	struct {
		double untraced, traced;
	} rate;
	/* The end of what the untraced run printed. A sum has none. */
	struct {
		struct strlist lines;
		uint64_t left_out_bytes;
	} output;
	/* The CPU time of the command and the children that it waited for; else 0. */
	uint64_t command_cpu_ns;
	/* Read just before and after each run, except on the instruction clock. */
	struct pace pace;
	/* What the probes added to the events that were counted, from their calibration. */
	struct {
		bool known;
		uint64_t ns;
	} added;
	/* Of a sum: each run's recording_fingerprint(). Older sums list none. */
	uint64_t *parts;
	size_t nr_parts;

	struct series **series;
	size_t nr_series;
	struct footprint *footprints;
	size_t nr_footprints;
	struct loss *losses;
	size_t nr_losses;
	/* Sentences on how it was measured that belong to no one series. */
	char **notes;
	size_t nr_notes;
	struct timeline timeline;
	struct details details;
	struct profile profile;
	struct replay_figures replay;
	json_t *unknown; /* see unknown.h */
};

#define recording_for_each_series(rec, each)                              \
	for (struct series **each##_at = (rec)->series, *each;            \
	     each##_at && each##_at < (rec)->series + (rec)->nr_series && \
	     (each = *each##_at);                                         \
	     each##_at++)

/* The series of one group; see series_same_group(). */
#define for_each_in_group(rec, group, each)                    \
	recording_for_each_series(rec, each)                   \
		if (!series_same_group(&(each)->key, group)) { \
		} else

struct recording *recording_create(void);
void recording_destroy(struct recording *rec);

struct series *recording_find(const struct recording *rec,
			      const struct series_key *key);
/* Finds the series or appends an empty one. The pointer stays valid. */
struct series *recording_series(struct recording *rec,
				const struct series_key *key);

/* Drops the series whose "engine/op/tree/path" does not match, with their details. */
void recording_keep(struct recording *rec, const char *pattern);

/* Whether @series is the first of its group; see series_same_group(). */
bool recording_leads_group(const struct recording *rec,
			   const struct series *series);
uint64_t recording_group_count(const struct recording *rec,
			       const struct series_key *key);

/* Whether @series' jitter was measured. Older recordings have a probe cost without. */
bool recording_has_jitter(const struct recording *rec,
			  const struct series *series);

/* The count of the loss of that name, or 0. */
uint64_t recording_loss(const struct recording *rec, const char *name);

/* A phrase that names the members which this version does not know; "" if none. */
const char *recording_unknown_members(const struct recording *rec);

/* Adds those of the list @names that the recording's list of clocksources lacks. */
void recording_add_clocksources(struct recording *rec, const char *names);
/* Whether that list has several, not counting the unknown one. */
bool recording_mixes_clocksources(const struct recording *rec);

/* These copy and escape their strings. Losses of one name add up. */
void recording_add_option(struct recording *rec, const char *name,
			  const char *value);
void recording_add_loss(struct recording *rec, const char *name,
			const char *meaning, uint64_t count);
void recording_add_note(struct recording *rec, const char *fmt, ...)
	PRINTF_LIKE(2, 3);

#endif
