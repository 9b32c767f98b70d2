// SPDX-License-Identifier: GPL-2.0-only
#include "model/recording_json.h"

#define MAX_ROWS 4096

static const char *unless_empty(const char *name)
{
	return *name ? name : NULL;
}

void profile_to_json(json_t *root, const struct profile *profile)
{
	json_t *object, *rows;

	if (!profile->event && !profile->limit)
		return;
	object = json_object();
	rows = json_array();
	set_text(object, "event", profile->event);
	set_text(object, "limit", profile->limit);
	set_text(object, "remedy", profile->remedy);
	if (profile->period_ns)
		set_number(object, "period_ns", profile->period_ns);
	if (profile->missed_samples)
		set_number(object, "missed_samples", profile->missed_samples);
	for_each_profile_row(profile, row) {
		json_t *item = json_object();

		set_text(item, "activity", row->key.activity);
		set_text(item, "realm", realm_names[row->key.realm]);
		set_text(item, "function", unless_empty(row->key.function));
		set_text(item, "path", unless_empty(row->key.path));
		set_number(item, "samples", row->sampled.samples);
		set_number(item, "cpu_ns", row->sampled.cpu_ns);
		json_array_append_new(rows, item);
	}
	set_array(object, "rows", rows);
	json_object_set_new(root, "profile", object);
}

static const char *get_optional_name(struct reader *reader,
				     const json_t *object, const char *key)
{
	return json_has(object, key) ? get_name(reader, object, key) : "";
}

static void read_row(struct reader *reader, const json_t *item,
		     struct profile *profile)
{
	const char *activity = get_name(reader, item, "activity");
	enum realm realm =
		get_choice(reader, item, "realm", realm_names, NR_REALMS);
	struct profile_key key = profile_key_of(
		activity, realm, get_optional_name(reader, item, "function"),
		get_optional_name(reader, item, "path"));
	struct sampled sampled = { get_number(reader, item, "samples"),
				   get_number(reader, item, "cpu_ns") };

	if (activity_named(activity) &&
	    activity_named(activity)->realm != realm)
		reader_fault(reader, "the realm of '%s' cannot be '%s'",
			     activity, realm_names[realm]);
	if (!sampled.samples != !sampled.cpu_ns)
		reader_fault(reader, "'samples' contradicts 'cpu_ns'");
	if (sampled.samples)
		profile_add(profile, &key, sampled);
}

static struct profile read_profile(struct reader *reader, const json_t *object)
{
	json_t *rows = get_array(reader, object, "rows", MAX_ROWS), *item;
	struct profile profile = {};
	size_t i;

	if (json_array_size(rows) || !json_has(object, "limit") ||
	    json_has(object, "event"))
		profile.event = get_text(reader, object, "event");
	if (json_has(object, "limit")) {
		profile.limit = get_text(reader, object, "limit");
		profile.remedy = get_text(reader, object, "remedy");
	}
	if (json_has(object, "period_ns"))
		profile.period_ns = get_number(reader, object, "period_ns");
	if (json_has(object, "missed_samples"))
		profile.missed_samples =
			get_number(reader, object, "missed_samples");
	json_array_foreach(rows, i, item)
		read_row(reader, item, &profile);
	return profile;
}

static bool totals_overflow(const struct profile *profile)
{
	int64_t samples = 0, cpu_ns = 0;

	for_each_profile_row(profile, row)
		if (__builtin_add_overflow(samples, row->sampled.samples,
					   &samples) ||
		    __builtin_add_overflow(cpu_ns, row->sampled.cpu_ns,
					   &cpu_ns))
			return true;
	return profile->missed_samples > INT64_MAX;
}

/* An older maplescope that merged the file has listed the runs' profiles. */
void profile_from_json(struct reader *reader, const json_t *root,
		       struct recording *rec)
{
	json_t *runs = unknown_take_values(&rec->unknown, root, "profile"),
	       *object;
	size_t i;

	snprintf(reader->place, sizeof(reader->place), "profile: ");
	json_array_foreach(runs, i, object) {
		struct profile run = read_profile(reader, object);

		if (!i) {
			rec->profile = run;
			continue;
		}
		profile_merge(&rec->profile, &run);
		profile_free(&run);
		if (rec->profile.nr_rows > MAX_ROWS) {
			reader_fault(reader, "it has too many rows");
			break;
		}
	}
	if (unknown_is_listed(root, "profile") &&
	    json_array_size(runs) < rec->nr_parts)
		profile_merge(&rec->profile, &(struct profile){});
	if (totals_overflow(&rec->profile))
		reader_fault(reader, "its totals overflow");
	json_decref(runs);
	*reader->place = '\0';
}
