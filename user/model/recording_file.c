// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "files/outfile.h"
#include "model/coverage.h"
#include "model/json_lines.h"
#include "model/recording_file.h"
#include "model/recording_json.h"

#define FORMAT_NAME "maplescope"
#define FORMAT_VERSION 1
#define MAX_ENTRIES 4096
#define MAX_PARTS (1 << 24)

#define ROOT_MEMBERS                                                                 \
	"format version kernel machine clock target command exit_status started "    \
	"duration_ns layout untraced_ns untraced_ops sum_of losses notes "           \
	"interval_ends_ns series stacks processes slow_ns slow domains "             \
	"clocksource clock_step_ns command_cpu_ns added_ns profile "                 \
	"untraced_cpu_ns rate traced_rate padded_vmas output output_left_out_bytes " \
	"fastest_pace_ns slowest_pace_ns footprints replay"

static json_t *kernel_to_json(const struct recording *rec)
{
	json_t *kernel = json_object(), *options = json_object();

	set_text(kernel, "release", rec->kernel.release);
	set_text(kernel, "build_id", rec->kernel.build_id);
	for (size_t i = 0; i < rec->kernel.nr_options; i++)
		set_text(options, rec->kernel.options[i].name,
			 rec->kernel.options[i].value);
	json_object_set_new(kernel, "options", options);
	unknown_write(kernel, rec->kernel.unknown);
	return kernel;
}

static json_t *machine_to_json(const struct recording *rec)
{
	json_t *machine = json_object();

	set_text(machine, "arch", rec->machine.arch);
	set_text(machine, "cpu", rec->machine.cpu);
	set_number(machine, "cpus", rec->machine.cpus);
	if (rec->machine.page_size)
		set_number(machine, "page_size", rec->machine.page_size);
	unknown_write(machine, rec->machine.unknown);
	return machine;
}

static void run_to_json(json_t *root, const struct recording *rec)
{
	json_object_set_new(root, "kernel", kernel_to_json(rec));
	json_object_set_new(root, "machine", machine_to_json(rec));
	set_text(root, "clock", clock_names[rec->clock]);
	set_text(root, "clocksource", rec->clocksource);
	if (rec->clock_step_ns)
		set_number(root, "clock_step_ns", rec->clock_step_ns);
	set_text(root, "target", rec->target);
	set_text(root, "command", rec->command);
	if (rec->exit_status >= 0)
		set_number(root, "exit_status", rec->exit_status);
	set_number(root, "started", rec->started);
	set_number(root, "duration_ns", rec->duration_ns);
	if (rec->layout >= 0)
		set_number(root, "layout", rec->layout);
	if (rec->padded_vmas)
		set_number(root, "padded_vmas", rec->padded_vmas);
	if (rec->untraced.ns)
		set_number(root, "untraced_ns", rec->untraced.ns);
	if (rec->untraced.ops)
		set_number(root, "untraced_ops", rec->untraced.ops);
	if (rec->untraced.cpu_ns)
		set_number(root, "untraced_cpu_ns", rec->untraced.cpu_ns);
	if (rec->rate.untraced)
		set_real(root, "rate", rec->rate.untraced);
	if (rec->rate.traced)
		set_real(root, "traced_rate", rec->rate.traced);
	if (rec->command_cpu_ns)
		set_number(root, "command_cpu_ns", rec->command_cpu_ns);
	if (rec->added.known)
		set_number(root, "added_ns", rec->added.ns);
	if (rec->pace.fastest_ns) {
		set_number(root, "fastest_pace_ns", rec->pace.fastest_ns);
		set_number(root, "slowest_pace_ns", rec->pace.slowest_ns);
	}
}

static void run_from_json(struct reader *reader, const json_t *root,
			  struct recording *rec)
{
	json_t *kernel = json_object_get(root, "kernel");
	json_t *machine = json_object_get(root, "machine");
	json_t *options = json_object_get(kernel, "options"), *value;
	const char *name;

