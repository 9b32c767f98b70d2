// SPDX-License-Identifier: GPL-2.0-only
#include "model/recording_json.h"

#define MAX_ITEMS (1 << 20)
#define MAX_FRAMES 1024
#define SLOW_MEMBERS \
	KEY_MEMBERS " at_ns ns wait_ns cpu pid comm context arguments frames"
#define DOMAIN_MEMBERS                                                        \
	KEY_MEMBERS                                                           \
	" allocs failures frees allocs_32bit failures_32bit alloc_ns wait_ns" \
	" long_searches long_search_ns number device wait_measured sizes"

/* A 64-bit member of a structure. Lists of these end with an empty one. */
struct field {
	const char *name;
	size_t offset;
};

#define FIELD(type, member)                            \
	{                                              \
#member, offsetof(struct type, member) \
	}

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
static const struct field size_fields[] = { FIELD(size_stats, requests),
					    FIELD(size_stats, hits),
					    FIELD(size_stats, misses_32bit),
					    FIELD(size_stats, failures),
					    {} };
static const struct field domain_fields[] = {
	FIELD(domain_stats, allocs),	     FIELD(domain_stats, failures),
	FIELD(domain_stats, frees),	     FIELD(domain_stats, allocs_32bit),
	FIELD(domain_stats, failures_32bit), FIELD(domain_stats, alloc_ns),
	FIELD(domain_stats, wait_ns),	     FIELD(domain_stats, long_searches),
	FIELD(domain_stats, long_search_ns), {},
};

/* Appends an object with @key, if there is one, and the fields of @from. */
static json_t *add_item(json_t *array, const struct series_key *key,
			const struct field *field, const void *from)
{
	json_t *item = json_object();

	if (key)
		key_to_json(item, key);
	for (; field->name; field++)
		set_number(
			item, field->name,
			*(const uint64_t *)((uintptr_t)from + field->offset));
	json_array_append_new(array, item);
	return item;
}

static void get_fields(struct reader *reader, const json_t *item,
		       const struct field *field, void *into)
{
	for (; field->name; field++)
		*(uint64_t *)(into + field->offset) =
			get_number(reader, item, field->name);
}

static void get_key(struct reader *reader, const json_t *item,
		    const struct recording *rec, struct series_key *key)
{
	key_from_json(reader, item, key);
	if (!recording_find(rec, key))
		reader_fault(reader, "one belongs to no series");
}

static void set_stack(json_t *item, const struct call_stack *stack)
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

static void get_stack(struct reader *reader, const json_t *item,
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

static json_t *domains_to_json(const struct details *details)
{
	json_t *array = json_array();

	for_each_in(domain, details->domains, details->nr_domains) {
		json_t *item = add_item(array, &domain->key, domain_fields,
					&domain->stats),
		       *sizes = json_array();

		set_number(item, "number", domain->number);
		set_text(item, "device", domain->device);
		json_object_set_new(item, "wait_measured",
				    json_boolean(domain->wait_measured));
		for (int size = 0; size < NR_SIZE_CLASSES; size++)
			add_item(sizes, NULL, size_fields,
				 &domain->stats.sizes[size]);
		set_array(item, "sizes", sizes);
		unknown_write(item, domain->unknown);
	}
	return array;
}

static void domains_from_json(struct reader *reader, const json_t *root,
			      struct recording *rec)
{
	json_t *array = get_array(reader, root, "domains", MAX_ITEMS), *item;
	size_t i;

	json_array_foreach(array, i, item) {
		struct iova_domain_report *domain =
			APPEND(rec->details.domains, rec->details.nr_domains);
		json_t *sizes =
			get_array(reader, item, "sizes", NR_SIZE_CLASSES);

		get_key(reader, item, rec, &domain->key);
		get_fields(reader, item, domain_fields, &domain->stats);
		domain->unknown = unknown_read(item, DOMAIN_MEMBERS);
		domain->number = get_number(reader, item, "number");
		domain->device = get_optional_text(reader, item, "device");
		domain->wait_measured = get_flag(reader, item, "wait_measured");
		for (size_t size = 0; size < json_array_size(sizes); size++)
			get_fields(reader, json_array_get(sizes, size),
				   size_fields, &domain->stats.sizes[size]);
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
