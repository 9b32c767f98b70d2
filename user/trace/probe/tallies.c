// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "trace/probe/tallies.h"

_Static_assert(NR_SHORT_BUCKETS + PARTS_PER_GROUP * BUCKETS_PER_PART >=
		       NR_BUCKETS,
	       "a group's parts must hold all the long buckets");

/* Under --fraction, the programs on the tracepoints leave the timing to others. */
static bool only_counts(const struct object *object)
{
	return !object->config.timing ||
	       (object->config.windows &&
		bpf_object__find_program_by_name(object->bpf, "window_write"));
}

static unsigned int nr_groups(const struct config *config)
{
	return config->histograms ? howmany(config->nr_cpus, CPUS_PER_GROUP) :
				    0;
}

static void list_short_buckets(struct shared *shared)
{
	if (shared->short_bucket[SHORT_NS - 1])
		return;
	for (unsigned int ns = 0; ns < SHORT_NS; ns++)
		shared->short_bucket[ns] = bucket_of(ns);
}

void tallies_size(struct object *object, struct bpf_map *map,
		  unsigned int count)
{
	struct config *config = &object->config;

	if (only_counts(object)) {
		bpf_map__set_value_size(map, COUNTS_ONLY_SIZE);
	} else {
		config->histograms = true;
		list_short_buckets(object->session->shared);
	}
	config->tally_parts =
		config->nr_cpus + nr_groups(config) * PARTS_PER_GROUP;
	bpf_map__set_max_entries(map, count * config->tally_parts);
	object->tallies = (struct per_cpu_array){ .map = map };
}

static const struct tally *part_of(const struct object *object,
				   unsigned int tally, unsigned int part)
{
	size_t number = (size_t)tally * object->config.tally_parts + part;

	return object->tallies.elements +
	       number * bpf_map__value_size(object->tallies.map);
}

/* Adds those of @part's buckets that stand for @first up to @end. */
static void add_buckets(struct hist *hist, const struct tally *part,
			unsigned int first, unsigned int end)
{
	for (unsigned int i = first; i < end; i++) {
		uint64_t events = __atomic_load_n(&part->buckets[i - first],
						  __ATOMIC_RELAXED);

		hist->buckets[i] += events;
		hist->timed += events;
	}
}

static void read_histogram(const struct object *object, unsigned int tally,
			   struct hist *hist)
{
	const struct config *config = &object->config;

	hist->min = UINT64_MAX;
	for (unsigned int cpu = 0; cpu < config->nr_cpus; cpu++) {
		const struct tally *part = part_of(object, tally, cpu);

		hist->sum += part->sum;
		if (part->past_max) {
			hist->min = MIN(hist->min, part->min);
			hist->max = MAX(hist->max, part->past_max - 1);
		}
		add_buckets(hist, part, 0, NR_SHORT_BUCKETS);
	}
	for (unsigned int i = 0; i < nr_groups(config) * PARTS_PER_GROUP; i++) {
		unsigned int first = NR_SHORT_BUCKETS +
				     i % PARTS_PER_GROUP * BUCKETS_PER_PART;

		add_buckets(hist, part_of(object, tally, config->nr_cpus + i),
			    first, MIN(first + BUCKETS_PER_PART, NR_BUCKETS));
	}
	hist_settle(hist);
}

void tallies_read(const struct object *object, unsigned int tally,
		  uint64_t *count, struct hist *hist)
{
	uint64_t untimed = 0;

	*count = 0;
	for (unsigned int cpu = 0; cpu < object->config.nr_cpus; cpu++) {
		*count += part_of(object, tally, cpu)->count;
		untimed += part_of(object, tally, cpu)->untimed;
	}
	memset(hist, 0, sizeof(*hist));
	if (object->config.histograms)
		read_histogram(object, tally, hist);
	/*
	 * The programs may leave the counting to the buckets. And read mid-run, a count
	 * may lag, or show a guess taken back too early.
	 */
	if ((int64_t)*count < (int64_t)hist->timed)
		*count = hist->timed;
	*count += untimed;
}

void tallies_clear(struct object *object)
{
	const struct per_cpu_array *array = &object->tallies;

	if (array->elements)
		memset((void *)array->elements, 0,
		       (size_t)bpf_map__value_size(array->map) *
			       bpf_map__max_entries(array->map));
}