	rec->unknown = unknown_read(root, ROOT_MEMBERS);
	rec->kernel.unknown = unknown_read(kernel, "release build_id options");
	rec->machine.unknown = unknown_read(machine, "arch cpu cpus page_size");
	rec->kernel.release = get_text(reader, kernel, "release");
	rec->kernel.build_id = get_optional_text(reader, kernel, "build_id");
	json_object_foreach(options, name, value)
		recording_add_option(rec, name,
				     get_string(reader, options, name));
	rec->machine.arch = get_text(reader, machine, "arch");
	rec->machine.cpu = get_text(reader, machine, "cpu");
	rec->machine.cpus = get_number(reader, machine, "cpus");
	rec->clock =
		get_choice(reader, root, "clock", clock_names, NR_CLOCK_KINDS);
	rec->target = get_text(reader, root, "target");
	rec->command = get_optional_text(reader, root, "command");
	if (json_has(root, "exit_status"))
		rec->exit_status =
			(int)(get_number(reader, root, "exit_status") & 0xff);
	rec->started = (int64_t)get_number(reader, root, "started");
	rec->duration_ns = get_number(reader, root, "duration_ns");
	if (json_has(root, "layout"))
		rec->layout = (int64_t)get_number(reader, root, "layout");
	if (json_has(root, "untraced_ns"))
		rec->untraced.ns = get_number(reader, root, "untraced_ns");
	if (json_has(root, "untraced_ops"))
		rec->untraced.ops = get_number(reader, root, "untraced_ops");
}

static json_t *numbers_to_json(const uint64_t *numbers, size_t count)
{
	json_t *array = json_array();

	for_each_in(number, numbers, count)
		json_array_append_new(array, json_integer((json_int_t)*number));
	return array;
}

static void parts_from_json(struct reader *reader, const json_t *root,
			    struct recording *rec)
{
	json_t *parts = get_array(reader, root, "sum_of", MAX_PARTS), *part;
	size_t i;

	json_array_foreach(parts, i, part)
		*APPEND(rec->parts, rec->nr_parts) =
			as_number(reader, part, "sum_of");
}

/* Whether so many @values of the member @name stand for all of the recording's runs. */
static bool covers_all_runs(const json_t *root, const char *name,
			    const json_t *values, const struct recording *rec)
{
	return json_array_size(values) &&
	       (!unknown_is_listed(root, name) ||
		json_array_size(values) == rec->nr_parts);
}

/* Returns whether every run had the member. If not, *@sum is 0. */
static bool get_sum(struct reader *reader, const json_t *root, const char *name,
		    struct recording *rec, uint64_t *sum)
{
	json_t *values = unknown_take_values(&rec->unknown, root, name), *value;
	bool known = covers_all_runs(root, name, values, rec);
	int64_t total = 0;
	size_t i;

	json_array_foreach(values, i, value)
		known &= !__builtin_add_overflow(
			total, as_number(reader, value, name), &total);
	json_decref(values);
	*sum = known ? total : 0;
	return known;
}

/* Returns 0 unless every run had the member. */
static double get_mean(struct reader *reader, const json_t *root,
		       const char *name, struct recording *rec)
{
	json_t *values = unknown_take_values(&rec->unknown, root, name), *value;
	bool known = covers_all_runs(root, name, values, rec);
	double mean = 0;
	size_t i;

	json_array_foreach(values, i, value)
		mean += (as_positive(reader, value, name) - mean) /
			(double)(i + 1);
	json_decref(values);
	return known ? mean : 0;
}

static void clocksources_from_json(struct reader *reader, const json_t *root,
				   struct recording *rec)
{
	json_t *values =
		       unknown_take_values(&rec->unknown, root, "clocksource"),
	       *value;
	size_t i;

	json_array_foreach(values, i, value) {
		if (json_is_string(value))
			recording_add_clocksources(rec,
						   json_string_value(value));
		else
			reader_fault(reader, "'clocksource' is not a string");
	}
	if (rec->clocksource &&
	    !covers_all_runs(root, "clocksource", values, rec))
		recording_add_clocksources(rec, UNKNOWN_CLOCKSOURCE);
	json_decref(values);
}

