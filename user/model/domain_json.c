// SPDX-License-Identifier: GPL-2.0-only
#include "model/details_json.h"

#define DOMAIN_MEMBERS                                                        \
	KEY_MEMBERS                                                           \
	" allocs failures frees allocs_32bit failures_32bit alloc_ns wait_ns" \
	" long_searches long_search_ns number device wait_measured sizes"     \
	" freed free_side cache cache_flushes caching_cpus census"            \
	" failed_requests failed_first_tries failed handed_out most_held holders"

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
static const struct field free_fields[] = {
	FIELD(free_stats, free_ns),
	FIELD(free_stats, free_wait_ns),
	FIELD(free_stats, other_wait_ns),
	FIELD(free_stats, timer_runs),
	FIELD(free_stats, timer_ns),
	FIELD(free_stats, timer_wait_ns),
	FIELD(free_stats, longest_timer_ns),
	FIELD(free_stats, queue_wait_ns),
	{},
};
static const struct field cache_fields[] = {
	FIELD(cache_stats, frees),
	FIELD(cache_stats, peak),
	FIELD(cache_stats, at_start),
	FIELD(cache_stats, at_end),
	{},
};
static const struct field whole_cache_fields[] = {
	FIELD(iova_domain_report, cache_flushes),
	FIELD(iova_domain_report, caching_cpus),
	{}
};
static const struct field failure_count_fields[] = {
	FIELD(iova_domain_report, failed_requests),
	FIELD(iova_domain_report, failed_first_tries),
	{}
};
static const struct field census_fields[] = { FIELD(census, ranges),
					      FIELD(census, cached),
					      {} };
static const struct field failed_fields[] = {
	FIELD(failed_request, pages),
	FIELD(failed_request, limit_pfn),
	FIELD(failed_request, count),
	{},
};
static const struct field space_fields[] = {
	FIELD(free_space, pages),
	FIELD(free_space, largest_gap),
	FIELD(free_space, fits),
	{},
};
static const struct field held_fields[] = {
	FIELD(iova_domain_report, handed_out),
	FIELD(iova_domain_report, most_held),
	{}
};
static const struct field holder_fields[] = { FIELD(holder, ranges),
					      FIELD(holder, pages),
					      {} };

/* What was read without the domain's lock is an object, or is absent. */
static void set_reading(json_t *item, const char *name, enum reading reading,
			const struct field *fields, const void *from)
{
	json_t *object;

	if (reading == READING_NONE)
		return;
	object = set_fields(json_object(), fields, from);
	json_object_set_new(object, "exact",
			    json_boolean(reading == READING_EXACT));
	json_object_set_new(item, name, object);
}

static enum reading get_reading(struct reader *reader, const json_t *item,
				const char *name, const struct field *fields,
				void *into)
{
	const json_t *object = json_object_get(item, name);

	if (!json_has(item, name))
		return READING_NONE;
	get_fields(reader, object, fields, into);
	return get_flag(reader, object, "exact") ? READING_EXACT :
						   READING_ROUGH;
}

static void set_cache(json_t *item, const struct iova_domain_report *domain)
{
	json_t *sizes = json_array();

	for_each_in(size, domain->stats.sizes, NR_SIZE_CLASSES)
		add_item(sizes, NULL, size_fields, size);
	set_array(item, "sizes", sizes);
	if (!domain->has_cache_stats)
		return;
	sizes = json_array();
	for_each_in(size, domain->cache, NR_CACHED_CLASSES)
		add_item(sizes, NULL, cache_fields, size);
	set_array(item, "cache", sizes);
	set_fields(item, whole_cache_fields, domain);
}

static void get_cache(struct reader *reader, const json_t *item,
		      struct iova_domain_report *domain)
{
	json_t *sizes = get_array(reader, item, "sizes", NR_SIZE_CLASSES),
	       *size;
	size_t i;

	json_array_foreach(sizes, i, size)
		get_fields(reader, size, size_fields, &domain->stats.sizes[i]);
	sizes = get_array(reader, item, "cache", NR_CACHED_CLASSES);
	json_array_foreach(sizes, i, size)
		get_fields(reader, size, cache_fields, &domain->cache[i]);
	domain->has_cache_stats = json_array_size(sizes);
	if (domain->has_cache_stats)
		get_fields(reader, item, whole_cache_fields, domain);
}

static const char *const request_kinds[NR_REQUEST_KINDS] = {
	[REQUEST_ALIGNED] = "aligned",
	[REQUEST_UNALIGNED] = "unaligned",
	[REQUEST_FAST] = "fast",
	[REQUEST_FIRST_TRY] = "first_try",
};

