// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "trace/probe/tallies.h"

void tallies_size(struct object *object, struct bpf_map *map,
		  unsigned int count)
{
	object->tallies = per_cpu_array(object, map, count);
}

void tallies_read(const struct object *object, unsigned int tally,
		  uint64_t *count, struct hist *hist)
{
	const struct tally *cpus =
		(const struct tally *)object->tallies.elements +
		(size_t)tally * object->session->nr_cpus;
	uint64_t inverted_min = 0;

	*count = 0;
	memset(hist, 0, sizeof(*hist));
	for_each_in(cpu, cpus, object->session->nr_cpus) {
		*count += cpu->count;
		hist->sum += cpu->sum;
		if (cpu->max > hist->max)
			hist->max = cpu->max;
		if (cpu->inverted_min > inverted_min)
			inverted_min = cpu->inverted_min;
		for (int i = 0; i < NR_BUCKETS; i++) {
			uint64_t events = __atomic_load_n(&cpu->buckets[i],
							  __ATOMIC_RELAXED);

			hist->buckets[i] += events;
			hist->timed += events;
		}
	}
	hist->min = ~inverted_min;
	hist_settle(hist);
	/* Read mid-run, a count may lag, or show a guess taken back too early. */
	if ((int64_t)*count < (int64_t)hist->timed)
		*count = hist->timed;
}

void tallies_clear(struct object *object)
{
	const struct per_cpu_array *array = &object->tallies;

	if (array->elements)
		memset((void *)array->elements, 0,
		       (size_t)bpf_map__value_size(array->map) *
			       bpf_map__max_entries(array->map));
}