static void add_pace_readings(struct reader *reader, const json_t *root,
			      const char *name, struct recording *rec)
{
	json_t *values = unknown_take_values(&rec->unknown, root, name), *value;
	size_t i;

	json_array_foreach(values, i, value) {
		uint64_t ns = as_number(reader, value, name);

		pace_merge(&rec->pace, (struct pace){ ns, ns });
	}
	json_decref(values);
}

/* The members that an older maplescope may have merged without knowing them. */
static void later_members_from_json(struct reader *reader, const json_t *root,
				    struct recording *rec)
{
	clocksources_from_json(reader, root, rec);
	rec->clock_step_ns = unknown_take_greatest(reader, &rec->unknown, root,
						   "clock_step_ns");
	rec->machine.page_size = unknown_take_greatest(
		reader, &rec->machine.unknown, json_object_get(root, "machine"),
		"page_size");
	get_sum(reader, root, "command_cpu_ns", rec, &rec->command_cpu_ns);
	rec->added.known =
		get_sum(reader, root, "added_ns", rec, &rec->added.ns);
	get_sum(reader, root, "padded_vmas", rec, &rec->padded_vmas);
	get_sum(reader, root, "untraced_cpu_ns", rec, &rec->untraced.cpu_ns);
	rec->rate.untraced = get_mean(reader, root, "rate", rec);
	rec->rate.traced = get_mean(reader, root, "traced_rate", rec);
	add_pace_readings(reader, root, "fastest_pace_ns", rec);
	add_pace_readings(reader, root, "slowest_pace_ns", rec);
}

static void caveats_to_json(json_t *root, const struct recording *rec)
{
	json_t *losses = json_array(), *notes = json_array();

	for_each_in(loss, rec->losses, rec->nr_losses)
		json_array_append_new(
			losses, json_pack("{sssIss}", "name", loss->name,
					  "count", (json_int_t)loss->count,
					  "meaning", loss->meaning));
	json_object_set_new(root, "losses", losses);
	for (size_t i = 0; i < rec->nr_notes; i++)
		json_array_append_new(notes, json_string(rec->notes[i]));
	set_array(root, "notes", notes);
}

static void caveats_from_json(struct reader *reader, const json_t *root,
			      struct recording *rec)
{
	json_t *losses = get_array(reader, root, "losses", MAX_ENTRIES);
	json_t *notes = get_array(reader, root, "notes", MAX_ENTRIES), *item;
	size_t i;

	if (!json_has(root, "losses"))
		reader_fault(reader, "'losses' is missing");
	json_array_foreach(losses, i, item)
		recording_add_loss(rec, get_string(reader, item, "name"),
				   get_string(reader, item, "meaning"),
				   get_number(reader, item, "count"));
	json_array_foreach(notes, i, item) {
		if (json_is_string(item))
			recording_add_note(rec, "%s", json_string_value(item));
		else
			reader_fault(reader, "a note is not a string");
	}
}

static void timeline_from_json(struct reader *reader, const json_t *root,
			       struct timeline *timeline)
{
	json_t *ends = get_array(reader, root, "interval_ends_ns",
				 MAX_INTERVALS),
	       *end;
	size_t i;

	json_array_foreach(ends, i, end) {
		timeline->ends_ns[i] =
			as_number(reader, end, "interval_ends_ns");
		if (i && timeline->ends_ns[i] < timeline->ends_ns[i - 1])
			reader_fault(reader,
				     "'interval_ends_ns' is out of order");
	}
	timeline->nr_intervals = i;
}

