// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "replay/runs.h"

/* A cold cache or a slower moment stays within these. An interrupt does not. */
#define SLOWEST_FACTOR 3
#define SLOWEST_EXTRA_NS 1000

void shuffle_order(size_t order[], size_t count, uint64_t *random)
{
	for (size_t i = 0; i < count; i++) {
		size_t other = random_next(random) % (i + 1);

		order[i] = order[other];
		order[other] = i;
	}
}

void runs_shuffle(struct runs *runs)
{
	shuffle_order(runs->order, runs->count, &runs->random);
}

static int compare_floats(const void *a, const void *b)
{
	return (*(const float *)a > *(const float *)b) -
	       (*(const float *)a < *(const float *)b);
}

/* Of an even number, the lower of the middle two. */
static float median_of(const float *ns, size_t count, size_t stride)
{
	float sorted[count];

	for (size_t i = 0; i < count; i++)
		sorted[i] = ns[i * stride];
	qsort(sorted, count, sizeof(*sorted), compare_floats);
	return sorted[(count - 1) / 2];
}

static float slowest_beside(float usual_ns)
{
	return SLOWEST_FACTOR * usual_ns + SLOWEST_EXTRA_NS;
}

void replace_interrupted(float *ns, size_t count, size_t stride)
{
	float least = ns[0], most = ns[0], limit, sum = 0;
	size_t kept = 0;

	for (size_t i = 0; i < count * stride; i += stride) {
		least = MIN(least, ns[i]);
		most = MAX(most, ns[i]);
	}
	/* This spares nearly every step the sorting. */
	if (most <= slowest_beside(least))
		return;
	limit = slowest_beside(median_of(ns, count, stride));
	for (size_t i = 0; i < count * stride; i += stride) {
		sum += ns[i] <= limit ? ns[i] : 0;
		kept += ns[i] <= limit;
	}
	for (size_t i = 0; i < count * stride; i += stride)
		if (ns[i] > limit)
			ns[i] = sum / (float)kept;
}

void hist_add(struct hist *hist, uint64_t ns)
{
	hist->min = hist->timed ? MIN(hist->min, ns) : ns;
	hist->max = MAX(hist->max, ns);
	hist->timed++;
	hist->sum += ns;
	hist->buckets[bucket_of(ns)]++;
}

uint64_t new_batch_number(void)
{
	uint64_t state = now_ns();

	/* Any will do that JSON keeps exactly, and that no other replay has. */
	return random_next(&state) >> 11 | 1;
}
