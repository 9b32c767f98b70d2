// SPDX-License-Identifier: GPL-2.0-only
/* The one note that names every group without events. */

#include <string.h>

#include "model/coverage.h"
#include "ops/ops.h"
#include "view/text/report.h"
#include "view/words.h"

/* Whether all series of @engine, or those of its operation @op, are empty and so covered. */
static bool are_all_empty(const struct recording *rec, const char *engine,
			  const char *op, enum coverage coverage)
{
	recording_for_each_series(rec, series) {
		const struct series_key *key = &series->key;

		if (!strcmp(key->engine, engine) &&
		    (!op || !strcmp(key->op, op)) &&
		    (series->count || coverage_of_group(rec, key) != coverage))
			return false;
	}
	return true;
}

/* The widest name that is true: that of the engine, the operation, or the group. */
static const char *name_if_empty(const struct recording *rec,
				 const struct series *series,
				 const void *wanted)
{
	enum coverage coverage = *(const enum coverage *)wanted;
	const struct series_key *key = &series->key;
	bool is_carried = strcmp(key->engine, KERNEL_ENGINE) != 0;
	const char *name = key->op;

	if (!recording_leads_group(rec, series) ||
	    recording_group_count(rec, key) ||
	    coverage_of_group(rec, key) != coverage)
		return NULL;
	if (is_carried && are_all_empty(rec, key->engine, NULL, coverage))
		return phrase("engine %s", key->engine);
	if (!are_all_empty(rec, key->engine, key->op, coverage))
		name = phrase("%s (%s)", key->op, key->tree);
	return is_carried ? phrase("%s in %s", name, key->engine) : name;
}

void empty_groups_print(FILE *out, enum markup markup,
			const struct recording *rec)
{
	static const char *const labels[NR_COVERAGES] = {
		[COVERAGE_COMPLETE] = "No events",
		[COVERAGE_PARTIAL] = "None seen, but some may be missed",
		[COVERAGE_NONE] = "Unobservable (see --full)",
	};
	const char *text = "";

	for (enum coverage coverage = 0; coverage < NR_COVERAGES; coverage++) {
		const char *names = list_series(rec, name_if_empty, &coverage);

		if (*names)
			append_sentences(&text,
					 phrase("%s: %s.", labels[coverage],
						names));
	}
	if (*text)
		print_note(out, markup, "%s", text);
}