static json_t *recording_to_json(const struct recording *rec)
{
	json_t *root = json_object(), *all = json_array();

	set_text(root, "format", FORMAT_NAME);
	set_number(root, "version", FORMAT_VERSION);
	run_to_json(root, rec);
	set_array(root, "sum_of", numbers_to_json(rec->parts, rec->nr_parts));
	caveats_to_json(root, rec);
	set_array(root, "interval_ends_ns",
		  numbers_to_json(rec->timeline.ends_ns,
				  rec->timeline.nr_intervals));
	recording_for_each_series(rec, series)
		json_array_append_new(all, series_to_json(rec, series));
	json_object_set_new(root, "series", all);
	footprints_to_json(root, rec);
	replay_to_json(root, &rec->replay);
	profile_to_json(root, &rec->profile);
	details_to_json(root, &rec->details);
	output_to_json(root, rec);
	unknown_write(root, rec->unknown);
	return root;
}

static void recording_from_json(struct reader *reader, const json_t *root,
				struct recording *rec)
{
	json_t *all = get_array(reader, root, "series", MAX_ENTRIES), *series;
	size_t i;

	run_from_json(reader, root, rec);
	parts_from_json(reader, root, rec);
	later_members_from_json(reader, root, rec);
	output_from_json(reader, root, rec);
	footprints_from_json(reader, root, rec);
	replay_from_json(reader, root, rec);
	profile_from_json(reader, root, rec);
	caveats_from_json(reader, root, rec);
	timeline_from_json(reader, root, &rec->timeline);
	if (!json_array_size(all))
		reader_fault(reader, "it has no series");
	json_array_foreach(all, i, series) {
		snprintf(reader->place, sizeof(reader->place),
			 "series %zu: ", i + 1);
		series_from_json(reader, series, rec);
	}
	details_from_json(reader, root, rec);
}

void recording_write(FILE *out, const struct recording *rec)
{
	json_t *root = recording_to_json(rec);

	json_write_lines(out, root);
	json_decref(root);
}

int recording_save(const char *path,
		   void (*write)(FILE *out, const struct recording *rec),
		   const struct recording *rec, struct error *err)
{
	struct outfile *file = outfile_open(path, err);

	if (!file)
		return -1;
	write(outfile_stream(file), rec);
	return outfile_commit(file, err);
}

int recording_check(const struct recording *rec, struct error *err)
{
	struct recording *copy = recording_create();
	json_t *root = recording_to_json(rec);
	struct reader reader = {};

	if (!json_is_within_bounds(root))
		reader_fault(&reader, "it is too large or too deeply nested");
	recording_from_json(&reader, root, copy);
	json_decref(root);
	recording_destroy(copy);
	return *reader.fault ?
		       fail(err, "merge fewer",
			    "the result is beyond the format's limits (%s)",
			    reader.fault) :
		       0;
}

static int read_root(const json_t *root, const char *path,
		     struct recording *rec, struct error *err)
{
	const char *remedy = "use an unedited copy, or record it again";
	struct reader reader = {};
	uint64_t version;

	if (strcmp(get_string(&reader, root, "format"), FORMAT_NAME) != 0)
		return fail(err,
			    "give a file that 'maplescope record -o' wrote",
			    "%s is JSON, but not a recording", path);
	version = get_number(&reader, root, "version");
	if (version > FORMAT_VERSION)
		return fail(
			err, "use a newer maplescope",
			"%s has format version %llu, and this maplescope reads up to %d",
			path, (unsigned long long)version, FORMAT_VERSION);
	if (!version)
		reader_fault(&reader, "'version' cannot be 0");
	recording_from_json(&reader, root, rec);
	if (reader.may_be_newer)
		remedy =
			"use a newer maplescope if one wrote it, or else an unedited copy";
	if (*reader.fault)
		return fail(err, remedy, "%s is damaged (%s)", path,
			    reader.fault);
	return 0;
}

struct recording *recording_load(const char *path, struct error *err)
{
	json_t *root = json_load_bounded(path, err);
	struct recording *rec;

	if (!root)
		return NULL;
	json_restore_long_texts(root);
	rec = recording_create();
	if (read_root(root, path, rec, err)) {
		recording_destroy(rec);
		rec = NULL;
	} else {
		coverage_mark_losses(rec);
	}
	json_decref(root);
	return rec;
}