static void set_failures(json_t *item, const struct iova_domain_report *domain)
{
	json_t *array = json_array();

	if (domain->failed_requests)
		set_fields(item, failure_count_fields, domain);
	for_each_in(failed, domain->failed, domain->nr_failed) {
		json_t *object = add_item(array, NULL, failed_fields, failed);

		set_text(object, "kind", request_kinds[failed->kind]);
		set_reading(object, "free", failed->reading, space_fields,
			    &failed->space);
	}
	set_array(item, "failed", array);
}

static void get_failures(struct reader *reader, const json_t *item,
			 struct iova_domain_report *domain)
{
	json_t *array = get_array(reader, item, "failed", MAX_FAILED_REQUESTS),
	       *object;
	size_t i;

	if (json_has(item, "failed_requests"))
		get_fields(reader, item, failure_count_fields, domain);
	json_array_foreach(array, i, object) {
		struct failed_request *failed =
			&domain->failed[domain->nr_failed++];

		get_fields(reader, object, failed_fields, failed);
		failed->kind = get_choice(reader, object, "kind", request_kinds,
					  NR_REQUEST_KINDS);
		failed->reading = get_reading(reader, object, "free",
					      space_fields, &failed->space);
	}
}

static void set_holders(json_t *item, const struct iova_domain_report *domain)
{
	json_t *array = json_array();

	if (domain->follows_holders)
		set_fields(item, held_fields, domain);
	for_each_in(holder, domain->holders, domain->nr_holders) {
		json_t *object = add_item(array, NULL, holder_fields, holder),
		       *quarters = json_array();

		for_each_in(ranges, holder->by_quarter, NR_QUARTERS)
			json_array_append_new(
				quarters, json_integer((json_int_t)*ranges));
		set_array(object, "by_quarter", quarters);
		set_text(object, "function", holder->function);
		set_stack(object, &holder->stack);
	}
	set_array(item, "holders", array);
}

static void get_holders(struct reader *reader, const json_t *item,
			struct iova_domain_report *domain)
{
	json_t *array = get_array(reader, item, "holders", MAX_HOLDERS),
	       *object;
	size_t i;

	domain->follows_holders = json_has(item, "handed_out");
	if (domain->follows_holders)
		get_fields(reader, item, held_fields, domain);
	json_array_foreach(array, i, object) {
		struct holder *holder =
			APPEND(domain->holders, domain->nr_holders);
		json_t *quarters =
			get_array(reader, object, "by_quarter", NR_QUARTERS);

		get_fields(reader, object, holder_fields, holder);
		for (size_t quarter = 0; quarter < json_array_size(quarters);
		     quarter++)
			holder->by_quarter[quarter] = as_number(
				reader, json_array_get(quarters, quarter),
				"by_quarter");
		holder->function =
			get_optional_text(reader, object, "function");
		get_stack(reader, object, &holder->stack);
	}
}

json_t *domains_to_json(const struct details *details)
{
	json_t *array = json_array();

	for_each_in(domain, details->domains, details->nr_domains) {
		json_t *item = add_item(array, &domain->key, domain_fields,
					&domain->stats);

		set_number(item, "number", domain->number);
		set_text(item, "device", domain->device);
		json_object_set_new(item, "wait_measured",
				    json_boolean(domain->wait_measured));
		if (domain->freed)
			json_object_set_new(item, "freed", json_true());
		if (domain->has_free_stats)
			json_object_set_new(item, "free_side",
					    set_fields(json_object(),
						       free_fields,
						       &domain->free_stats));
		set_cache(item, domain);
		set_reading(item, "census", domain->census.reading,
			    census_fields, &domain->census);
		set_failures(item, domain);
		set_holders(item, domain);
		unknown_write(item, domain->unknown);
	}
	return array;
}

void domains_from_json(struct reader *reader, const json_t *root,
		       struct recording *rec)
{
	json_t *array = get_array(reader, root, "domains", MAX_ITEMS), *item;
	size_t i;

	json_array_foreach(array, i, item) {
		struct iova_domain_report *domain =
			APPEND(rec->details.domains, rec->details.nr_domains);

		get_key(reader, item, rec, &domain->key);
		get_fields(reader, item, domain_fields, &domain->stats);
		domain->unknown = unknown_read(item, DOMAIN_MEMBERS);
		domain->number = get_number(reader, item, "number");
		domain->device = get_optional_text(reader, item, "device");
		domain->wait_measured = get_flag(reader, item, "wait_measured");
		domain->freed = get_flag(reader, item, "freed");
		domain->has_free_stats = json_has(item, "free_side");
		if (domain->has_free_stats)
			get_fields(reader, json_object_get(item, "free_side"),
				   free_fields, &domain->free_stats);
		get_cache(reader, item, domain);
		domain->census.reading = get_reading(
			reader, item, "census", census_fields, &domain->census);
		get_failures(reader, item, domain);
		get_holders(reader, item, domain);
	}
}
