// SPDX-License-Identifier: GPL-2.0-only
#include "model/details_json.h"

#define MAX_FRAMES 1024
#define SLOW_MEMBERS \
	KEY_MEMBERS " at_ns ns wait_ns cpu pid comm context arguments frames"

static const struct field spent_fields[] = { FIELD(spent, count),
					     FIELD(spent, timed),
					     FIELD(spent, sum_ns),
					     FIELD(spent, max_ns),
					     {} };
static const struct field slow_fields[] = {
	FIELD(slow_event, at_ns),   FIELD(slow_event, ns),
	FIELD(slow_event, wait_ns), FIELD(slow_event, cpu),
	FIELD(slow_event, pid),	    {}
};

json_t *set_fields(json_t *object, const struct field *field, const void *from)
{
	for (; field->name; field++)
		set_number(
			object, field->name,
			*(const uint64_t *)((uintptr_t)from + field->offset));
	return object;
}

json_t *add_item(json_t *array, const struct series_key *key,
		 const struct field *field, const void *from)
{
	json_t *item = json_object();

	if (key)
		key_to_json(item, key);
	json_array_append_new(array, set_fields(item, field, from));
	return item;
}

void get_fields(struct reader *reader, const json_t *object,
		const struct field *field, void *into)
{
	for (; field->name; field++)
		*(uint64_t *)(into + field->offset) =
			get_number(reader, object, field->name);
}

void get_key(struct reader *reader, const json_t *item,
	     const struct recording *rec, struct series_key *key)
{
	key_from_json(reader, item, key);
	if (!recording_find(rec, key))
		reader_fault(reader, "one belongs to no series");
}

void set_stack(json_t *item, const struct call_stack *stack)
{
	json_t *frames = json_array();

	for_each_in(frame, stack->frames, stack->depth) {
		json_t *object = json_object();

		set_text(object, "function", frame->function);
		set_number(object, "offset", frame->offset);
		set_text(object, "module", frame->module);
		set_text(object, "file", frame->file);
		if (frame->file)
			set_number(object, "line", frame->line);
		if (frame->inlined)
			json_object_set_new(object, "inlined", json_true());
		json_array_append_new(frames, object);
	}
	set_array(item, "frames", frames);
}

void get_stack(struct reader *reader, const json_t *item,
	       struct call_stack *stack)
{
	json_t *frames = get_array(reader, item, "frames", MAX_FRAMES), *object;
	size_t i;

	json_array_foreach(frames, i, object) {
		struct stack_frame *frame = APPEND(stack->frames, stack->depth);

		frame->function = get_text(reader, object, "function");
		frame->offset = get_number(reader, object, "offset");
		frame->module = get_optional_text(reader, object, "module");
		frame->file = get_optional_text(reader, object, "file");
		frame->line = frame->file ? get_number(reader, object, "line") :
					    0;
		frame->inlined = get_flag(reader, object, "inlined");
	}
}

static json_t *culprits_to_json(const struct details *details, bool processes)
{
	json_t *array = json_array();

	for_each_in(culprit, details->culprits, details->nr_culprits) {
		json_t *item;

		if ((culprit->comm != NULL) != processes)
			continue;
		item = add_item(array, &culprit->key, spent_fields,
				&culprit->spent);
		set_stack(item, &culprit->stack);
		set_text(item, "comm", culprit->comm);
		if (processes)
			set_number(item, "pid", culprit->pid);
	}
	return array;
}

static void culprits_from_json(struct reader *reader, const json_t *root,
			       struct recording *rec, bool processes)
{
	json_t *array = get_array(reader, root,
				  processes ? "processes" : "stacks",
				  MAX_ITEMS),
	       *item;
	size_t i;

	json_array_foreach(array, i, item) {
		struct culprit *culprit =
			APPEND(rec->details.culprits, rec->details.nr_culprits);

		get_key(reader, item, rec, &culprit->key);
		get_fields(reader, item, spent_fields, &culprit->spent);
		get_stack(reader, item, &culprit->stack);
		culprit->comm = processes ? get_text(reader, item, "comm") :
					    NULL;
		culprit->pid = processes ? get_number(reader, item, "pid") : 0;
	}
}

static json_t *slow_to_json(const struct details *details)
{
	json_t *array = json_array();

	for_each_in(event, details->slow, details->nr_slow) {
		json_t *item = add_item(array, &event->key, slow_fields, event);

		set_text(item, "comm", event->comm);
		set_text(item, "context", event->context);
		set_text(item, "arguments", event->arguments);
		set_stack(item, &event->stack);
		unknown_write(item, event->unknown);
	}
	return array;
}

static void slow_from_json(struct reader *reader, const json_t *root,
			   struct recording *rec)
{
	json_t *array = get_array(reader, root, "slow", MAX_ITEMS), *item;
	size_t i;

	if (json_has(root, "slow_ns"))
		rec->details.slow_ns = get_number(reader, root, "slow_ns");
	json_array_foreach(array, i, item) {
		struct slow_event *event =
			APPEND(rec->details.slow, rec->details.nr_slow);

		get_key(reader, item, rec, &event->key);
		get_fields(reader, item, slow_fields, event);
		event->comm = get_text(reader, item, "comm");
		event->context = xstrdup(get_name(reader, item, "context"));
		event->arguments = get_text(reader, item, "arguments");
		get_stack(reader, item, &event->stack);
		event->unknown = unknown_read(item, SLOW_MEMBERS);
	}
}

void details_to_json(json_t *root, const struct details *details)
{
	set_array(root, "stacks", culprits_to_json(details, false));
	set_array(root, "processes", culprits_to_json(details, true));
	if (details->slow_ns)
		set_number(root, "slow_ns", details->slow_ns);
	set_array(root, "slow", slow_to_json(details));
	set_array(root, "domains", domains_to_json(details));
}

void details_from_json(struct reader *reader, const json_t *root,
		       struct recording *rec)
{
	snprintf(reader->place, sizeof(reader->place),
		 "among the stacks, processes, slow events and domains: ");
	culprits_from_json(reader, root, rec, false);
	culprits_from_json(reader, root, rec, true);
	slow_from_json(reader, root, rec);
	domains_from_json(reader, root, rec);
	details_sort(&rec->details);
}
