// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/phrase.h"
#include "base/text.h"
#include "model/recording.h"

#define MAX_CLOCKSOURCES_LENGTH 200

struct recording *recording_create(void)
{
	struct recording *rec = xcalloc(1, sizeof(*rec));

	rec->exit_status = -1;
	rec->layout = -1;
	return rec;
}

void recording_destroy(struct recording *rec)
{
	if (!rec)
		return;
	for (size_t i = 0; i < rec->kernel.nr_options; i++) {
		free(rec->kernel.options[i].name);
		free(rec->kernel.options[i].value);
	}
	for (size_t i = 0; i < rec->nr_losses; i++) {
		free(rec->losses[i].name);
		free(rec->losses[i].meaning);
	}
	for (size_t i = 0; i < rec->nr_notes; i++)
		free(rec->notes[i]);
	recording_for_each_series(rec, series)
		series_destroy(series);
	strlist_free(&rec->output.lines);
	details_free(&rec->details);
	footprints_free(rec);
	profile_free(&rec->profile);
	json_decref(rec->unknown);
	json_decref(rec->replay.unknown);
	json_decref(rec->kernel.unknown);
	json_decref(rec->machine.unknown);
	free(rec->kernel.release);
	free(rec->kernel.build_id);
	free(rec->kernel.options);
	free(rec->machine.arch);
	free(rec->machine.cpu);
	free(rec->clocksource);
	free(rec->target);
	free(rec->command);
	free(rec->parts);
	free(rec->series);
	free(rec->losses);
	free(rec->notes);
	free(rec);
}

struct series *recording_find(const struct recording *rec,
			      const struct series_key *key)
{
	recording_for_each_series(rec, series)
		if (series_key_equal(&series->key, key))
			return series;
	return NULL;
}

struct series *recording_series(struct recording *rec,
				const struct series_key *key)
{
	struct series *series = recording_find(rec, key);

	if (!series) {
		series = xcalloc(1, sizeof(*series));
		series->key = *key;
		series_set_source(series, SOURCE_NONE);
		*APPEND(rec->series, rec->nr_series) = series;
	}
	return series;
}

void recording_keep(struct recording *rec, const char *pattern)
{
	size_t kept = 0;

	recording_for_each_series(rec, series) {
		if (series_key_matches(&series->key, pattern)) {
			rec->series[kept++] = series;
			continue;
		}
		/* Nothing would show that some of @added is not the command's. */
		if (series->machine_wide && series->count)
			rec->command_cpu_ns = 0;
		series_destroy(series);
	}
	rec->nr_series = kept;
	details_keep(&rec->details, pattern);
	footprints_drop_unused(rec);
	recording_add_note(
		rec,
		"Only the series that match %s are here, and shares are of those.",
		pattern);
}

bool recording_leads_group(const struct recording *rec,
			   const struct series *series)
{
	for_each_in_group(rec, &series->key, other)
		return other == series;
	return false;
}

uint64_t recording_group_count(const struct recording *rec,
			       const struct series_key *key)
{
	uint64_t count = 0;

	for_each_in_group(rec, key, series)
		count += series->count;
	return count;
}

bool recording_has_jitter(const struct recording *rec,
			  const struct series *series)
{
	return series->calibrated && (series->jitter_ns || rec->clock_step_ns);
}

uint64_t recording_loss(const struct recording *rec, const char *name)
{
	for (size_t i = 0; i < rec->nr_losses; i++)
		if (!strcmp(rec->losses[i].name, name))
			return rec->losses[i].count;
	return 0;
}

const char *recording_unknown_members(const struct recording *rec)
{
	const char *names = "";

	unknown_list_names(&names, rec->unknown);
	unknown_list_names(&names, rec->kernel.unknown);
	unknown_list_names(&names, rec->machine.unknown);
	unknown_list_names(&names, rec->replay.unknown);
	recording_for_each_series(rec, series)
		unknown_list_names(&names, series->unknown);
	for_each_footprint(rec, footprint)
		unknown_list_names(&names, footprint->unknown);
	for (size_t i = 0; i < rec->details.nr_slow; i++)
		unknown_list_names(&names, rec->details.slow[i].unknown);
	for (size_t i = 0; i < rec->details.nr_domains; i++)
		unknown_list_names(&names, rec->details.domains[i].unknown);
	return names;
}

void recording_add_clocksources(struct recording *rec, const char *names)
{
	const char *list = phrase("%s", rec->clocksource ?: "");

	while (*names && strlen(list) < MAX_CLOCKSOURCES_LENGTH) {
		int length = (int)strcspn(names, ",");

		phrase_append_once(&list, ", ", phrase("%.*s", length, names));
		names += length + strspn(names + length, ", ");
	}
	text_replace(&rec->clocksource, *list ? list : NULL);
}

bool recording_mixes_clocksources(const struct recording *rec)
{
	const char *list = rec->clocksource ?: "", *comma = strchr(list, ',');

	return comma &&
	       (strchr(comma + 1, ',') || !strstr(list, UNKNOWN_CLOCKSOURCE));
}

void recording_add_option(struct recording *rec, const char *name,
			  const char *value)
{
	*APPEND(rec->kernel.options, rec->kernel.nr_options) =
		(struct kernel_option){ text_escape(name), text_escape(value) };
}

void recording_add_loss(struct recording *rec, const char *name,
			const char *meaning, uint64_t count)
{
	for (size_t i = 0; i < rec->nr_losses; i++) {
		if (!strcmp(rec->losses[i].name, name)) {
			rec->losses[i].count += count;
			return;
		}
	}
	*APPEND(rec->losses, rec->nr_losses) =
		(struct loss){ text_escape(name), text_escape(meaning), count };
}

void recording_add_note(struct recording *rec, const char *fmt, ...)
{
	char note[2048];
	va_list args;

	va_start(args, fmt);
	vsnprintf(note, sizeof(note), fmt, args);
	va_end(args);
	for (size_t i = 0; i < rec->nr_notes; i++)
		if (!strcmp(rec->notes[i], note))
			return;
	*APPEND(rec->notes, rec->nr_notes) = text_escape(note);
}
